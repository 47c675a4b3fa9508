"""What the two built-in stores add to the protocol: they know runs, not only checkpoints."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from orchestration.errors import UnknownRun
from orchestration.policies import Duration
from orchestration.replay.entries import Entry
from orchestration.replay.history import History
from orchestration.storage.checkpoints import (
    Lease,
    WorkflowCheckpoint,
    checkpoints_of,
    split_id,
    unknown,
)

DEFAULT_PAYLOAD_BYTES = 1_048_576


def parse_run_id(given: UUID | str) -> UUID:
    try:
        return UUID(str(given))
    except ValueError:
        raise UnknownRun(f"{given!r} is not a run's id.") from None


@dataclass
class StoredRun:
    workflow: str
    status: str
    lease: Lease
    journal: list[Entry]
    # Answers that were given through a handle and have not reached the journal yet.
    inbox: list[Entry] = field(default_factory=list)
    # Whether a caller may carry it on in its own process, rather than leave it to the workers.
    free: bool = True

    def checkpoints(self) -> list[WorkflowCheckpoint]:
        return checkpoints_of(self.workflow, self.lease.run_id, self.journal)


class RunStorage(ABC):
    # Whether `save` takes any run of entries at once, and not only one checkpoint's.
    shares_commits = False

    def __init__(self, *, max_payload_bytes: int = DEFAULT_PAYLOAD_BYTES) -> None:
        self.max_payload_bytes = max_payload_bytes
        self.failed_writes = 0

    @abstractmethod
    async def save(self, checkpoint: WorkflowCheckpoint) -> str:
        """Raises RunLost if the checkpoint's lease is void."""

    @abstractmethod
    async def read_run(self, run_id: UUID) -> StoredRun:
        """Raises UnknownRun."""

    @abstractmethod
    async def list_checkpoints(self, *, workflow_name: str) -> list[WorkflowCheckpoint]:
        """Oldest first."""

    @abstractmethod
    async def get_latest(self, *, workflow_name: str) -> WorkflowCheckpoint | None: ...

    @abstractmethod
    async def delete(self, checkpoint_id: str) -> bool:
        """Stop offering one checkpoint. Its entries stay, since later checkpoints need them."""

    @abstractmethod
    async def prune(self, older_than: Duration) -> int:
        """Delete the runs that ended longer ago than this, and say how many."""

    def write_failed(self, run_id: UUID, workflow: str, error: Exception) -> None:
        self.failed_writes += 1

    async def load(self, checkpoint_id: str) -> WorkflowCheckpoint:
        run_id, position = split_id(checkpoint_id)
        try:
            return next(c for c in await self.history(run_id) if c.position == position)
        except (UnknownRun, StopIteration):
            raise unknown(checkpoint_id) from None

    async def list_checkpoint_ids(self, *, workflow_name: str) -> list[str]:
        return [c.checkpoint_id for c in await self.list_checkpoints(workflow_name=workflow_name)]

    async def history(self, run_id: UUID | str) -> list[WorkflowCheckpoint]:
        """One run's checkpoints, oldest first."""
        return (await self.read_run(parse_run_id(run_id))).checkpoints()

    async def load_state(self, run_id: UUID | str) -> dict[str, Any]:
        """A run's key/value state, without running anything."""
        return History((await self.read_run(parse_run_id(run_id))).journal).state_values()
