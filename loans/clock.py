"""Turning what a wall clock at the desk shows into an instant."""

from datetime import UTC, datetime

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from loans.rules import desk_zone

YEARS = range(2000, 3000)


def require_plausible_year(year: int) -> None:
    """Near the ends of Python's calendar, even converting between zones overflows."""
    if year not in YEARS:
        raise ValidationError(_("Check the year: %(year)d cannot be right.") % {"year": year})


def instant(moment: datetime) -> datetime:
    """A time with no offset is the desk's, unless a clock change skips or repeats it."""
    require_plausible_year(moment.year)
    if moment.tzinfo is None:
        zone = desk_zone()
        first, second = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
        gained = first.timestamp() - second.timestamp()
        facts = {"time": f"{moment:%H:%M}", "day": moment.date(), "zone": zone.key}
        if gained > 0:
            skipped = _(
                "There is no %(time)s on %(day)s in %(zone)s, because the clocks go forward. "
                "Choose another time."
            )
            raise ValidationError(skipped % facts)
        if gained < 0:
            repeated = _(
                "%(time)s comes twice on %(day)s in %(zone)s, because the clocks go back. "
                "Choose another time."
            )
            raise ValidationError(repeated % facts)
        moment = first
    return moment.astimezone(UTC)
