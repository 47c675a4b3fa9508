"""An import of equipment: everything is worked out first, so that a preview is the real thing."""

from collections.abc import Iterator

from django.utils import timezone
from django.utils.translation import gettext as _

from loans.importing.equipment import standing
from loans.importing.equipment.catalogue import Catalogue
from loans.importing.equipment.changes import Change, changes_of
from loans.importing.equipment.entries import entries_of
from loans.importing.equipment.matching import known_units, match
from loans.importing.report import Options, Report
from loans.importing.tables import Row
from loans.locks import lock_models
from loans.models import Claim, Person, Unit
from loans.tags import fresh_tags

BATCH = 1000


class EquipmentPlan:
    def __init__(self, rows: list[Row], options: Options, report: Report, *, lock: bool) -> None:
        entries = entries_of(rows, options, report)
        self.known = known_units(entries)
        matches = match(entries, self.known, rows[0].sheet, report) if entries else []
        changes = changes_of(matches, report)
        if lock:
            # Claims and hand-overs wait, so that what is read below stays true until the commit.
            lock_models(
                {
                    change.known.model_id
                    for change in changes
                    if change.known
                    and (change.joins or change.moves_custody or change.moves_service)
                }
            )
        self.catalogue = Catalogue(changes)
        self.changes = self._without_booked_moves(changes, report)
        self.catalogue.plan(self.changes, report)
        self.custody = standing.custody_changes(self.changes, report)
        report.updated = sum(1 for change in self.changes if change.known)
        report.created = len(self.changes) - report.updated

    def save(self, actor: Person | None) -> Iterator[int]:
        """Yields how many units have been written so far."""
        self.catalogue.save(self.changes)
        tags = fresh_tags([*(unit.tag for unit in self.known), *(c.tag for c in self.changes)])
        unit_ids: dict[str, int] = {}
        for start in range(0, len(self.changes), BATCH):
            batch = self.changes[start : start + BATCH]
            for change in batch:
                change.tag = change.tag or next(tags)
            units = Unit.objects.bulk_create(
                [self._unit(change) for change in batch],
                update_conflicts=True,
                unique_fields=["id"],
                update_fields=[
                    "tag",
                    "name",
                    "model",
                    "location",
                    "serial",
                    "imported",
                ],
            )
            unit_ids.update((unit.tag, unit.pk) for unit in units)
            yield start + len(batch)
        now = timezone.now()
        standing.save_custody(self.custody, unit_ids, now)
        standing.save_service(self.changes, unit_ids, now)

    def _unit(self, change: Change) -> Unit:
        return Unit(
            id=change.known.id if change.known else None,
            tag=change.tag,
            model_id=self.catalogue.model_id(change),
            name=change.value("name"),
            location=change.value("location"),
            serial=change.value("serial"),
            imported=change.after,
        )

    def _without_booked_moves(self, changes: list[Change], report: Report) -> list[Change]:
        """A booked unit that joined another model would no longer be what was approved."""
        moving = {c.known.id: c for c in changes if c.known and self.catalogue.moves(c)}
        booked = Claim.objects.filter(unit__in=moving, period__endswith__gt=timezone.now())
        refused = {
            moving[unit_id].row: moving[unit_id]
            for unit_id in booked.values_list("unit", flat=True)
        }
        for row, change in refused.items():
            report.add_problem(
                row,
                _("%(tag)s is booked, so it cannot move to the model “%(model)s” yet.")
                % {"tag": change.tag, "model": change.joins},
            )
        return [change for change in changes if change.row not in refused]
