"""The store for tests and scripts. It keeps the same JSON as PostgreSQL, until the process ends."""

from dataclasses import replace
from time import time
from uuid import UUID

from orchestration import statuses
from orchestration.errors import RunLost, UnknownRun
from orchestration.policies import Duration, seconds
from orchestration.storage.base import DEFAULT_PAYLOAD_BYTES, RunStorage, StoredRun
from orchestration.storage.checkpoints import Lease, WorkflowCheckpoint, split_id


class InMemoryCheckpointStorage(RunStorage):
    def __init__(self, *, max_payload_bytes: int = DEFAULT_PAYLOAD_BYTES) -> None:
        super().__init__(max_payload_bytes=max_payload_bytes)
        self._runs: dict[UUID, StoredRun] = {}
        # Each checkpoint's workflow, in the order saved, which a clock could not guarantee.
        self._saved: dict[tuple[UUID, int], str] = {}

    async def save(self, checkpoint: WorkflowCheckpoint) -> str:
        run_id, lease = checkpoint.run_id, checkpoint.lease
        fresh = StoredRun(checkpoint.workflow_name, statuses.RUNNING, Lease(run_id), [])
        run = self._runs.setdefault(run_id, fresh)
        if lease and lease.fence != run.lease.fence:
            raise RunLost(f"Run {run_id} was resumed elsewhere. Restore its latest checkpoint.")
        if len(run.journal) < checkpoint.start:
            run.journal = checkpoint.journal()
        run.journal += checkpoint.entries[len(run.journal) - checkpoint.start :]
        if checkpoint.entries and checkpoint.entries[-1].checkpoint:
            self._saved[run_id, checkpoint.position] = checkpoint.workflow_name
        if lease and checkpoint.move:
            run.status = checkpoint.move.status
            run.lease.fence = lease.fence = lease.fence + 1
        return checkpoint.checkpoint_id

    async def read_run(self, run_id: UUID) -> StoredRun:
        if (run := self._runs.get(run_id)) is None:
            raise UnknownRun(f"This store has no run {run_id}.")
        return replace(run, lease=replace(run.lease), journal=list(run.journal))

    async def list_checkpoints(self, *, workflow_name: str) -> list[WorkflowCheckpoint]:
        runs = (run for run in self._runs.values() if run.workflow == workflow_name)
        found = {(c.run_id, c.position): c for run in runs for c in run.checkpoints()}
        return [found[place] for place in self._saved if place in found]

    async def get_latest(self, *, workflow_name: str) -> WorkflowCheckpoint | None:
        for (run_id, position), name in reversed(self._saved.items()):
            if name == workflow_name:
                return await self.load(f"{run_id}:{position}")
        return None

    async def delete(self, checkpoint_id: str) -> bool:
        try:
            run_id, position = split_id(checkpoint_id)
            del self._saved[run_id, position]
        except LookupError:
            return False
        journal = self._runs[run_id].journal
        journal[position - 1] = replace(journal[position - 1], checkpoint=False)
        return True

    async def prune(self, older_than: Duration) -> int:
        cutoff = time() - seconds(older_than)
        before = len(self._runs)
        self._runs = {
            run_id: run
            for run_id, run in self._runs.items()
            if run.status not in statuses.ENDED or run.journal[-1].at > cutoff
        }
        self._saved = {place: name for place, name in self._saved.items() if place[0] in self._runs}
        return before - len(self._runs)
