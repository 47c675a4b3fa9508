"""The loans that the desk has to deal with today."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.utils import timezone

from loans.desk.queries.days import midnight, today
from loans.models import Custody, Loan, LoanRequest
from loans.models.loans import NEEDS_RECOVERY
from loans.states import IN_FLIGHT, State


@dataclass(frozen=True)
class Queue:
    loans: QuerySet[Loan]
    order: str

    def first(self, count: int) -> tuple[list[Loan], int]:
        """The most pressing loans, and how many there are in all."""
        loans = list(self.loans.order_by(self.order, "pk")[:count])
        return loans, len(loans) if len(loans) < count else self.loans.count()


def queues() -> dict[str, Queue]:
    now, tonight = timezone.now(), midnight(today(), 1)
    loans = Loan.objects.select_related("borrower")
    waiting = loans.filter(state__in=[State.CONFIRMED, *IN_FLIGHT], cancel_asked_at=None)
    out = loans.filter(state=State.ON_LOAN)
    unsettled = Q(why__in=NEEDS_RECOVERY) | Q(state=State.ON_LOAN, receipt=None)
    return {
        "pick_ups": Queue(waiting.filter(starts_at__lt=tonight, ends_at__gt=now), "starts_at"),
        # Periods are half-open: a loan that ends at midnight is due today.
        "returns": Queue(out.filter(ends_at__gt=now, ends_at__lte=tonight), "ends_at"),
        "overdue": Queue(out.filter(ends_at__lte=now), "ends_at"),
        "unsettled": Queue(loans.filter(unsettled), "starts_at"),
    }


def walk_ups() -> QuerySet[LoanRequest]:
    """Requests made at the counter that still await a decision."""
    waiting = LoanRequest.objects.filter(
        walk_up=True, state=State.READY_FOR_REVIEW, ends_at__gt=timezone.now()
    )
    return waiting.select_related("loan__borrower", "proposal__review").order_by("-pk")


def imported_out() -> QuerySet[Custody]:
    """Units that an imported file named as checked out, and that have not come back."""
    return Custody.objects.filter(loan=None, back_at=None)


def latest_returns() -> QuerySet[Custody]:
    returned = Custody.objects.filter(back_at__gte=midnight(today()))
    return returned.select_related("unit__model", "loan", "holder").order_by("-back_at")
