"""The dashboard's charts. Days are in UTC, since a chore with no reader's zone records them."""

from datetime import UTC, date, datetime, time, timedelta
from math import ceil
from typing import Any

from django.db.models import Aggregate, Count, DurationField, F, Min, Q
from django.db.models.functions import Greatest, TruncDate
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from approvals import dates
from approvals.console.models import DailyFigures
from approvals.models import Review, Status

DAYS = 14
AGES = [
    (_("Under an hour"), timedelta(0)),
    (_("1 to 8 hours"), timedelta(hours=1)),
    (_("8 to 24 hours"), timedelta(hours=8)),
    (_("1 to 3 days"), timedelta(days=1)),
    (_("Over 3 days"), timedelta(days=3)),
]


class Median(Aggregate):
    template = "percentile_cont(0.5) WITHIN GROUP (ORDER BY %(expressions)s)"
    output_field = DurationField()


def record(exceptions: int) -> None:
    days = _days()
    decided = Review.objects.filter(
        closed_at__gte=datetime.combine(days[0], time.min, UTC), automatic=False
    ).exclude(status=Status.VOID)
    waits = dict(
        decided.values_list(TruncDate("closed_at", tzinfo=UTC))
        .annotate(wait=Median(F("closed_at") - F("opened_at")))
        .order_by()
    )
    DailyFigures.objects.bulk_create(
        [DailyFigures(day=day, median_wait=waits.get(day)) for day in days],
        update_conflicts=True,
        unique_fields=["day"],
        update_fields=["median_wait"],
    )
    today = DailyFigures.objects.filter(day=days[-1])
    today.update(most_exceptions=Greatest("most_exceptions", exceptions))


def daily_figures(exceptions_now: int) -> list[DailyFigures]:
    days = _days()
    stored = DailyFigures.objects.in_bulk(days)
    figures = [stored.get(day) or DailyFigures(day=day) for day in days]
    figures[-1].most_exceptions = max(figures[-1].most_exceptions, exceptions_now)
    return figures


def by_day(exceptions_now: int) -> dict[str, list[tuple[Any, ...]]]:
    labelled = [(dates.day(each.day), each) for each in daily_figures(exceptions_now)]
    return {
        "backlog": [(label, each.most_exceptions) for label, each in labelled],
        "waits": [(label, *_wait(each.median_wait_seconds)) for label, each in labelled],
    }


def _wait(seconds: float | None) -> tuple[int, str]:
    if seconds is None:
        return 0, dates.NOTHING
    return ceil(seconds), dates.duration(timedelta(seconds=ceil(seconds)))


def open_reviews_by_age() -> list[tuple[Any, int]]:
    now = timezone.now()
    at_least = Review.objects.filter(status=Status.OPEN).aggregate(
        **{
            f"age_{number}": Count("pk", filter=Q(opened_at__lte=now - age) if age else None)
            for number, (_label, age) in enumerate(AGES)
        }
    )
    counts = [*at_least.values(), 0]
    return [(label, counts[n] - counts[n + 1]) for n, (label, _age) in enumerate(AGES)]


def longest_wait() -> timedelta:
    oldest = Review.objects.filter(status=Status.OPEN).aggregate(at=Min("opened_at"))["at"]
    return timezone.now() - oldest if oldest else timedelta()


def _days() -> list[date]:
    today = timezone.now().astimezone(UTC).date()
    return [today - timedelta(days=back) for back in reversed(range(DAYS))]
