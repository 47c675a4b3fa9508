"""A receipt for an operation that a person had found not to have happened."""

from typing import TYPE_CHECKING

from django.utils import timezone
from django.utils.translation import gettext as _

from loans import runs
from loans.availability import free_units
from loans.booking.intents import Intent
from loans.booking.outcomes import carries_version, put_in_place, settle
from loans.claims import hold
from loans.locks import lock_models, request_of
from loans.models import Booking, Claim, Loan, LoanRequest, Unit
from loans.progress import adopt, desk_staff, move, note, tell
from loans.states import FINISHED, WAITING, State

if TYPE_CHECKING:
    from orchestration.models import OperationReceipt


def take_late_receipt(
    loan: Loan, intent: Intent, booking: Booking, receipt: "OperationReceipt"
) -> str | None:
    """Reclaim the units and stand by the booking, or say what it clashes with."""
    if clash := _clash(loan, booking):
        note(loan, "loan.clash", receipt=receipt.external_id)
        tell(loan, "loan.notice.clash", to=desk_staff())
        return clash
    note(loan, "loan.late_receipt", receipt=receipt.external_id)
    unwanted = loan.state in FINISHED - {State.RETURNED} or loan.state == State.CANCELLING
    if unwanted and booking.action == Booking.Action.BOOK:
        put_in_place(loan, booking, receipt.external_id)
        loan.cancel_asked_at = loan.cancel_asked_at or timezone.now()
        move(loan, State.CANCELLING, saving=["cancel_asked_at"])
    else:
        if carries_version(intent):
            _reinstate(loan, request_of(loan, intent["request"]), booking)
        settle(loan, intent, booking, receipt)
    if unwanted:
        runs.start_cancellation(loan)
    else:
        runs.start_upkeep(loan, services=carries_version(intent))
    hold(loan)
    return None


def _clash(loan: Loan, booking: Booking) -> str | None:
    later = loan.bookings.filter(destination=booking.destination, pk__gt=booking.pk)
    if later.exclude(status=Booking.Status.FAILED).exists():
        return _("This loan has had another operation at that destination since.")
    if booking.service or booking.action == Booking.Action.CANCEL:
        return None
    units = Unit.objects.filter(pk__in=booking.unit_ids)
    lock_models(units.values_list("model", flat=True))
    free = free_units(booking.starts_at, booking.ends_at, for_loan=loan)
    taken = list(units.exclude(pk__in=free.filter(pk__in=booking.unit_ids)))
    if not taken:
        return None
    rivals = Claim.objects.filter(
        unit__in=taken, period__overlap=(booking.starts_at, booking.ends_at + booking.turnaround)
    ).exclude(loan=loan)
    return _("The booking holds %(tags)s, which is no longer free. Other loans: %(loans)s.") % {
        "tags": ", ".join(unit.tag for unit in taken),
        "loans": ", ".join(sorted(set(rivals.values_list("loan__reference", flat=True)))) or "–",
    }


def _reinstate(loan: Loan, request: LoanRequest, booking: Booking) -> None:
    """The booked version stands again, and a request made since becomes a change to it."""
    if request.state in WAITING:
        runs.end_run(request)
        if request.proposal_id != booking.proposal_id:
            runs.void_proposal(request, "loan.late_receipt")
    # The receipt overrules whatever was concluded from the finding.
    request.state, request.proposal_id = State.RECONCILING, booking.proposal_id
    request.save(update_fields=["state", "proposal"])
    if loan.state in WAITING:
        if loan.request_id != request.pk:
            loan.change = loan.request
        loan.save(update_fields=adopt(loan, request))
