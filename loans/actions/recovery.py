"""The responsible person's choice when a destination has refused what a booked loan needs."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from loans import runs
from loans.access import require_admin, require_desk
from loans.booking.outcomes import finish_cancelling
from loans.booking.upkeep import adjusted_by_hand
from loans.cancelling import begin_cancelling
from loans.locks import lock_loan
from loans.models import Booking, Loan, Person
from loans.models.loans import NEEDS_RECOVERY
from loans.progress import move, note
from loans.questions import refuse
from loans.recovery.strays import strays_of
from loans.states import State
from loans.terms import MAX_REASON, text_problems
from orchestration.refusals import Conflict


def choices_for(loan: Loan) -> list[str]:
    """`waive` goes on without a service, or finds that a record was put right some other way."""
    if loan.why == "loan.service_failed":
        return ["retry", "waive", *(["release"] if loan.state == State.CONFIRMED else [])]
    return ["retry", "waive"] if loan.why in NEEDS_RECOVERY else []


@transaction.atomic
def recover(actor: Person, reference: str, choice: str, reason: str) -> Loan:
    require_desk(actor)
    refuse(text_problems("reason", reason, MAX_REASON))
    if not reason.strip():
        raise ValidationError({"reason": _("Give the reason or the evidence for this choice.")})
    loan = lock_loan(reference)
    if choice not in choices_for(loan):
        raise Conflict(_("That choice is not open for this loan now."))
    why = loan.why
    note(loan, f"loan.recovery_{choice}", actor, manual=True, reason=reason)
    move(loan, loan.state)
    if choice == "release":
        begin_cancelling(loan, "loan.cancel_asked", actor, reason=reason)
    elif choice == "retry" and loan.state == State.CANCELLING:
        runs.start_cancellation(loan)
    elif choice == "retry":
        runs.start_upkeep(loan, services=why == "loan.service_failed")
    elif loan.state == State.CANCELLING:
        require_admin(actor)
        _require_settled(loan)
        loan.bookings.filter(status=Booking.Status.LIVE).update(status=Booking.Status.RELEASED)
        strays_of(loan).delete()
        finish_cancelling(loan)
    elif why == "loan.service_failed":
        runs.start_upkeep(loan)
    elif why == "loan.adjust_failed":
        _require_settled(loan)
        adjusted_by_hand(loan)
    return loan


def _require_settled(loan: Loan) -> None:
    if loan.bookings.filter(status=Booking.Status.PENDING).exists():
        raise Conflict(_("A release is still under way. Wait for its outcome."))
