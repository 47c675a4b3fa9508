"""The responsible person's choice when a destination has refused what a booked loan needs."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from loans import runs
from loans.access import require_admin, require_desk
from loans.booking.outcomes import finish_cancelling
from loans.cancelling import begin_cancelling
from loans.locks import lock_loan
from loans.models import Booking, Loan, Person
from loans.models.loans import NEEDS_RECOVERY
from loans.progress import move, note
from loans.questions import refuse
from loans.states import State
from loans.terms import MAX_REASON, text_problems
from orchestration.refusals import Conflict


def choices_for(loan: Loan) -> list[str]:
    """`waive` goes on without a service, or finds that a booking was released some other way."""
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
    elif loan.state != State.CANCELLING:
        if choice == "retry":
            runs.start_upkeep(loan, services=why == "loan.service_failed")
    elif choice == "retry":
        runs.start_cancellation(loan)
    else:
        require_admin(actor)
        if loan.bookings.filter(status=Booking.Status.PENDING).exists():
            raise Conflict(_("A release is still under way. Wait for its outcome."))
        loan.bookings.filter(status=Booking.Status.LIVE).update(status=Booking.Status.RELEASED)
        finish_cancelling(loan)
    return loan
