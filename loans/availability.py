"""The one answer to "is this unit free for that whole period?"."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import connection
from django.db.models import BooleanField, Case, Count, Func, QuerySet, When
from django.utils import timezone

from loans.models import DeskRules, EquipmentModel, Loan, Unit
from loans.rules import current_rules, desk_zone, rule_problems, start_problems
from orchestration.prepared import AnyOf, prepared

Period = tuple[datetime, datetime]

# Everything that keeps a unit from a loan. A unit that is overdue, or out with no due time, is
# busy until it is back. Downtime that is over no longer matters, even to a loan under way.
# Strays are what a destination holds that a restored desk has no booking for.
_BUSY = """
    SELECT unit_id, period, 'claim' AS cause, loan_id FROM loans_claim
    UNION ALL
    SELECT unit_id, period, 'downtime', NULL FROM loans_downtime
    WHERE upper_inf(period) OR upper(period) > %s
    UNION ALL
    SELECT unit_id, tstzrange(out_at, CASE WHEN due_at > greatest(%s, out_at) THEN due_at END),
           'custody', loan_id
    FROM loans_custody WHERE back_at IS NULL
    UNION ALL
    SELECT unit_id, period, 'claim', loan_id FROM loans_strayunit
"""


def _is_free(unit: str, period: str, ending: str = "") -> str:
    """SQL that takes the time twice, the period's own parameters, then a loan to leave out."""
    return f"""NOT EXISTS (
        SELECT FROM ({_BUSY}) busy
        WHERE busy.unit_id = {unit} AND busy.period && {period}
          AND busy.loan_id IS DISTINCT FROM %s {ending})"""


class _Free(Func):
    output_field = BooleanField()
    ending = ""

    def __init__(
        self, now: datetime, starts_at: datetime, held_until: datetime, loan_id: int
    ) -> None:
        super().__init__("pk")
        self.values = [now, now, starts_at, held_until, loan_id]

    def as_sql(self, compiler: Any, *args: Any, **kwargs: Any) -> tuple[str, list[Any]]:
        unit, _ = compiler.compile(self.source_expressions[0])
        return _is_free(unit, "tstzrange(%s, %s)", self.ending), self.values


class _EachFree(_Free):
    """Looks each unit up, where the planner would first list all that is busy on the desk."""

    ending = "OFFSET 0"


def free_units(
    starts_at: datetime,
    ends_at: datetime,
    *,
    for_loan: Loan | None = None,
    rules: DeskRules | None = None,
) -> QuerySet[Unit]:
    """`for_loan` leaves out what that loan itself holds."""
    turnaround = (rules or current_rules()).turnaround
    held_until = ends_at + turnaround
    return Unit.objects.filter(_Free(timezone.now(), starts_at, held_until, _id_of(for_loan)))


def first_free(
    model_id: int, count: int, period: Period, loan: Loan, rules: DeskRules, needed: Iterable[int]
) -> list[tuple[int, str, str]]:
    """Id, tag and location: the `needed` units, those that the loan has, then the lowest ids."""
    when = timezone.now(), period[0], period[1] + rules.turnaround
    ranks = list(needed), loan.unit_ids
    return _first_free(model_id, *when, _id_of(loan), *ranks, count=count, ranked=any(ranks))


@prepared
def _first_free(
    model_id: int,
    now: datetime,
    starts_at: datetime,
    held_until: datetime,
    loan_id: int,
    first: list[int],
    second: list[int],
    *,
    count: int,
    ranked: bool,
) -> QuerySet[Unit, tuple[int, str, str]]:
    rank = Case(When(AnyOf("pk", first), then=0), When(AnyOf("pk", second), then=1), default=2)
    free = Unit.objects.filter(_EachFree(now, starts_at, held_until, loan_id), model=model_id)
    ordered = free.order_by(rank, "pk") if ranked else free.order_by("pk")
    return ordered.values_list("pk", "tag", "location")[:count]


def spare_unit(model_id: int, period: Period, rules: DeskRules, but: list[int]) -> Unit | None:
    """A unit of the model that no loan at all has in the period."""
    when = timezone.now(), period[0], period[1] + rules.turnaround
    return next(iter(_spare_unit(model_id, *when, but)), None)


@prepared
def _spare_unit(
    model_id: int, now: datetime, starts_at: datetime, held_until: datetime, but: list[int]
) -> QuerySet[Unit]:
    free = Unit.objects.filter(_EachFree(now, starts_at, held_until, _id_of(None)), model=model_id)
    return free.exclude(AnyOf("pk", but)).order_by("pk")[:1]


def free_counts(
    model_ids: Iterable[int],
    starts_at: datetime,
    ends_at: datetime,
    *,
    for_loan: Loan | None = None,
    rules: DeskRules | None = None,
) -> dict[int, int]:
    counts = dict.fromkeys(model_ids, 0)
    free = free_units(starts_at, ends_at, for_loan=for_loan, rules=rules)
    return counts | dict(free.filter(model__in=counts).values_list("model").annotate(n=Count("*")))


def free_by_period(
    model_id: int,
    periods: Sequence[Period],
    *,
    for_loan: Loan | None = None,
    rules: DeskRules | None = None,
    unit_id: int | None = None,
) -> list[int]:
    """How many of a model are free in each period, in one query: a calendar's worth."""
    turnaround, now = (rules or current_rules()).turnaround, timezone.now()
    with connection.cursor() as cursor:
        # The same `_BUSY` rows, counted from the other side so that they are read only once.
        cursor.execute(
            f"""
            WITH unit AS MATERIALIZED (
                SELECT id FROM loans_unit WHERE model_id = %s AND id = coalesce(%s::bigint, id)
            ), busy AS MATERIALIZED (
                SELECT unit_id, period FROM ({_BUSY}) busy
                WHERE unit_id = ANY (ARRAY(SELECT id FROM unit)) AND loan_id IS DISTINCT FROM %s
            )
            SELECT (SELECT count(*) FROM unit) - (
                SELECT count(DISTINCT unit_id) FROM busy WHERE period && tstzrange(starts, ends))
            FROM unnest(%s::timestamptz[], %s::timestamptz[])
                 WITH ORDINALITY asked (starts, ends, position)
            ORDER BY position
            """,
            [
                *(model_id, unit_id, now, now, _id_of(for_loan)),
                [start for start, _ in periods],
                [end + turnaround for _, end in periods],
            ],
        )
        return [count for (count,) in cursor.fetchall()]


@dataclass(frozen=True)
class Span:
    unit_id: int
    starts_at: datetime | None
    ends_at: datetime | None
    cause: str  # claim, downtime or custody
    loan_id: int | None


def busy_spans(unit_ids: Iterable[int], starts_at: datetime, ends_at: datetime) -> list[Span]:
    now = timezone.now()
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT unit_id, lower(period), upper(period), cause, loan_id FROM ({_BUSY}) busy
            WHERE unit_id = ANY (%s::bigint[]) AND period && tstzrange(%s, %s) ORDER BY 1, 2""",
            [now, now, list(unit_ids), starts_at, ends_at],
        )
        return [Span(*row) for row in cursor.fetchall()]


@dataclass(frozen=True)
class Alternatives:
    period: Period | None
    models: list[EquipmentModel]


def alternatives(
    model_id: int,
    quantity: int,
    starts_at: datetime,
    ends_at: datetime,
    *,
    for_loan: Loan | None = None,
    unit_id: int | None = None,
) -> Alternatives:
    """The nearest period as long in which the model is free, and similar models free now."""
    rules = current_rules()
    model = EquipmentModel.objects.select_related("category").get(pk=model_id)
    periods = [
        (start, end)
        for start, end in _shifted(starts_at, ends_at)
        if not any(start_problems(start, rules.notice))
        and not any(rule_problems(start, end, [model], rules))
    ]
    counts = free_by_period(model_id, periods, for_loan=for_loan, rules=rules, unit_id=unit_id)
    nearest = next((p for p, free in zip(periods, counts, strict=True) if free >= quantity), None)

    similar = EquipmentModel.objects.filter(category=model.category_id)
    if unit_id is None:
        similar = similar.exclude(pk=model_id)
    words = set(str(model).casefold().split())
    ranked = sorted(similar, key=lambda m: (-len(words & set(str(m).casefold().split())), m.pk))[
        :50
    ]
    free = free_counts([m.pk for m in ranked], starts_at, ends_at, for_loan=for_loan, rules=rules)
    return Alternatives(nearest, [m for m in ranked if free[m.pk] >= quantity][:3])


def _shifted(starts_at: datetime, ends_at: datetime) -> list[Period]:
    """The period moved by whole days, or by hours if it is short; nearest and later first."""
    start, end = starts_at.astimezone(desk_zone()), ends_at.astimezone(desk_zone())
    hours = range(1, 9) if end - start <= timedelta(hours=8) else ()
    steps = [*(timedelta(hours=n) for n in hours), *(timedelta(days=n) for n in range(1, 61))]
    moved = [(start + way * step, end + way * step) for step in steps for way in (1, -1)]
    return [(start, end) for start, end in moved if start.timestamp() < end.timestamp()]


def _id_of(loan: Loan | None) -> int:
    return loan.pk if loan else 0
