"""A checkpoint is a position in a run's journal. This is what a store has to offer."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Protocol, Self, runtime_checkable
from uuid import UUID

from orchestration.errors import UnknownCheckpoint
from orchestration.events import WorkflowEvent
from orchestration.replay.entries import Entry
from orchestration.replay.history import History


@dataclass(slots=True)
class Lease:
    """The right to write a run's journal. It is void once the run's fence has moved on."""

    run_id: UUID
    fence: int = 0
    wakes: int = 0
    on_worker: bool = False
    reference: str = ""
    # Set by the store: stop at the next step, because the run or all work is suspended.
    halt: bool = False
    # Set by the store: ending or parking this run has made a run due.
    more_due: bool = False
    # The run's id as text, which every write needs and a UUID is slow to give.
    name: str = field(init=False)

    def __post_init__(self) -> None:
        self.name = str(self.run_id)


@dataclass(slots=True)
class Move:
    """A change of a run's status, which is stored together with the entries that caused it."""

    status: str
    reason: str = ""
    detail: str = ""
    waiting_on: str = ""
    due_at: float | None = None
    crashes: int = 0


@dataclass(slots=True)
class WorkflowCheckpoint:
    """Holds the entries from `start` on; earlier ones belong to the previous checkpoint."""

    workflow_name: str
    run_id: UUID
    version: str
    start: int
    entries: list[Entry] = field(repr=False)
    # The run's whole journal, where it is at hand. It is shared, so that storage stays linear.
    earlier: list[Entry] | None = field(default=None, repr=False, compare=False)
    lease: Lease | None = field(default=None, repr=False, compare=False)
    move: Move | None = field(default=None, repr=False, compare=False)

    @property
    def position(self) -> int:
        return self.start + len(self.entries)

    @property
    def checkpoint_id(self) -> str:
        return f"{self.lease.name if self.lease else self.run_id}:{self.position}"

    @property
    def previous_checkpoint_id(self) -> str | None:
        return f"{self.run_id}:{self.start}" if self.start else None

    @property
    def timestamp(self) -> str:
        return datetime.fromtimestamp(self.entries[-1].at, UTC).isoformat()

    @property
    def label(self) -> str:
        """The step that led to it, a manual checkpoint's label, or else the kind of entry."""
        last = self.entries[-1]
        return last.step if last.kind == "step" else last.get("label") or last.kind

    @property
    def state(self) -> dict[str, Any]:
        return History(self.journal()).state_values()

    @property
    def pending_request_info_events(self) -> dict[str, WorkflowEvent[Any]]:
        return {asked.request_id: asked.event() for asked in History(self.journal()).pending()}

    def journal(self) -> list[Entry]:
        if self.start and self.earlier is None:
            raise UnknownCheckpoint(
                f"Checkpoint {self.checkpoint_id} holds only its own entries. "
                "Read the run through `await load_journal(storage, checkpoint_id)`."
            )
        return (self.earlier or [])[: self.start] + self.entries

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, for a store of your own."""
        return {
            "checkpoint_id": self.checkpoint_id,
            "workflow_name": self.workflow_name,
            "run_id": str(self.run_id),
            "version": self.version,
            "start": self.start,
            "entries": [entry.to_row() for entry in self.entries],
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        entries = [Entry.from_row(row) for row in data["entries"]]
        run_id = UUID(data["run_id"])
        return cls(data["workflow_name"], run_id, data["version"], data["start"], entries)

    def __reduce__(self) -> tuple[Any, ...]:
        # A store that copies what it is given must not copy the whole journal each time.
        return self.from_dict, (self.to_dict(),)


@runtime_checkable
class CheckpointStorage(Protocol):
    """Any object with these methods is a store. The engine itself calls `save` and `load`."""

    async def save(self, checkpoint: WorkflowCheckpoint) -> str: ...

    async def load(self, checkpoint_id: str) -> WorkflowCheckpoint: ...

    async def list_checkpoints(self, *, workflow_name: str) -> list[WorkflowCheckpoint]: ...

    async def get_latest(self, *, workflow_name: str) -> WorkflowCheckpoint | None: ...


def split_id(checkpoint_id: str) -> tuple[UUID, int]:
    run_id, _, position = str(checkpoint_id).partition(":")
    try:
        return UUID(run_id), int(position)
    except ValueError:
        raise unknown(checkpoint_id) from None


def unknown(checkpoint_id: str) -> UnknownCheckpoint:
    return UnknownCheckpoint(
        f"No checkpoint found with id {checkpoint_id!r}. It is in another store, or was pruned. "
        "Take an id from list_checkpoints() or get_latest()."
    )


def checkpoints_of(workflow: str, run_id: UUID, journal: list[Entry]) -> list[WorkflowCheckpoint]:
    found, start, version = [], 0, ""
    for position, entry in enumerate(journal, 1):
        version = entry.get("version", version)
        if entry.checkpoint:
            own = journal[start:position]
            found.append(WorkflowCheckpoint(workflow, run_id, version, start, own, journal))
            start = position
    return found


async def load_journal(storage: CheckpointStorage, checkpoint_id: str) -> WorkflowCheckpoint:
    """The checkpoint with everything before it, following the chain if the store needs that."""
    last = await _load(storage, checkpoint_id)
    chain = [last]
    while chain[-1].earlier is None and (previous := chain[-1].previous_checkpoint_id):
        chain.append(await _load(storage, previous))
    entries = chain.pop().journal() + [entry for link in chain[::-1] for entry in link.entries]
    return WorkflowCheckpoint(last.workflow_name, last.run_id, last.version, 0, entries)


async def _load(storage: CheckpointStorage, checkpoint_id: str) -> WorkflowCheckpoint:
    try:
        found = await storage.load(checkpoint_id)
    except KeyError:
        found = None
    if found is None:
        raise unknown(checkpoint_id)
    return found
