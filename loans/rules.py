"""The desk's rules, and what a period or a borrower breaks of them."""

import time as monotonic_clock
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from loans.models import DeskRules, EquipmentModel, Person
from loans.questions import Problem, problem
from loans.terms import MAX_YEARS_AHEAD
from orchestration.prepared import prepared

# A loan that starts "now" takes a moment to type.
START_GRACE = timedelta(minutes=10)
ZONE_CACHE_SECONDS = 2


def current_rules() -> DeskRules:
    return next(iter(_stored_rules()), None) or DeskRules()


@prepared
def _stored_rules() -> QuerySet[DeskRules]:
    return DeskRules.objects.all()


def desk_zone() -> ZoneInfo:
    """The `time_zone` setting, else the zone chosen in set-up, else UTC."""
    stated = settings.LOANS_TIME_ZONE
    return ZoneInfo(stated or _chosen_zone(monotonic_clock.monotonic() // ZONE_CACHE_SECONDS))


@lru_cache(maxsize=1)
def _chosen_zone(moment: float) -> str:
    return current_rules().time_zone or "UTC"


@receiver(post_save, sender=DeskRules)
def forget_zone(**signal: object) -> None:
    _chosen_zone.cache_clear()


def hours_on(day: date, rules: DeskRules) -> tuple[time, time] | None:
    """When the desk opens and closes on a day; None if it stays shut."""
    if day.isoformat() in rules.closed_days:
        return None
    if not rules.opening_hours:
        return time.min, time.max
    hours = rules.opening_hours.get(str(day.weekday()))
    return (time.fromisoformat(hours[0]), time.fromisoformat(hours[1])) if hours else None


def day_period(
    first_day: date, last_day: date, rules: DeskRules | None = None
) -> tuple[datetime, datetime]:
    """From opening on the first day, or from now if that is today, to closing on the last."""
    rules, zone = rules or current_rules(), desk_zone()
    opens = (hours_on(first_day, rules) or (time.min, time.max))[0]
    closes = (hours_on(last_day, rules) or (time.min, time.max))[1]
    start = datetime.combine(first_day, opens, zone).astimezone(UTC)
    end = datetime.combine(last_day, closes.replace(second=0, microsecond=0), zone).astimezone(UTC)
    now = timezone.now().replace(second=0, microsecond=0)
    if first_day == now.astimezone(zone).date() and start < now < end:
        start = now
    return start, end


def period_problems(starts_at: datetime | None, ends_at: datetime | None) -> Iterator[Problem]:
    """What makes a period no period at all."""
    now = timezone.now()
    for field, moment in (("starts_at", starts_at), ("ends_at", ends_at)):
        if moment is None:
            yield problem(field, f"loan.no_{field}")
        elif moment.year > now.year + MAX_YEARS_AHEAD:
            yield problem(field, "loan.too_far_ahead", limit=MAX_YEARS_AHEAD)
    if starts_at and ends_at and ends_at.timestamp() <= starts_at.timestamp():
        yield problem("ends_at", "loan.reversed")
    elif ends_at and ends_at <= now:
        yield problem("ends_at", "loan.end_has_passed")


def start_problems(starts_at: datetime, notice: timedelta) -> Iterator[Problem]:
    """Judged once, at submission: a slow review does not make a request late."""
    now = timezone.now()
    if starts_at < now - START_GRACE:
        yield problem("starts_at", "loan.start_has_passed")
    elif notice and starts_at < now + notice:
        yield problem("starts_at", "loan.short_notice", earliest_at=(now + notice).isoformat())


def rule_problems(
    starts_at: datetime,
    ends_at: datetime,
    models: Iterable[EquipmentModel],
    rules: DeskRules,
    *,
    collected: bool = False,
) -> Iterator[Problem]:
    """Judged at submission and again at the gate."""
    zone = desk_zone()
    start, end = starts_at.astimezone(zone), ends_at.astimezone(zone)
    for field, moment in [("starts_at", start), ("ends_at", end)][collected:]:
        hours = hours_on(moment.date(), rules)
        if hours is None:
            yield problem(field, "loan.closed_day", on_day=moment.date().isoformat())
        elif not hours[0] <= moment.time() <= hours[1]:
            opens, closes = (limit.isoformat("minutes") for limit in hours)
            yield problem(field, "loan.outside_hours", opens=opens, closes=closes)
    limits = [rules.longest_loan, *(model.category.longest_loan for model in models)]
    # Wall-clock arithmetic: a week across a clock change is still a week.
    if (longest := min(filter(None, limits), default=None)) and end > start + longest:
        yield problem("ends_at", "loan.too_long_a_loan", latest_at=(start + longest).isoformat())
    if rules.latest_return and end.date() > rules.latest_return:
        yield problem("ends_at", "loan.after_term", on_day=rules.latest_return.isoformat())


def barred_categories(borrower: Person, models: Iterable[EquipmentModel]) -> list[str]:
    """Categories that this person may borrow only by way of the exception route."""
    return sorted({m.category.name for m in models if not m.category.is_open_to(borrower)})
