from datetime import date, datetime, time, timedelta

from django.utils import timezone

from loans.rules import desk_zone


def today() -> date:
    return timezone.localdate(timezone=desk_zone())


def midnight(day: date, days_later: int = 0) -> datetime:
    """Counted on the calendar, because a day in which the clocks change is not 24 hours."""
    return datetime.combine(day + timedelta(days=days_later), time.min, desk_zone())
