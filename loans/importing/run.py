"""Reads a file, plans what it changes and, unless it is a preview, saves it in one transaction."""

from collections.abc import Callable

from django.db import IntegrityError, connection, transaction
from django.utils.translation import gettext as _

from loans.importing.equipment.plan import EquipmentPlan
from loans.importing.people import PeoplePlan
from loans.importing.report import BadFile, Kind, Options, Report
from loans.importing.tables import Row, read_rows
from loans.models import Person
from loans.threats import warn_desk
from orchestration.audit import record

MANY = 1000
Progress = Callable[[int, int], None]
PLANS: dict[Kind, type[EquipmentPlan] | type[PeoplePlan]] = {
    "equipment": EquipmentPlan,
    "people": PeoplePlan,
}


def import_file(
    kind: Kind,
    data: bytes,
    options: Options | None = None,
    *,
    actor: Person | None = None,
    preview: bool = False,
    progress: Progress = lambda done, total: None,
) -> Report:
    """`report.saved` says whether anything was kept. The caller checks permission."""
    options, report = options or Options(), Report()
    try:
        rows = read_rows(data, kind, options, report)
        if preview:
            PLANS[kind](rows, options, report, lock=False)
        else:
            _save(kind, rows, options, report, actor, progress)
    except BadFile as refusal:
        report.refusal = str(refusal)
    except IntegrityError:
        report.saved = False
        report.refusal = _("Someone added the same tag or name meanwhile. Import the file again.")
    report.problems.sort(key=lambda remark: remark.row)
    report.notes.sort(key=lambda remark: remark.row)
    return report


@transaction.atomic
def _save(
    kind: Kind,
    rows: list[Row],
    options: Options,
    report: Report,
    actor: Person | None,
    progress: Progress,
) -> None:
    with connection.cursor() as cursor:
        # Two imports at once would each take the other's untagged rows for new ones.
        cursor.execute("SELECT pg_try_advisory_xact_lock(hashtext('loans.importing'))")
        if not cursor.fetchone()[0]:
            raise BadFile(_("Another import is running. Try again when it has finished."))
    plan = PLANS[kind](rows, options, report, lock=True)
    if report.problems and not options.skip_bad_rows:
        return
    for done in plan.save(actor):
        progress(done, report.created + report.updated)
    if report.created >= MANY:
        with connection.cursor() as cursor:
            # Until autovacuum comes round, the planner would still take these tables for small.
            cursor.execute("ANALYZE loans_unit, loans_equipmentmodel, loans_custody, loans_person")
    record(
        f"import.{kind}",
        actor=actor,
        manual=True,
        created=report.created,
        updated=report.updated,
        skipped=len(report.problems),
    )
    if kind == "equipment" and report.updated:
        warn_desk()
    report.saved = True
