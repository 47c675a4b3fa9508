"""Dates as people read them, in the active time zone and language."""

from datetime import date, datetime, time, timedelta

from django.utils import dateformat, timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

NOTHING = "—"


def day(value: date | None) -> str:
    if not value:
        return NOTHING
    if isinstance(value, datetime):
        value = timezone.localdate(value)
    # Translators: a Django date format, as in "Tue 5 Jan 2027".
    return dateformat.format(value, pgettext("date format", "D j M Y"))


def clock(value: datetime | None) -> str:
    return f"{timezone.localtime(value):%H:%M}" if value else NOTHING


def when(value: datetime | None) -> str:
    if not value:
        return NOTHING
    return _("%(day)s, %(time)s") % {"day": day(value), "time": clock(value)}


def period(start: datetime | None, end: datetime | None) -> str:
    """Whole days are shown without their times."""
    if not start and not end:
        return NOTHING
    first, last = when(start), when(end)
    if start and end:
        start, end = timezone.localtime(start), timezone.localtime(end)
        if start.time() == time.min and end.time() in (time.min, time(23, 59)):
            first, last = day(start), day(end - timedelta(minutes=1))
        elif start.date() == end.date():
            last = clock(end)
    return first if first == last else _("%(start)s to %(end)s") % {"start": first, "end": last}


def duration(value: timedelta | None) -> str:
    """In the largest unit that still says enough, rounded down."""
    if value is None:
        return NOTHING
    seconds = int(abs(value.total_seconds()))
    if seconds >= 2 * 86400 or seconds == 86400:
        count = seconds // 86400
        return ngettext("%(count)d day", "%(count)d days", count) % {"count": count}
    if seconds >= 2 * 3600 or seconds == 3600:
        count = seconds // 3600
        return ngettext("%(count)d hour", "%(count)d hours", count) % {"count": count}
    if seconds >= 60:
        count = seconds // 60
        return ngettext("%(count)d minute", "%(count)d minutes", count) % {"count": count}
    return ngettext("%(count)d second", "%(count)d seconds", seconds) % {"count": seconds}


def ago(value: datetime | None) -> str:
    if not value:
        return NOTHING
    passed = timezone.now() - value
    if timedelta(0) <= passed < timedelta(minutes=1):
        return _("just now")
    sentence = _("%(duration)s ago") if passed > timedelta(0) else _("in %(duration)s")
    return sentence % {"duration": duration(passed)}
