"""The loans that the desk has to deal with today."""

from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone

from loans.desk.queries.days import midnight, today
from loans.models import Custody, Loan, LoanRequest
from loans.models.loans import NEEDS_RECOVERY
from loans.states import IN_FLIGHT, State
from orchestration.prepared import HOW_MANY, prepared

# Each list, and the field that puts its most pressing loan first.
QUEUES = {
    "pick_ups": "starts_at",
    "returns": "ends_at",
    "overdue": "ends_at",
    "unsettled": "starts_at",
}
LISTED = ("reference", "state", "items", "starts_at", "ends_at")


def _due(name: str, now: datetime, tonight: datetime) -> QuerySet[Loan]:
    waiting = Q(state__in=[State.CONFIRMED, *sorted(IN_FLIGHT)], cancel_asked_at=None)
    out = Q(state=State.ON_LOAN)
    conditions = {
        "pick_ups": waiting & Q(starts_at__lt=tonight, ends_at__gt=now),
        # Periods are half-open: a loan that ends at midnight is due today.
        "returns": out & Q(ends_at__gt=now, ends_at__lte=tonight),
        "overdue": out & Q(ends_at__lte=now),
        "unsettled": Q(why__in=NEEDS_RECOVERY) | (out & Q(receipt=None)),
    }
    loans = Loan.objects.filter(conditions[name]).select_related("borrower")
    return loans.only(*LISTED, "borrower__name", "borrower__username")


def _rest_of_today() -> tuple[datetime, datetime]:
    return timezone.now(), midnight(today(), 1)


def queue(name: str) -> QuerySet[Loan]:
    return _due(name, *_rest_of_today())


def queue_length(name: str) -> int:
    return _length(*_rest_of_today(), name=name)[0]


def most_pressing(name: str, most: int) -> tuple[list[Loan], int]:
    """The first loans of a list, and how many there are in all."""
    loans = _first(*_rest_of_today(), name=name, most=most)
    return loans, len(loans) if len(loans) < most else queue_length(name)


@prepared
def _first(now: datetime, tonight: datetime, *, name: str, most: int) -> QuerySet[Loan]:
    return _due(name, now, tonight).order_by(QUEUES[name], "pk")[:most]


@prepared
def _length(now: datetime, tonight: datetime, *, name: str) -> QuerySet[Loan, int]:
    return _due(name, now, tonight).values_list(HOW_MANY, flat=True)


@prepared
def walk_ups(now: datetime, *, most: int) -> QuerySet[LoanRequest]:
    """Requests made at the counter that still await a decision."""
    waiting = LoanRequest.objects.filter(
        walk_up=True, state=State.READY_FOR_REVIEW, ends_at__gt=now
    ).filter(proposal__facets__walk_up=True)
    return waiting.select_related("loan__borrower", "proposal__review").order_by("-pk")[:most]


@prepared
def count_imported_out() -> QuerySet[Custody, int]:
    """Units that an imported file named as checked out, and that have not come back."""
    return Custody.objects.filter(loan=None, back_at=None).values_list(HOW_MANY, flat=True)


def latest_returns() -> QuerySet[Custody]:
    returned = Custody.objects.filter(back_at__gte=midnight(today()))
    return returned.select_related("unit__model", "loan", "holder").order_by("-back_at")
