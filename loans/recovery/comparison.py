"""How a destination's records differ from ours, and what follows from each difference."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum

from django.db.models import Q

import approvals
from loans.booking.intents import OUTSIDE_RECORD
from loans.cancelling import begin_cancelling
from loans.destinations.contract import Record
from loans.locks import lock_loan
from loans.models import Booking, Loan, Unit
from loans.progress import advance, note, tell
from loans.recovery import strays
from loans.recovery.models import Stray
from loans.states import BOOKED, IN_FLIGHT, WAITING, State
from orchestration import wake
from orchestration.models import Operation

OUR_REFERENCES = "LN-"
ABOUT_TO_SEND = [State.APPROVED, State.COMMITTING]


class Kind(StrEnum):
    CREATED = "created"  # It holds a loan that we have never heard of.
    BOOKED = "booked"  # It holds a booking for a loan that we have not booked.
    REVISED = "revised"  # It holds our booking, on other terms.
    CANCELLED = "cancelled"  # It has cancelled what we still mean to keep.
    MISSING = "missing"  # It does not list a booking that we hold a receipt for.
    REPEATED = "repeated"  # It holds more than one booking for one loan.
    UNSENT = "unsent"  # We were about to send it, but it never arrived. Why not?


def compare(destination: str, records: list[Record], since: datetime) -> Iterator[tuple[Kind, str]]:
    """Yields each difference with its loan's reference, having made it safe."""
    theirs = defaultdict(list)
    for record in records:
        # The destination may serve other systems too.
        if record.reference.startswith(OUR_REFERENCES):
            theirs[record.reference].append(record)
    ours = Q(
        bookings__destination=destination, bookings__status="live", bookings__ends_at__gt=since
    )
    if destination == OUTSIDE_RECORD:
        ours |= Q(state__in=ABOUT_TO_SEND) | Q(change__state__in=ABOUT_TO_SEND)
    references = {*theirs, *Loan.objects.filter(ours).values_list("reference", flat=True)}
    known = Loan.objects.filter(reference__in=references).order_by("pk")
    for reference in known.values_list("reference", flat=True):
        references.remove(reference)
        if kind := compare_loan(destination, lock_loan(reference), theirs[reference]):
            yield kind, reference
    for reference in sorted(references):
        if kind := compare_unknown(destination, theirs[reference]):
            yield kind, reference


def compare_unknown(destination: str, records: list[Record]) -> Kind | None:
    for record in _active(records)[:1]:
        strays.keep(destination, record, None)
        return Kind.CREATED
    return None


def compare_loan(destination: str, loan: Loan, records: list[Record]) -> Kind | None:
    bookings = list(loan.bookings.filter(destination=destination))
    live = next((each for each in bookings if each.status == Booking.Status.LIVE), None)
    active = _active(records)
    if active and not (live and _agree(live, active[0])):
        strays.keep(destination, active[0], loan)
        kind = Kind.REVISED if live and live.external_id == active[0].id else Kind.BOOKED
        if destination == OUTSIDE_RECORD:
            _explain(loan, f"recovery.{kind}")
        return Kind.REPEATED if len(active) > 1 else kind
    if len(active) > 1:
        return Kind.REPEATED
    Stray.objects.filter(destination=destination, reference=loan.reference).delete()
    released = {each.external_id for each in bookings if each is not live} - {
        live and live.external_id
    }
    if not active and any(record.id not in released for record in records):
        return _follow_cancellation(destination, loan)
    if live and not active:
        return Kind.MISSING
    return _review_again(loan) if destination == OUTSIDE_RECORD else None


def _follow_cancellation(destination: str, loan: Loan) -> Kind | None:
    if loan.cancel_asked_at or loan.state not in {*WAITING, *IN_FLIGHT, *BOOKED}:
        return None
    if destination == OUTSIDE_RECORD and loan.state != State.ON_LOAN:
        begin_cancelling(loan, "recovery.cancelled")
    return Kind.CANCELLED


def _review_again(loan: Loan) -> Kind | None:
    """Had its approval still stood it would have been sent, so it may have been called off."""
    request = loan.latest
    if request.state not in ABOUT_TO_SEND or not request.proposal_id:
        return None
    # One that may have left is for its own reconciliation to settle.
    maybe_sent = [Operation.State.SENDING, Operation.State.UNKNOWN, Operation.State.NEEDS_REVIEW]
    if Operation.objects.filter(reference=loan.reference, state__in=maybe_sent).exists():
        return None
    approvals.lapse(request.proposal_id, "recovery.unsent")
    # One that has passed the gate is turned back by its next attempt.
    if request.state == State.APPROVED and request.run_id:
        advance(loan, request, State.RECEIVED, "loan.review_again", cause="recovery.unsent")
        wake(request.run_id)
    return Kind.UNSENT


def _explain(loan: Loan, code: str) -> None:
    note(loan, code)
    tell(loan, code)


def _active(records: list[Record]) -> list[Record]:
    return [record for record in records if record.status == "active"]


def _agree(booking: Booking, record: Record) -> bool:
    tags = Unit.objects.filter(pk__in=booking.unit_ids).values_list("tag", flat=True)
    return not record.differs_in(
        id=booking.external_id,
        units=list(tags),
        starts_at=booking.starts_at,
        ends_at=booking.ends_at,
    )
