"""Units against days."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby, pairwise, starmap
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Value
from django.utils.translation import gettext_lazy as _

from loans.availability import Span, busy_spans, free_units
from loans.desk.queries.days import midnight
from loans.models import Custody, DeskRules, Loan, Unit
from loans.states import IN_FLIGHT
from orchestration.prepared import AnyOf, prepared

KINDS = {
    "booked": (_("Booked"), "info"),
    "unconfirmed": (_("Not confirmed"), "warning"),
    "out": (_("Out"), "success"),
    "overdue": (_("Overdue"), "danger"),
    "returned": (_("Returned"), "neutral"),
    "out_of_service": (_("Unavailable"), "warning"),
}


@dataclass(frozen=True)
class Bar:
    kind: str
    starts_at: datetime | None
    ends_at: datetime | None
    reference: str = ""
    borrower: str = ""

    @property
    def label(self) -> str:
        return str(KINDS[self.kind][0])

    @property
    def tone(self) -> str:
        return KINDS[self.kind][1]


@dataclass(frozen=True)
class Lane:
    unit: Unit
    bars: list[Bar]
    # Runs of days that hold the same bars: how many days, and those bars.
    cells: list[tuple[int, list[Bar]]]


def in_use(units: QuerySet[Unit], first_day: date, days: int) -> QuerySet[Unit]:
    """Those whose lanes would not be empty."""
    start, end = midnight(first_day), midnight(first_day, days)
    free = free_units(start, end, rules=DeskRules()).filter(pk=OuterRef("pk"))
    return units.filter(~Exists(free) | Exists(_returned(start, end).filter(unit=OuterRef("pk"))))


def _returned(start: datetime, end: datetime) -> QuerySet[Custody]:
    return Custody.objects.filter(back_at__gt=start, out_at__lt=end, loan__isnull=False)


def lanes(units: Sequence[Unit], first_day: date, days: int) -> list[Lane]:
    edges = [midnight(first_day, offset) for offset in range(days + 1)]
    ids = [unit.pk for unit in units]
    period = edges[0], edges[-1]
    spans = [*starmap(Span, _past(ids, *period)), *busy_spans(ids, *period)]
    loans = {pk: rest for pk, *rest in _named([span.loan_id for span in spans if span.loan_id])}
    collected = {(span.unit_id, span.loan_id) for span in spans if span.cause == "custody"}
    bars = defaultdict(list)
    for span in spans:
        if span.cause != "claim" or (span.unit_id, span.loan_id) not in collected:
            bars[span.unit_id].append(_bar(span, loans.get(span.loan_id)))
    return [Lane(unit, bars[unit.pk], _cells(bars[unit.pk], edges)) for unit in units]


@prepared
def _past(unit_ids: list[int], start: datetime, end: datetime) -> QuerySet[Custody, Any]:
    past = _returned(start, end).filter(AnyOf("unit", unit_ids)).order_by("out_at")
    return past.values_list("unit", "out_at", "back_at", Value("returned"), "loan")


@prepared
def _named(loan_ids: list[int]) -> QuerySet[Loan, Any]:
    fields = ("pk", "reference", "state", "borrower__name", "borrower__username")
    return Loan.objects.filter(AnyOf("pk", loan_ids)).values_list(*fields)


def _bar(span: Span, loan: list[str] | None) -> Bar:
    if loan is None:
        kind = "out_of_service" if span.cause == "downtime" else "out"
        return Bar(kind, span.starts_at, span.ends_at)
    reference, state, name, username = loan
    if span.cause == "returned":
        kind = "returned"
    elif span.cause == "custody":
        kind = "out" if span.ends_at else "overdue"
    else:
        kind = "unconfirmed" if state in IN_FLIGHT else "booked"
    return Bar(kind, span.starts_at, span.ends_at, reference, name or username)


def _cells(bars: list[Bar], edges: list[datetime]) -> list[tuple[int, list[Bar]]]:
    def within(start: datetime, end: datetime) -> list[Bar]:
        return [b for b in bars if (b.starts_at or start) < end and start < (b.ends_at or end)]

    days = (within(start, end) for start, end in pairwise(edges))
    return [(len(list(run)), held) for held, run in groupby(days)]
