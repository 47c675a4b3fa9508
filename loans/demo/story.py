"""A loan in every state that is worth looking at."""

import time
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

import httpx
from django.conf import settings
from django.utils import timezone

from approvals.actions import decide
from loans.actions import custody, equipment, requests
from loans.models import Loan, Person
from loans.rules import desk_zone
from loans.states import State
from loans.terms import Ask

PATIENCE_SECONDS = 60


def tell_story() -> None:
    staff, daniel, mariam, sofia, yusuf, desk = map(
        Person.objects.get_by_natural_key, ["staff", "daniel", "mariam", "sofia", "yusuf", "desk"]
    )
    now = timezone.now().replace(second=0, microsecond=0)

    _book(staff, {"EOS 90D": 1, "Lavalier GO": 2}, _days(3, 5), "Interviews for the open day")
    _book(sofia, {"EF 70-200mm f/4L": 1}, _days(6, 8), "Athletics meet")
    threatened = _book(yusuf, {"SM58": 1, "XLR 5m": 2}, _days(1, 1), "Debating society final")
    equipment.take_out_of_service(
        desk, threatened.unit_ids[0], cause="maintenance", note="Loose connector"
    )
    _book(yusuf, {"EB-FH52": 1, "R500s": 1}, (now, now + timedelta(hours=6)), "Guest lecture")

    out = _book(staff, {"ThinkPad T14": 1}, (now, _days(4, 4)[1]), "My laptop is being repaired")
    custody.hand_over(desk, out.reference)
    today = _book(mariam, {"R500s": 1}, (now, now + timedelta(hours=2)), "عرض مشروع التخرج")
    custody.hand_over(desk, today.reference)
    back = _book(sofia, {"H5": 1}, (now, now + timedelta(hours=3)), "Oral history recordings")
    custody.hand_over(desk, back.reference)
    custody.take_back(desk, list(back.custodies.values_list("unit__tag", flat=True)))

    extended = _book(daniel, {"Quest 3": 2}, _days(2, 3), "Anatomy lab in virtual reality")
    requests.revise(daniel, extended.reference, Ask(ends_at=_days(6, 6)[1]))
    called_off = _book(staff, {"EON One Compact": 1}, _days(9, 9), "Courtyard concert")
    requests.cancel(staff, called_off.reference, "Moved indoors")

    _ask(staff, {"A7 III": 1, "RS 3": 1}, _days(7, 8), "Campus tour video")
    _ask(mariam, {"E6-XT": 1}, _days(2, 4), "مسح حراري لمبنى المكتبة")
    _ask(daniel, {"E6-XT": 1}, _days(3, 3), "Heat-loss practical")
    edited = _decide(
        _ask(sofia, {"iPad 10th Gen": 8}, _days(4, 6), "Survey"),
        "request_changes",
        "Would five do?",
    )
    requests.revise(sofia, edited.reference, Ask(items=_lines({"iPad 10th Gen": 5})))
    _decide(
        _ask(staff, {"NL660": 2}, _days(10, 20), "Portraits of new colleagues"),
        "request_changes",
        "The film course needs these from the third day.",
        suggestion={"ends_at": _days(11, 11)[1].isoformat()},
    )
    _decide(
        _ask(daniel, {"MacBook Pro M3": 3}, _days(5, 40), "Spares"),
        "reject",
        "Laptops are lent for a purpose, not as spares.",
    )
    _ask(staff, {"EF 70-200mm f/4L": 1}, _days(7, 7), "Bird survey")
    requests.submit(staff, Ask(text="A projector and an HDMI cable next Thursday for a seminar"))

    if service := settings.LOANS_DESTINATIONS.get("booking"):
        _await(called_off, lambda loan: loan.state == State.CANCELLED)
        _await(back, lambda loan: not loan.claims.exists())
        unknown = _ask(staff, {"HERO11 Black": 2}, _days(1, 2), "Rowing club race")
        fault = {"next": ["lose_reply_and_key"]}
        httpx.patch(f"{service['url']}/control", json=fault, trust_env=False).raise_for_status()
        _await(_decide(unknown, "approve"), lambda loan: loan.state == State.RECONCILING)

    # Last, and due within moments, so that it is overdue by the time anyone looks.
    soon = timezone.now().replace(microsecond=0) + timedelta(seconds=20)
    late = _book(daniel, {"Yeti": 1}, (soon - timedelta(minutes=9), soon), "Podcast episode")
    custody.hand_over(desk, late.reference)


def _days(first: int, last: int) -> tuple[datetime, datetime]:
    today = timezone.now().astimezone(desk_zone()).replace(minute=0, second=0, microsecond=0)
    return today.replace(hour=9) + timedelta(first), today.replace(hour=17) + timedelta(last)


def _lines(items: dict[str, int]) -> list[dict[str, Any]]:
    return [{"model": model, "quantity": quantity} for model, quantity in items.items()]


def _ask(who: Person, items: dict[str, int], when: tuple[datetime, datetime], why: str) -> Loan:
    loan = requests.submit(who, Ask(_lines(items), *when, why))
    return _await(loan, lambda loan: loan.state != State.RECEIVED)


def _decide(loan: Loan, verdict: str, comment: str = "", **options: Any) -> Loan:
    proposal = loan.latest.proposal
    assert proposal
    reviewer = loan.borrower.supervisor
    decide(
        reviewer, proposal.pk, verdict=verdict, digest=proposal.digest, comment=comment, **options
    )
    return loan


def _book(who: Person, items: dict[str, int], when: tuple[datetime, datetime], why: str) -> Loan:
    loan = _decide(_ask(who, items, when, why), "approve")
    return _await(loan, lambda loan: loan.state == State.CONFIRMED)


def _await(loan: Loan, reached: Callable[[Loan], bool]) -> Loan:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not reached(loan := Loan.objects.get(pk=loan.pk)):
        if time.monotonic() > deadline:
            raise TimeoutError(f"The worker left demo loan {loan} at “{loan.state}”.")
        time.sleep(0.02)
    return loan
