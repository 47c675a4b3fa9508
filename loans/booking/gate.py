"""The gate: the checks that run afresh in the transaction of every attempt."""

from collections.abc import Sequence
from datetime import UTC
from typing import TYPE_CHECKING, Any

from django.utils import timezone

import approvals
from loans.availability import free_units
from loans.booking.intents import Intent
from loans.checks import examine
from loans.claims import claim, hold
from loans.locks import lock_models, request_of
from loans.models import Booking, Loan, LoanRequest, Unit
from loans.progress import governs
from loans.questions import problem
from loans.review.proposals import where_from
from loans.states import BOOKED, IN_FLIGHT, State
from loans.terms import quantities
from orchestration import Invalid, Stale

if TYPE_CHECKING:
    from orchestration.models import Operation

Order = dict[str, Any]


def gate(intent: Intent, operation: "Operation | None", locked: Loan) -> Order | None:
    """Refuses, or on the first attempt claims the units and returns what is to be sent."""
    if intent["purpose"] == "book" and not intent["service"]:
        return _pass_version(intent, locked, first=operation is None)
    if intent["purpose"] == "book":
        _check_service(intent, locked)
    return _open_follow_up(intent, locked) if operation is None else None


def _pass_version(intent: Intent, loan: Loan, *, first: bool) -> Order | None:
    request = request_of(loan, intent["request"])
    if loan.cancel_asked_at or loan.returned_at or request.pk != loan.latest.pk:
        raise Stale("The request was changed or cancelled", data={"why": "loan.replaced"})
    approval = approvals.require_in_force(intent["proposal"])
    if str(request.proposal_id) != intent["proposal"] or request.state not in _PASSING:
        raise Stale("The request has moved on", data={"why": "loan.replaced"})

    kept = None if first else loan.bookings.get(key=intent["key"])
    models = lock_models(quantities(request.items))
    found = examine(loan, request, models, choose=first)
    if found.why:
        data = {"why": found.why, "problems": found.problems, "data": found.data}
        raise Invalid(f"The request no longer passes its checks: {found.why}", data=data)
    if not set(found.barred) <= set(approval.content["exceptions"]):
        raise Stale("The borrower now needs an exception", data={"why": "loan.needs_exception"})
    if kept:
        swapped = loan.unit_ids if request.pk == loan.request_id else []
        _check_units(loan, kept, swapped or kept.unit_ids)
        return None
    if not approval.covers(where_from(models, found.allocation)):
        raise Stale("The equipment now needs other reviewers", data={"why": "loan.other_reviewers"})

    is_first_booking = governs(loan, request)
    standing = None if is_first_booking else _live(loan, intent["destination"])
    assert request.starts_at and request.ends_at
    booking = Booking.objects.create(
        **_identity(intent, loan),
        action=Booking.Action.CHANGE if standing else Booking.Action.BOOK,
        external_id=standing.external_id if standing else "",
        unit_ids=[unit.id for unit in found.allocation.units],
        starts_at=request.starts_at,
        ends_at=request.ends_at,
        turnaround=found.rules.turnaround,
    )
    if is_first_booking:
        claim(loan, [booking])
    else:
        hold(loan)
    approvals.mark_committed(intent["proposal"])
    tags = [unit.tag for unit in found.allocation.units]
    return _order(loan, request, booking, found.borrower.username, tags)


_PASSING = {State.APPROVED, *IN_FLIGHT}


def _check_units(loan: Loan, booking: Booking, unit_ids: list[int]) -> None:
    """A later attempt sends the same units. They, or the desk's substitutes, must be usable."""
    free = free_units(booking.starts_at, booking.ends_at, for_loan=loan)
    if free.filter(pk__in=unit_ids).count() < len(unit_ids):
        problems = [problem("items", "loan.unit_withdrawn")]
        raise Invalid(
            "A claimed unit is no longer available",
            data={"why": "loan.unavailable", "problems": problems, "data": {}},
        )


def _check_service(intent: Intent, loan: Loan) -> None:
    assert loan.ends_at
    if loan.state not in BOOKED or str(loan.request.proposal_id) != intent["proposal"]:
        raise Stale("The loan no longer stands", data={"why": "loan.replaced"})
    approvals.require_in_force(intent["proposal"])
    if loan.ends_at <= timezone.now():
        raise Stale("The loan's period has ended", data={"why": "loan.period_ended"})


def _open_follow_up(intent: Intent, loan: Loan) -> Order:
    """These claim nothing new, so they need neither a model's lock nor a further approval."""
    standing = _live(loan, intent["destination"])
    if intent["purpose"] == "book":
        action = Booking.Action.CHANGE if standing else Booking.Action.BOOK
        terms = {"unit_ids": loan.unit_ids, "starts_at": loan.starts_at, "ends_at": loan.ends_at}
    elif standing is None:
        raise Stale("Nothing is booked there", data={"why": "loan.replaced"})
    elif intent["purpose"] == "adjust":
        action, terms = Booking.Action.ADJUST, adjusted_terms(loan, standing)
    else:
        action, terms = Booking.Action.CANCEL, terms_of(standing)
    booking = Booking.objects.create(
        **_identity(intent, loan),
        **terms,
        action=action,
        external_id=standing.external_id if standing else "",
        turnaround=standing.turnaround if standing else loan.bookings.latest("pk").turnaround,
    )
    if action == Booking.Action.ADJUST:
        hold(loan)
    tags = Unit.objects.filter(pk__in=booking.unit_ids).values_list("tag", flat=True)
    return _order(loan, loan.request, booking, loan.borrower.username, list(tags))


def terms_of(booking: Booking) -> dict[str, Any]:
    return {
        "unit_ids": booking.unit_ids,
        "starts_at": booking.starts_at,
        "ends_at": booking.ends_at,
    }


def adjusted_terms(loan: Loan, standing: Booking) -> dict[str, Any]:
    """What a booking should say after swaps and returns. It never grows in time."""
    if loan.returned_at:
        return {**terms_of(standing), "ends_at": min(standing.ends_at, loan.returned_at)}
    return {**terms_of(standing), "unit_ids": loan.unit_ids}


def _live(loan: Loan, destination: str) -> Booking | None:
    return loan.bookings.filter(destination=destination, status=Booking.Status.LIVE).first()


def _identity(intent: Intent, loan: Loan) -> dict[str, Any]:
    return {
        "loan": loan,
        "key": intent["key"],
        "proposal_id": intent["proposal"],
        "destination": intent["destination"],
        "service": intent["service"],
    }


def _order(
    loan: Loan, request: LoanRequest, booking: Booking, borrower: str, tags: Sequence[str]
) -> Order:
    adjusts = booking.action == Booking.Action.ADJUST
    return {
        "destination": booking.destination,
        "action": "change" if adjusts else str(booking.action),
        "booking_id": booking.external_id,
        "booking": {
            "reference": loan.reference,
            "borrower": borrower,
            "units": sorted(tags),
            "starts_at": booking.starts_at.astimezone(UTC).isoformat(),
            "ends_at": booking.ends_at.astimezone(UTC).isoformat(),
            "reason": request.reason,
        },
    }
