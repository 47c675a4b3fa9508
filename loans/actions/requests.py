"""What a requester does: ask, edit, answer and cancel."""

import hashlib
import json
from dataclasses import asdict
from datetime import UTC, datetime

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from loans import runs
from loans.access import require_edit
from loans.cancelling import begin_cancelling
from loans.checks import submission_problems
from loans.claims import hold
from loans.drafting import reading_of, start_of
from loans.locks import lock_loan
from loans.models import Loan, LoanRequest, Person
from loans.progress import TERMS, adopt, move, note, tell
from loans.questions import Problem, problem, refuse
from loans.review.suggestions import suggested_ask
from loans.states import BOOKED, FINISHED, IN_FLIGHT, WAITING, State
from loans.terms import (
    MAX_KEY,
    MAX_REASON,
    MAX_TEXT,
    Ask,
    resolve_items,
    same_items,
    still_wanted,
    text_problems,
)
from orchestration.fetching import fetch
from orchestration.models.saving import together
from orchestration.prepared import prepared
from orchestration.refusals import Conflict, KeyReused
from orchestration.stops import require_intake


def submit(
    actor: Person,
    ask: Ask,
    *,
    key: str | None = None,
    borrower: Person | None = None,
    walk_up: bool = False,
) -> Loan:
    """A repeat with the same `key` gives the same loan; without a key, each call is a new one."""
    borrower = borrower or actor
    if not actor.is_active:
        raise PermissionDenied
    if not key:
        return _open_loan(actor, borrower, ask, walk_up, None, "")
    refuse(text_problems("key", key, MAX_KEY))
    body = json.dumps([asdict(ask), borrower.pk], sort_keys=True, default=_instant)
    digest = hashlib.sha256(body.encode()).hexdigest()
    if not (earlier := _submitted(actor.pk, key)):
        try:
            return _open_loan(actor, borrower, ask, walk_up, key, digest)
        except IntegrityError:
            # Its twin committed first.
            if not (earlier := _submitted(actor.pk, key)):
                raise
    if earlier[0].submission_digest != digest:
        raise KeyReused(_("This key was already used for a different request."))
    return earlier[0]


@prepared
def _submitted(requester_id: int, key: str) -> QuerySet[Loan]:
    return Loan.objects.filter(requester=requester_id, submission_key=key)


def _instant(moment: datetime) -> float:
    return moment.timestamp()


@transaction.atomic
def _open_loan(
    actor: Person, borrower: Person, ask: Ask, walk_up: bool, key: str | None, digest: str
) -> Loan:
    require_intake()
    if not borrower.is_active:
        refuse([problem("borrower", "loan.inactive")])
    request, problems = _build(actor, ask, None)
    request.walk_up = walk_up
    refuse([*problems, *_judge(request, None, problems)])
    loan = Loan(requester=actor, borrower=borrower, submission_key=key, submission_digest=digest)
    [(loan.pk, request.pk)] = fetch(f"SELECT {_next_id(Loan)}, {_next_id(LoanRequest)}")
    adopt(loan, request)
    with together():
        _file(loan, request)
        loan.save()
        note(loan, "loan.requested", actor)
        if borrower != actor:
            tell(loan, "loan.notice.on_behalf", to=[borrower.pk], by=str(actor))
    return loan


def revise(actor: Person, reference: str, ask: Ask, *, seen: int | None = None) -> Loan:
    """Edit a waiting request, or ask to change a booking, which stands until the change does."""
    return answer(actor, reference, ask, seen=seen)


@transaction.atomic
def answer(
    actor: Person, reference: str, ask: Ask, *, confirm: bool = False, seen: int | None = None
) -> Loan:
    """Reply in words, with corrected fields, or by confirming the request as it is shown."""
    loan = lock_loan(reference)
    require_edit(actor, loan)
    if loan.state in FINISHED or loan.cancel_asked_at:
        raise Conflict(_("This loan is closed or being cancelled. Make a new request instead."))
    before = loan.latest
    request, problems = _build(actor, ask, before)
    refuse(problems)
    moved_on = seen is not None and seen != before.pk
    unread = before.state == State.RECEIVED and bool(before.text)
    if request.text:
        if request.text == before.text and (unread or moved_on):
            return loan
    elif _same_terms(request, before) and not unread:
        # Sending back unchanged fields in answer to a question confirms them.
        confirms = confirm or (ask != Ask() and before.why == "loan.confirm_reading")
        if not (confirms and before.state == State.NEEDS_INFORMATION) or moved_on:
            return loan
    if unread:
        raise Conflict(_("Your last message is still being read. Try again in a moment."))
    if moved_on:
        raise Conflict(_("This loan changed after you opened the page. Check it and try again."))

    if not (request.text or confirm):
        _keep_open_questions(request, before, ask)
    if request.state == State.RECEIVED:
        stands = loan.request.state == State.CONFIRMED
        if stands and not request.text and _same_terms(request, loan.request):
            return _drop_change(actor, loan)
        request.starts_at = start_of(request, loan)
        refuse(_judge(request, loan, []))
    _replace(loan, request)
    note(loan, "loan.change_asked" if loan.change else "loan.revised", actor)
    return loan


def accept_suggestion(actor: Person, reference: str, *, seen: int | None = None) -> Loan:
    """The reviewer's suggested values become the requester's own new version."""
    with transaction.atomic():
        loan = lock_loan(reference)
        require_edit(actor, loan)
        ask = suggested_ask(loan.latest)
        if ask is None:
            raise Conflict(_("There is no open suggestion to accept."))
        return answer(actor, reference, ask, confirm=True, seen=seen)


@transaction.atomic
def drop_change(actor: Person, reference: str) -> Loan:
    """Give up a change that is still waiting, and keep the booking as it stands."""
    loan = lock_loan(reference)
    require_edit(actor, loan)
    return _drop_change(actor, loan)


def _drop_change(actor: Person, loan: Loan) -> Loan:
    if change := loan.open_change:
        if not runs.close(loan, change, "loan.change_dropped") or _earlier_change_in_flight(loan):
            raise Conflict(_("The change may already be booked. Wait for its outcome."))
        loan.save(update_fields=["updated_at"])
        note(loan, "loan.change_dropped", actor)
    return loan


def _earlier_change_in_flight(loan: Loan) -> bool:
    return loan.requests.filter(state__in=IN_FLIGHT).exclude(pk=loan.request_id).exists()


@transaction.atomic
def cancel(actor: Person, reference: str, reason: str = "") -> Loan:
    loan = lock_loan(reference)
    require_edit(actor, loan)
    refuse(text_problems("reason", reason, MAX_REASON))
    if loan.cancel_asked_at:
        return loan
    if loan.state == State.ON_LOAN:
        raise Conflict(_("The equipment is out. Return it to the desk to end this loan."))
    if loan.state in FINISHED:
        raise Conflict(_("This loan is already closed."))
    begin_cancelling(loan, "loan.cancel_asked", actor, reason=reason)
    return loan


def _build(
    actor: Person, ask: Ask, before: LoanRequest | None
) -> tuple[LoanRequest, list[Problem]]:
    """The given fields laid over the request before, with what is wrong with them."""
    request = LoanRequest(author=actor)
    if before:
        for name in [*TERMS, "words", "walk_up"]:
            setattr(request, name, getattr(before, name))
        request.items = still_wanted(before)
    problems = [
        *text_problems("reason", ask.reason or "", MAX_REASON),
        *text_problems("text", ask.text or "", MAX_TEXT),
    ]
    if ask.items is not None:
        request.items, wrong = resolve_items(ask.items)
        problems += wrong
    for name in ("starts_at", "ends_at"):
        if (moment := getattr(ask, name)) is not None:
            if 1 < moment.year < 9999:
                setattr(request, name, moment.astimezone(UTC))
            else:
                problems.append(problem(name, "loan.no_such_date"))
    if ask.reason is not None:
        request.reason = ask.reason.strip()
    if ask.text is not None:
        request.text = ask.text.strip()
        request.words = "\n".join(filter(None, [request.words, request.text]))
        if not (request.text or ask.items):
            problems.append(problem("text", "loan.no_text"))
        elif len(request.words) > 10 * MAX_TEXT:
            problems.append(problem("text", "loan.too_many_words"))
    has_terms = request.items or request.starts_at or request.ends_at
    if not problems and ((request.text and has_terms) or (before and before.reading)):
        request.reading = reading_of(request, before)
    return request, problems


def _judge(request: LoanRequest, loan: Loan | None, known: list[Problem]) -> list[Problem]:
    """Words are judged once they have been read and confirmed."""
    faulty = {found["field"] for found in known}
    if request.text or "text" in faulty:
        start, end = request.starts_at, request.ends_at
        return [problem("ends_at", "loan.reversed")] if start and end and end <= start else []
    missing = [] if request.items else [problem("items", "loan.no_items")]
    found = [*missing, *submission_problems(request, loan)]
    return [further for further in found if further["field"] not in faulty]


def _same_terms(request: LoanRequest, other: LoanRequest) -> bool:
    return same_items(request.items, still_wanted(other)) and all(
        getattr(request, name) == getattr(other, name) for name in TERMS if name != "items"
    )


def _keep_open_questions(request: LoanRequest, before: LoanRequest, ask: Ask) -> None:
    """Answering one of the reader's questions leaves the others open."""
    if request.reading and request.reading["ask"] and before.why == "loan.unclear":
        start, end = request.starts_at, request.ends_at
        refuse([problem("ends_at", "loan.reversed")] if start and end and end <= start else [])
        codes = {asked["code"] for asked in request.reading["questions"]}
        request.questions = [
            asked
            for asked in before.questions
            if asked["code"] in codes and getattr(ask, asked["field"], None) is None
        ]
        if request.questions:
            request.state, request.why = State.NEEDS_INFORMATION, "loan.unclear"


def _replace(loan: Loan, request: LoanRequest) -> None:
    """Void the version before at once, unless an attempt to book it has yet to be settled."""
    if loan.open_change:
        runs.close(loan, loan.open_change, "loan.replaced")
    unbooked = loan.request.state in WAITING | IN_FLIGHT
    closed = unbooked and runs.close(loan, loan.request, "loan.replaced")
    if request.state == State.RECEIVED and loan.requests.filter(state__in=IN_FLIGHT).exists():
        request.why = "loan.waits_for_outcome"
    [(request.pk,)] = fetch(f"SELECT {_next_id(LoanRequest)}")
    _file(loan, request)
    if closed and loan.state not in BOOKED:
        loan.change, loan.unit_ids = None, []
        move(loan, request.state, request.why, saving=[*adopt(loan, request), "unit_ids"])
        hold(loan)
    else:
        loan.change = request
        loan.save(update_fields=["change", "updated_at"])


def _next_id(model: type[Loan | LoanRequest]) -> str:
    """A loan, its request and its run name each other, so the ids come before the rows."""
    return f"nextval('{model._meta.db_table}_id_seq')"


def _file(loan: Loan, request: LoanRequest) -> None:
    request.loan = loan
    if request.state == State.RECEIVED:
        runs.start_request(loan.reference, request)
    request.save()
