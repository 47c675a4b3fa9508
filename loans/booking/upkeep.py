"""What a booked loan still needs of its destinations, and the recovery when one refuses."""

from typing import Any

from django.conf import settings
from django.utils import timezone

from loans.booking.gate import adjusted_terms, gate, terms_of
from loans.booking.intents import LEDGER, Intent, follow_up
from loans.booking.outcomes import finish_cancelling, put_in_place
from loans.cancelling import begin_cancelling
from loans.claims import hold
from loans.locks import lock_loan, sharing
from loans.models import Booking, LinkedService, Loan
from loans.progress import desk_staff, move, note, tell
from loans.recovery.strays import strays_of
from loans.states import BOOKED, State


def ways_to_arrange(reference: str, service: dict[str, Any]) -> list[Intent] | None:
    """The destinations that the approval allows, in turn. None if there is nothing to do."""
    loan = lock_loan(reference)
    live = [booking for booking in _live(loan) if booking.service]
    own = [booking for booking in live if booking.service == service["name"]]
    if loan.state not in BOOKED or any(b.proposal_id == loan.request.proposal_id for b in own):
        return None
    busy = {b.destination for b in live if b.proposal_id == loan.request.proposal_id}
    allowed = [service["destination"], *service["alternatives"]]
    # Where the service already stands, it is changed in place before another is tried.
    allowed.sort(key=lambda name: all(booking.destination != name for booking in own))
    return [
        follow_up(loan, "book", name, service["name"])
        for name in allowed
        if name in settings.LOANS_DESTINATIONS and name not in busy
    ]


def recover_from(reference: str, service: dict[str, Any], *, refused: bool) -> None:
    """Store the approved recovery for a service that could not be arranged, and follow it.

    Only the destinations' refusal releases a loan, and never one that has been handed over.
    """
    loan = lock_loan(reference)
    if loan.state not in BOOKED:
        return
    wanted = service["recovery"] == LinkedService.Recovery.RELEASE
    if wanted and refused and loan.state == State.CONFIRMED:
        begin_cancelling(loan, "loan.service_released", service=service["name"])
    else:
        escalate(loan, "loan.service_failed", service["name"])


def escalate(loan: Loan, why: str, service: str) -> None:
    """An open question about a service stands, since its answer tries the rest again."""
    if loan.why == why or not (loan.why == "loan.service_failed" and loan.state in BOOKED):
        earlier = loan.why_data.get("services", []) if loan.why == why else []
        move(loan, loan.state, why, services=sorted({*earlier, service} - {""}))
    note(loan, why, services=[service] if service else [])
    tell(loan, "loan.notice.needs_recovery", to=desk_staff())


def report_refusal(intent: Intent) -> None:
    """A release or an adjustment was refused: the booking stands until a person sees to it."""
    loan = lock_loan(intent["reference"])
    if loan.bookings.filter(key=intent["key"]).exists():
        why = "loan.release_failed" if intent["purpose"] == "cancel" else "loan.adjust_failed"
        escalate(loan, why, intent["service"])


def releases(reference: str) -> list[Intent]:
    """Everything that stands booked, in the reverse of the order in which it was first booked."""
    loan = lock_loan(reference)
    if loan.state != State.CANCELLING:
        return []
    finish_cancelling(loan)
    if strays_of(loan).exclude(destination__in=[b.destination for b in _live(loan)]).exists():
        escalate(loan, "loan.release_failed", "")
    newest_first = sorted(_live(loan), key=lambda b: (bool(b.service), b.pk), reverse=True)
    return [follow_up(loan, "cancel", b.destination, b.service) for b in newest_first]


def adjustments(reference: str) -> list[Intent]:
    """Bring outside records in step with swaps and returns, and release services now dropped."""
    loan = lock_loan(reference)
    if loan.state not in {*BOOKED, State.RETURNED} or loan.request.proposal is None:
        return []
    live, current = _live(loan), loan.request.proposal_id
    wanted = {service["name"] for service in loan.request.proposal.content["services"]}
    renewed = {booking.service for booking in live if booking.proposal_id == current}
    intents = []
    for booking in live:
        outdated = booking.service and booking.proposal_id != current
        terms = adjusted_terms(loan, booking)
        if booking.destination == LEDGER or booking.ends_at <= timezone.now():
            continue
        if terms["ends_at"] <= terms["starts_at"] or (
            outdated and booking.service not in wanted - renewed
        ):
            intents.append(follow_up(loan, "cancel", booking.destination, booking.service))
        elif not outdated and not _same(terms, terms_of(booking)):
            intents.append(follow_up(loan, "adjust", booking.destination, booking.service))
    return intents


def adjusted_by_hand(loan: Loan) -> None:
    """A person has corrected the outside records, so what they no longer hold is free."""
    with sharing(loan):
        wanted = adjustments(loan.reference)
    for intent in wanted:
        # A run that a stop holds may have chosen the same key.
        intent["key"] += ":by-hand"
        gate(intent, None, loan)
        booking = loan.bookings.get(key=intent["key"])
        put_in_place(loan, booking, booking.external_id)
    hold(loan)


def _same(first: dict[str, Any], second: dict[str, Any]) -> bool:
    return first["ends_at"] == second["ends_at"] and {*first["unit_ids"]} == {*second["unit_ids"]}


def _live(loan: Loan) -> list[Booking]:
    return list(loan.bookings.filter(status=Booking.Status.LIVE).order_by("pk"))
