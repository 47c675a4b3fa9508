"""Changing a run from outside. Each function joins the caller's transaction and locks the run."""

from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

from orchestration import statuses, versions
from orchestration.config import engine_config
from orchestration.definitions import FunctionalWorkflowDefinition
from orchestration.errors import BadAnswer
from orchestration.models import Run
from orchestration.replay import answers
from orchestration.replay.history import History
from orchestration.replay.journal import Journal
from orchestration.replay.restoring import resumed
from orchestration.storage import rows, sql
from orchestration.storage.base import StoredRun
from orchestration.storage.checkpoints import unknown
from orchestration.storage.database import DatabaseCheckpointStorage
from orchestration.values.codec import Codec
from orchestration.workers.nudges import nudger

_READY: dict[str, Any] = {
    "status": statuses.READY,
    "due_at": Now(),
    "reason": "",
    "detail": "",
    "crashes": 0,
}


def locked(run_id: UUID) -> Run:
    run = Run.objects.select_for_update(no_key=True).filter(pk=run_id).first()
    if run is None:
        raise rows.no_such_run(run_id)
    return run


def _move(run_id: UUID, *, unless: tuple[str, ...] = (), **fields: Any) -> bool:
    """Raises the fence, so that whoever had the run can write no more."""
    run = Run.objects.filter(pk=run_id).exclude(status__in=unless)
    if not run.update(fence=F("fence") + 1, changed_at=Now(), suspending=False, **fields):
        return False
    transaction.on_commit(nudger.nudge)
    return True


@transaction.atomic
def respond(run_id: UUID, request_id: str, value: Any, question: str | None) -> None:
    run = locked(run_id)
    journal = resumed(None, rows.read_run(run_id))
    codec = Codec(engine_config().max_payload_bytes)
    new = answers.accept(journal.history, codec, {request_id: value}, question)
    if not new:
        return
    if run.status in statuses.FINAL:
        raise BadAnswer(f"Run {run_id} is {run.status}, so it takes no answers.")
    inbox = [entry.to_row() for entry in journal.pending + new]
    if run.status == statuses.WAITING:
        _move(run_id, inbox=inbox, **_READY)
    else:
        Run.objects.filter(pk=run_id).update(inbox=inbox, wakes=F("wakes") + 1)


def cancel(run_id: UUID) -> bool:
    ended = {"status": statuses.CANCELLED, "reason": "", "due_at": None, "has_turn": False}
    return _move(run_id, unless=statuses.FINAL, **ended)


@transaction.atomic
def suspend(run_id: UUID) -> bool:
    run = locked(run_id)
    if run.status == statuses.RUNNING:
        return bool(Run.objects.filter(pk=run_id, suspending=False).update(suspending=True))
    if run.status not in (statuses.READY, statuses.WAITING):
        return False
    return _move(run_id, status=statuses.SUSPENDED, reason="", due_at=None)


@transaction.atomic
def resume(run_id: UUID) -> bool:
    run = locked(run_id)
    if run.suspending:
        return bool(Run.objects.filter(pk=run_id).update(suspending=False))
    stopped = run.status in (statuses.FAILED, statuses.HELD, statuses.SUSPENDED)
    abandoned = run.in_process and run.status in (statuses.RUNNING, statuses.WAITING)
    return (stopped or abandoned) and _move(run_id, **_READY)


@transaction.atomic
def migrate(run_id: UUID, target: FunctionalWorkflowDefinition) -> None:
    """Raises Stranded if no migration leads there, or if one fails."""
    locked(run_id)
    run = rows.read_run(run_id)
    journal = Journal(run.workflow, DatabaseCheckpointStorage(), run.lease, run.journal)
    versions.migrate(journal, target)
    sql.INSERT_ENTRIES({"entries": rows.entry_rows(run_id, len(journal.saved), journal.pending)})
    stays = run.status == statuses.SUSPENDED
    _move(run_id, version=target.version, **({} if stays else _READY))


@transaction.atomic
def fork(run_id: UUID, checkpoint_id: str | None) -> UUID:
    source, stored = locked(run_id), rows.read_run(run_id)
    entries = _up_to(stored, checkpoint_id)
    fork_id = uuid4()
    sql.START(
        {
            "id": fork_id,
            "version": History(entries).version,
            "entries": rows.entry_rows(fork_id, 0, entries),
            **{name: getattr(source, name) for name in ("workflow", "lock", "reference", "owner")},
        }
    )
    transaction.on_commit(nudger.nudge)
    return fork_id


def _up_to(run: StoredRun, checkpoint_id: str | None) -> list[Any]:
    if checkpoint_id is None:
        return run.journal
    for checkpoint in run.checkpoints():
        if checkpoint.checkpoint_id == checkpoint_id:
            return checkpoint.journal()
    raise unknown(checkpoint_id)
