"""From a reading of plain words to terms that their author can confirm. Nothing here proposes."""

from datetime import UTC, date, datetime, time
from typing import Any

from django.utils import timezone
from pydantic import BaseModel

from loans import reading as readers
from loans.allocation import allocate, shortage_problems
from loans.availability import free_counts
from loans.checks import models_of, submission_problems
from loans.locks import lock_loan, request_of
from loans.models import EquipmentModel, Loan, LoanRequest
from loans.progress import TERMS, adopt, ask_requester, governs, note
from loans.questions import Problem, problem
from loans.reading.schema import Question, Reading, ReadItem
from loans.rules import barred_categories, current_rules, day_period, desk_zone, period_problems
from loans.states import State
from loans.terms import MAX_REASON, Item, resolve_items
from orchestration import get_run_context, step

FIELDS = {"items": "items", "start": "starts_at", "end": "ends_at"}


class Stock(BaseModel):
    """The models chosen among those that the words allow, and what is short all the same."""

    items: list[dict[str, Any]]
    short: list[dict[str, Any]] = []
    problems: list[dict[str, Any]] = []


@step
async def read_words(request_id: int) -> Reading:
    ctx = get_run_context()
    assert ctx
    text, written_at, earlier = await ctx.read(_words, request_id)
    return await readers.read_request(text, now=written_at, earlier=earlier)


def _words(request_id: int) -> tuple[str, datetime, Reading | None]:
    request = LoanRequest.objects.get(pk=request_id)
    return request.text, request.created_at.astimezone(desk_zone()), _earlier(request)


def _earlier(request: LoanRequest) -> Reading | None:
    return Reading.model_validate(request.reading) if request.reading else None


@step
def check_availability(request_id: int, reading: Reading) -> Stock:
    request = LoanRequest.objects.select_related("loan").get(pk=request_id)
    loan, (starts_at, ends_at) = request.loan, period_of(reading, request)
    if not (starts_at and ends_at) or any(period_problems(starts_at, ends_at)):
        return Stock(items=_choose(reading, {}))
    fitting = EquipmentModel.objects.filter(name__in={n for i in reading.items for n in i.fits})
    names = dict(fitting.values_list("pk", "name"))
    free = free_counts(names, starts_at, ends_at, for_loan=loan)
    items = _choose(reading, {names[pk]: count for pk, count in free.items()})
    short = allocate(loan, items, starts_at, ends_at, current_rules()).short
    return Stock(
        items=items, short=short, problems=shortage_problems(loan, items, starts_at, ends_at, short)
    )


def _choose(reading: Reading, free: dict[str, int]) -> list[Any]:
    """A generic word gets the best fitting model that is free, or several if no one suffices."""
    asked: list[dict[str, Any]] = []
    for item in reading.items:
        if item.tag:
            asked.append({"tag": item.tag})
            continue
        fits, wanted = item.fits or [item.model], item.quantity
        enough = [name for name in fits if free.get(name, 0) >= wanted]
        if enough or sum(free.get(name, 0) for name in fits) < wanted:
            shares = {(enough or fits)[0]: wanted}
        else:
            shares = {}
            for name in sorted(fits, key=lambda name: -free.get(name, 0)):
                if share := min(free.get(name, 0), wanted - sum(shares.values())):
                    shares[name] = share
        for name, share in shares.items():
            free[name] = free.get(name, 0) - share
            asked.append({"model": name, "quantity": share})
    return resolve_items(asked)[0]


@step
def check_standing(request_id: int, reading: Reading) -> list[Problem]:
    borrower = LoanRequest.objects.get(pk=request_id).loan.borrower
    barred = barred_categories(borrower, models_of(_choose(reading, {})))
    return [problem("borrower", "loan.will_need_exception", categories=barred)] if barred else []


@step
def check_rules(request_id: int, reading: Reading) -> list[Problem]:
    request = LoanRequest.objects.select_related("loan").get(pk=request_id)
    request.starts_at, request.ends_at = period_of(reading, request)
    request.items = _choose(reading, {})
    if not (request.starts_at and request.ends_at):
        return []
    return submission_problems(request, request.loan)


@step(atomic=True)
def present(
    reference: str, request_id: int, reading: Reading, stock: Stock, conflicts: list[Problem]
) -> None:
    """The one point where the evidence is merged. Every conflict is shown; none is resolved."""
    loan = lock_loan(reference)
    request = request_of(loan, request_id)
    if request.state != State.RECEIVED:
        return
    request.starts_at, request.ends_at = period_of(reading, request)
    if request.starts_at and request.ends_at and request.ends_at <= request.starts_at:
        request.ends_at = None
    request.items = stock.items
    request.reason = (reading.reason or request.reason)[:MAX_REASON]
    request.reading = reading.model_dump(mode="json")
    if governs(loan, request):
        loan.save(update_fields=adopt(loan, request))

    questions: list[Any] = [*map(_asked, _worth_asking(reading)), *conflicts, *stock.problems]
    if any(asked["field"] != "borrower" for asked in questions):
        why = "loan.unavailable" if stock.short and not reading.ask else "loan.unclear"
    else:
        why = "loan.confirm_reading"
    note(loan, "loan.read", reader=reading.reader, fell_back=reading.fell_back)
    ask_requester(loan, request, why, questions, saving=[*TERMS, "reading"], short=stock.short)


def _worth_asking(reading: Reading) -> list[Question]:
    """Who says which Tuesday "next Tue to Thu" means has also said when the loan ends."""
    follows = any(question.data.get("ends") for question in reading.questions)
    return [q for q in reading.questions if not (follows and q.code == "reading.no_end")]


def _asked(question: Question) -> Problem:
    options = question.data.get("options", [])
    if question.field == "items":
        titles = {m.name: str(m) for m in EquipmentModel.objects.filter(name__in=options)}
        labels = [("loan.offer_words", titles.get(name, name)) for name in options]
    else:
        labels = [("reading.offer_day", day) for day in options]
    # While both days are open, a date alone would be read as the first.
    lead = "→ " if question.field == "end" else ""
    offers = [
        {"code": code, "data": {"words": words}, "ask": {"text": lead + option}}
        for option, (code, words) in zip(options, labels, strict=True)
    ]
    return problem(FIELDS[question.field], question.code, **question.data, offers=offers)


def start_of(request: LoanRequest, loan: Loan) -> datetime | None:
    """Until the first review, "today" begins now, however long its author took to answer."""
    reading = _earlier(request)
    if not (reading and reading.start_date and request.starts_at) or reading.start_time:
        return request.starts_at
    if loan.requests.exclude(proposal=None).exists():
        return request.starts_at
    return max(request.starts_at, day_period(reading.start_date, reading.start_date)[0])


def period_of(reading: Reading, request: LoanRequest) -> tuple[datetime | None, datetime | None]:
    """A moment that the words left as it was keeps its exact value."""
    first, last, earlier = reading.start_date, reading.end_date, _earlier(request) or Reading()
    today = timezone.localdate(timezone=desk_zone())
    opens, closes = day_period(first or today, last or today)

    def moment(day: date | None, at: time | None, whole_day: datetime) -> datetime | None:
        if day and at:
            return datetime.combine(day, at, desk_zone()).astimezone(UTC)
        return whole_day if day else None

    same_start = (first, reading.start_time) == (earlier.start_date, earlier.start_time)
    same_end = (last, reading.end_time) == (earlier.end_date, earlier.end_time)
    return (
        (same_start and start_of(request, request.loan))
        or moment(first, reading.start_time, opens),
        (same_end and request.ends_at) or moment(last, reading.end_time, closes),
    )


def reading_of(request: LoanRequest, before: LoanRequest | None) -> dict[str, Any]:
    """The reading so far with the request's fields laid over it, for further words to build on."""
    reading = Reading.model_validate((before and before.reading) or {})
    was_read = before is not None and before.reading is not None
    settled = set()
    if request.items and not (was_read and before and before.items == request.items):
        reading.items = [_read_item(item) for item in request.items]
        settled.add("items")
    for topic, field in (("start", "starts_at"), ("end", "ends_at")):
        moment = getattr(request, field)
        if moment and not (was_read and getattr(before, field) == moment):
            local = moment.astimezone(desk_zone())
            whole_day = day_period(local.date(), local.date())[topic == "end"] == moment
            setattr(reading, f"{topic}_date", local.date())
            setattr(reading, f"{topic}_time", None if whole_day else local.time())
            settled.add(topic)
    reading.reason = request.reason
    reading.ask = [topic for topic in reading.ask if topic not in settled]
    reading.questions = [asked for asked in reading.questions if asked.field not in settled]
    return reading.model_dump(mode="json")


def _read_item(item: Item) -> ReadItem:
    name = item["model"]
    return ReadItem(model=name, quantity=item["quantity"], tag=item.get("tag"), fits=[name])
