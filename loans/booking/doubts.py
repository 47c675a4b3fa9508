"""Showing on a booked loan that a later operation, such as a swap, has no known outcome."""

from django.db.models import QuerySet

from loans.models import Booking, Loan
from loans.models.loans import NEEDS_RECOVERY
from loans.progress import move
from orchestration.models import Operation
from orchestration.prepared import prepared

# By the operation's state.
DOUBTS = {
    "unknown": "loan.update_unknown",
    "needs_review": "loan.update_held",
    "stalled": "loan.update_held",
}


def show_doubt(loan: Loan, operation_state: str) -> None:
    """A refusal that waits for a person's choice outranks it, since that holds the choices."""
    if loan.why in NEEDS_RECOVERY:
        loan.save(update_fields=["updated_at"])
    else:
        move(loan, loan.state, DOUBTS.get(operation_state, ""))


def doubt_about(loan: Loan) -> str:
    """The reason for which whatever is asked next will have to wait, if there is one."""
    return next((DOUBTS[state] for state in _doubtful_states(loan.pk)), "")


@prepared
def _doubtful_states(loan_id: int) -> QuerySet[Operation, str]:
    pending = Booking.objects.filter(loan=loan_id, status=Booking.Status.PENDING).values("key")
    doubtful = Operation.objects.filter(key__in=pending, state__in=DOUBTS)
    return doubtful.values_list("state", flat=True)
