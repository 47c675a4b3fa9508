"""What an administrator can do to a run. Each is logged, with who did it and why."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404
from django.utils.translation import gettext as _

from orchestration import audit, changes, queries, statuses
from orchestration.errors import Stranded, UnknownRun
from orchestration.models import Run
from orchestration.refusals import Conflict
from orchestration.values.exceptions import clean


def available(run: Run) -> list[str]:
    """The names of the functions below that apply to the run as it stands."""
    running = run.status == statuses.RUNNING
    applies = {
        "retry": run.status in (statuses.FAILED, statuses.HELD) or (running and run.in_process),
        "suspend": run.status in (statuses.READY, statuses.WAITING)
        or (running and not run.suspending),
        "resume": run.status == statuses.SUSPENDED or run.suspending,
        "migrate": not running
        and run.status not in statuses.FINAL
        and bool(queries.migration_targets(run)),
        "cancel": run.status not in statuses.FINAL,
    }
    return [name for name, does in applies.items() if does]


def retry(run_id: UUID, actor: Any, reason: str) -> None:
    _control("retry", run_id, actor, reason, lambda run: changes.resume(run.pk))


def suspend(run_id: UUID, actor: Any, reason: str) -> None:
    _control("suspend", run_id, actor, reason, lambda run: changes.suspend(run.pk))


def resume(run_id: UUID, actor: Any, reason: str) -> None:
    _control("resume", run_id, actor, reason, lambda run: changes.resume(run.pk))


def cancel(run_id: UUID, actor: Any, reason: str) -> None:
    """Stops the workflow. Nothing that it did outside is undone."""
    _control("cancel", run_id, actor, reason, lambda run: changes.cancel(run.pk))


def migrate(run_id: UUID, actor: Any, reason: str, version: str | None = None) -> None:
    """To the given version, or else the furthest that the migrations lead to."""

    def change(run: Run) -> None:
        targets = [d for d in queries.migration_targets(run) if version in (None, d.version)]
        if not targets:
            raise ValidationError({"version": _("No migration leads to that version.")})
        try:
            changes.migrate(run.pk, targets[-1])
        except Stranded as error:
            raise Conflict(str(error)) from error

    _control("migrate", run_id, actor, reason, change)


@transaction.atomic
def _control(
    name: str, run_id: UUID, actor: Any, reason: str, change: Callable[[Run], object]
) -> None:
    if not reason.strip():
        raise ValidationError({"reason": _("Give a reason.")})
    try:
        run = changes.locked(run_id)
    except UnknownRun:
        raise Http404 from None
    if name not in available(run):
        raise Conflict(
            _("That cannot be done to this run now. Its state is: %(status)s.")
            % {"status": run.get_status_display()}
        )
    change(run)
    audit.record(
        f"run.manual_{name}",
        reference=run.reference,
        actor=actor,
        manual=True,
        run_id=run.pk,
        workflow=run.workflow,
        reason=clean(reason.strip(), 2000),
    )
