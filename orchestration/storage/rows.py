"""Between the engine's objects and the JSON that its statements take and give."""

from typing import Any
from uuid import UUID

from orchestration.errors import UnknownRun
from orchestration.replay.entries import Entry
from orchestration.storage import sql
from orchestration.storage.base import StoredRun
from orchestration.storage.checkpoints import Lease, WorkflowCheckpoint


def entry_rows(run_id: UUID | str, start: int, entries: list[Entry]) -> list[list[Any]]:
    return [[run_id, position, *entry.to_row()] for position, entry in enumerate(entries, start)]


def write_row(checkpoint: WorkflowCheckpoint, lease: Lease) -> dict[str, Any]:
    row = {"id": lease.name, "fence": lease.fence, "in_process": not lease.on_worker}
    if not checkpoint.start:
        row |= {"workflow": checkpoint.workflow_name, "version": checkpoint.version}
    if move := checkpoint.move:
        row |= {
            "wakes": lease.wakes,
            "version": checkpoint.version,
            "status": move.status,
            "reason": move.reason,
            "detail": move.detail,
            "waiting_on": move.waiting_on,
            "due": move.due_at,
            "crashes": move.crashes,
        }
    return row


def stored_run(run_id: UUID, row: dict[str, Any]) -> StoredRun:
    lease = Lease(run_id, row["fence"], row["wakes"], reference=row["reference"])
    journal = [Entry.from_row(entry) for entry in row["journal"]]
    inbox = [Entry.from_row(entry) for entry in row["inbox"] or ()]
    return StoredRun(row["workflow"], row["status"], lease, journal, inbox, row["free"])


def read_row(run_id: UUID, **only: Any) -> dict[str, Any]:
    """`only` narrows the journal, by `kind` or `from` a position."""
    if (row := sql.READ({"id": run_id, **only})) is None:
        raise no_such_run(run_id)
    return row


def read_ending(run_id: UUID) -> list[Any]:
    if (row := sql.ENDING([run_id])) is None:
        raise no_such_run(run_id)
    return row


def no_such_run(run_id: UUID) -> UnknownRun:
    return UnknownRun(f"There is no run {run_id}. Its start was rolled back, or it was pruned.")


def read_run(run_id: UUID) -> StoredRun:
    return stored_run(run_id, read_row(run_id))
