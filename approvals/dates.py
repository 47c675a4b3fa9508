"""Dates as people read them, in the active time zone and language."""

from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from django.utils import dateformat, timezone
from django.utils.translation import get_language, ngettext_lazy, pgettext
from django.utils.translation import gettext as _

if TYPE_CHECKING:
    from django_stubs_ext import StrPromise

NOTHING = "—"


class Unit(NamedTuple):
    """Each phrase is whole, because in Arabic "ago" and "in" change the noun's ending."""

    seconds: int
    plain: "StrPromise"
    past: "StrPromise"
    future: "StrPromise"


DAY = Unit(
    86400,
    ngettext_lazy("%(count)d day", "%(count)d days", "count"),
    ngettext_lazy("%(count)d day ago", "%(count)d days ago", "count"),
    ngettext_lazy("in %(count)d day", "in %(count)d days", "count"),
)
HOUR = Unit(
    3600,
    ngettext_lazy("%(count)d hour", "%(count)d hours", "count"),
    ngettext_lazy("%(count)d hour ago", "%(count)d hours ago", "count"),
    ngettext_lazy("in %(count)d hour", "in %(count)d hours", "count"),
)
MINUTE = Unit(
    60,
    ngettext_lazy("%(count)d minute", "%(count)d minutes", "count"),
    ngettext_lazy("%(count)d minute ago", "%(count)d minutes ago", "count"),
    ngettext_lazy("in %(count)d minute", "in %(count)d minutes", "count"),
)
SECOND = Unit(
    1,
    ngettext_lazy("%(count)d second", "%(count)d seconds", "count"),
    ngettext_lazy("%(count)d second ago", "%(count)d seconds ago", "count"),
    ngettext_lazy("in %(count)d second", "in %(count)d seconds", "count"),
)


def day(value: date | None) -> str:
    if not value:
        return NOTHING
    if isinstance(value, datetime):
        value = timezone.localdate(value)
    return _day_in_words(value, get_language())


@lru_cache(maxsize=2048)
def _day_in_words(value: date, language: str) -> str:
    # Translators: a Django date format, as in "Tue 5 Jan 2027".
    return dateformat.format(value, pgettext("date format", "D j M Y"))


def clock(value: datetime | None) -> str:
    return f"{timezone.localtime(value):%H:%M}" if value else NOTHING


def when(value: datetime | None) -> str:
    if not value:
        return NOTHING
    return _local_moment(timezone.localtime(value))


def _local_moment(local: datetime) -> str:
    return _("%(day)s, %(time)s") % {"day": day(local.date()), "time": f"{local:%H:%M}"}


def period(start: datetime | None, end: datetime | None) -> str:
    """Whole days are shown without their times."""
    if not start and not end:
        return NOTHING
    if not (start and end):
        first, last = when(start), when(end)
    else:
        start, end = timezone.localtime(start), timezone.localtime(end)
        first, last = _local_moment(start), _local_moment(end)
        if start.time() == time.min and end.time() in (time.min, time(23, 59)):
            first, last = day(start), day(end - timedelta(minutes=1))
        elif start.date() == end.date():
            last = clock(end)
    return first if first == last else _("%(start)s to %(end)s") % {"start": first, "end": last}


def duration(value: timedelta | None) -> str:
    if value is None:
        return NOTHING
    unit, count = _measure(value)
    return unit.plain % {"count": count}


def ago(value: datetime | None) -> str:
    if not value:
        return NOTHING
    passed = timezone.now() - value
    if timedelta(0) <= passed < timedelta(minutes=1):
        return _("just now")
    unit, count = _measure(passed)
    return (unit.past if passed > timedelta(0) else unit.future) % {"count": count}


def _measure(value: timedelta) -> tuple[Unit, int]:
    """In the largest unit that still says enough, rounded down."""
    seconds = int(abs(value.total_seconds()))
    for unit in (DAY, HOUR):
        if seconds >= 2 * unit.seconds or seconds == unit.seconds:
            return unit, seconds // unit.seconds
    unit = MINUTE if seconds >= MINUTE.seconds else SECOND
    return unit, seconds // unit.seconds
