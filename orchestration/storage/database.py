"""The PostgreSQL store."""

import asyncio
from datetime import timedelta
from time import monotonic, time
from typing import Any
from uuid import UUID

import psycopg

from orchestration.config import engine_config
from orchestration.errors import UnknownCheckpoint
from orchestration.policies import Duration, seconds
from orchestration.pool import in_pool
from orchestration.replay.outcomes import Halted
from orchestration.setup import ensure_django
from orchestration.storage import rows, sql
from orchestration.storage.base import RunStorage, StoredRun
from orchestration.storage.checkpoints import Lease, WorkflowCheckpoint, split_id
from orchestration.storage.writer import RowBusy, lost, writer
from orchestration.values.exceptions import summary
from orchestration.workers.nudges import nudger

# A caller is told of an outage soon. A worker has nobody to tell, and holds on for a lease.
_CALLERS_PATIENCE_SECONDS = 1


class DatabaseCheckpointStorage(RunStorage):
    """Keeps runs in Django's default database, where any process can resume them."""

    shares_commits = True

    def __init__(self, *, max_payload_bytes: int | None = None) -> None:
        ensure_django()
        config = engine_config()
        super().__init__(max_payload_bytes=max_payload_bytes or config.max_payload_bytes)
        self._lease_seconds = config.lease_seconds

    async def save(self, checkpoint: WorkflowCheckpoint) -> str:
        lease = checkpoint.lease or Lease(checkpoint.run_id)
        row = rows.write_row(checkpoint, lease)
        entries = rows.entry_rows(lease.name, checkpoint.start, checkpoint.entries)
        began, failed = monotonic(), False
        while True:
            try:
                halt, lease.more_due = await writer.submit(row, entries)
                break
            except psycopg.errors.UndefinedTable as error:
                raise LookupError("the database has no tables until `migrate` is run") from error
            except (RowBusy, psycopg.OperationalError) as error:
                waited, busy = monotonic() - began, isinstance(error, RowBusy)
                patient = lease.on_worker or busy
                if waited > (
                    max(self._lease_seconds, 10) if patient else _CALLERS_PATIENCE_SECONDS
                ):
                    raise
                if not busy and not failed and waited > _CALLERS_PATIENCE_SECONDS:
                    self.write_failed(lease.run_id, checkpoint.workflow_name, error)
                    failed = True
                await asyncio.sleep(min(0.002 + waited / 2, 0.5))
        lease.halt = lease.halt or halt
        if checkpoint.move:
            lease.fence += 1
            if lease.more_due and not lease.on_worker:
                nudger.nudge()
        return checkpoint.checkpoint_id

    def save_in_transaction(self, checkpoint: WorkflowCheckpoint) -> None:
        """The last statement of the caller's transaction. Raises RunLost or Halted to undo it."""
        lease = checkpoint.lease
        assert lease is not None
        entries = rows.entry_rows(lease.run_id, checkpoint.start, checkpoint.entries)
        patience = f"{max(self._lease_seconds, 10):.0f}s"
        halt, _ = sql.APPEND_LAST(
            {"id": lease.run_id, "fence": lease.fence, "entries": entries, "patience": patience}
        )
        if halt is None:
            raise lost(lease.run_id)
        if halt:
            raise Halted("The run was suspended.")

    def write_failed(self, run_id: UUID, workflow: str, error: Exception) -> None:
        super().write_failed(run_id, workflow, error)
        writer.note_failure(time(), run_id, workflow, summary(error))

    async def read_run(self, run_id: UUID) -> StoredRun:
        return await in_pool(rows.read_run, run_id)

    async def list_checkpoints(self, *, workflow_name: str) -> list[WorkflowCheckpoint]:
        return await in_pool(_catalogue().checkpoints, workflow_name)

    async def get_latest(self, *, workflow_name: str) -> WorkflowCheckpoint | None:
        return await in_pool(_catalogue().latest, workflow_name)

    async def delete(self, checkpoint_id: str) -> bool:
        try:
            return await in_pool(_catalogue().unlist, *split_id(checkpoint_id))
        except UnknownCheckpoint:
            return False

    async def prune(self, older_than: Duration) -> int:
        return await in_pool(_catalogue().prune, timedelta(seconds=seconds(older_than)))


def _catalogue() -> Any:
    """Its models cannot be imported until Django is set up, which this module may precede."""
    from orchestration.storage import catalogue

    return catalogue
