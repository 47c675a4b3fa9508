"""Carries what a file says of a unit's holder and condition into the desk's records."""

from datetime import date, datetime

from django.db.models import Q
from django.utils.translation import gettext as _
from psycopg.types.range import Range

from loans.importing.equipment import meaning
from loans.importing.equipment.changes import Change
from loans.importing.report import Report
from loans.models import Custody, Downtime
from loans.rules import day_period

BATCH = 2000


def custody_changes(changes: list[Change], report: Report) -> list[Change]:
    """Once the desk has handed a unit over or taken it back, no file speaks for its custody."""
    moving = [change for change in changes if change.moves_custody]
    # A custody that an import ends has no condition; one that the desk ends always has.
    handled = set(
        Custody.objects.filter(unit__in=[c.known.id for c in moving if c.known])
        .filter(Q(loan__isnull=False) | ~Q(condition=""))
        .values_list("unit_id", flat=True)
    )
    for change in moving:
        if change.known and change.known.id in handled:
            report.add_note(
                change.row,
                _("The desk has handed over or taken back %(tag)s, so its holder is left as it is.")
                % {"tag": change.tag},
            )
    return [change for change in moving if not (change.known and change.known.id in handled)]


def save_custody(changes: list[Change], unit_ids: dict[str, int], now: datetime) -> None:
    ids = [change.known.id for change in changes if change.known]
    Custody.objects.filter(unit__in=ids, back_at=None, loan=None).update(back_at=now)
    days = {due for change in changes if (due := change.after.get("due"))}
    ends = {due: day_period(date.fromisoformat(due), date.fromisoformat(due))[1] for due in days}
    Custody.objects.bulk_create(
        (
            Custody(
                unit_id=unit_ids[change.tag],
                holder_name=holder,
                out_at=now,
                due_at=ends.get(change.after.get("due", "")),
            )
            for change in changes
            if (holder := meaning.holder(change.after)) is not None
        ),
        BATCH,
    )


def save_service(changes: list[Change], unit_ids: dict[str, int], now: datetime) -> None:
    """Ends only the downtime that the last import began."""
    moving = [change for change in changes if change.moves_service]
    began = {c.known.id: meaning.outage(c.before) for c in moving if c.known}
    current = Downtime.objects.filter(unit__in=began, period__upper_inf=True)
    ended = [each.pk for each in current if (each.cause, each.note) == began[each.unit_id]]
    Downtime.objects.filter(pk__in=ended).delete()
    Downtime.objects.bulk_create(
        (
            Downtime(
                unit_id=unit_ids[change.tag],
                period=Range(now, None),
                cause=outage[0],
                note=outage[1],
            )
            for change in moving
            if (outage := meaning.outage(change.after))
        ),
        BATCH,
    )
