"""One run's journal: what is saved, what is still to be, and whose turn it is to write."""

import asyncio
import contextvars
from collections.abc import Callable, Iterable
from dataclasses import replace
from uuid import uuid4

from orchestration.errors import CheckpointError, RunLost
from orchestration.replay.entries import FAILURE, Entry
from orchestration.replay.history import History
from orchestration.storage.base import DEFAULT_PAYLOAD_BYTES, RunStorage
from orchestration.storage.checkpoints import CheckpointStorage, Lease, Move, WorkflowCheckpoint
from orchestration.values.codec import Codec, Kept


class Journal:
    def __init__(
        self,
        workflow: str,
        storage: CheckpointStorage | None,
        lease: Lease | None = None,
        saved: Iterable[Entry] = (),
    ) -> None:
        self.workflow = workflow
        self.storage = storage
        self.lease = lease or Lease(uuid4())
        self.saved = list(saved)
        self.pending: list[Entry] = []
        self.history = History(self.saved)
        limit = getattr(storage, "max_payload_bytes", DEFAULT_PAYLOAD_BYTES)
        self.codec = Codec(None if storage is None else limit)
        self.in_database: bool = getattr(storage, "shares_commits", False)
        # An entry's position is fixed when it is written, so writes go one at a time.
        self.turn = asyncio.Lock()
        # Something pending has to be saved before another step begins.
        self.owed = False
        # A commit's outcome is unknown, so the next position is too.
        self.broken = False
        self._background: asyncio.Task[None] | None = None

    @classmethod
    def fork(
        cls, workflow: str, storage: CheckpointStorage | None, entries: Iterable[Entry]
    ) -> "Journal":
        """A new run that begins with another's entries."""
        journal = cls(workflow, storage)
        for entry in entries:
            value = None if entry.kind == FAILURE and storage is not None else entry.value
            if isinstance(value, Kept) and storage is not None:
                value, _ = journal.codec.encode(value.value, f"The {entry.kind} {entry.step!r}")
            journal.add(replace(entry, value=value, checkpoint=False))
        return journal

    def shares(self, storage: CheckpointStorage | None) -> bool:
        """Whether a workflow that was built on this store is part of the run that calls it."""
        both_in_database = self.in_database and getattr(storage, "shares_commits", False)
        return storage is None or storage is self.storage or both_in_database

    def add(self, entry: Entry) -> Entry:
        self.history.note(entry)
        self.pending.append(entry)
        return entry

    def checkpoint(self, entries: list[Entry], move: Move | None = None) -> WorkflowCheckpoint:
        lease, saved = self.lease, self.saved
        return WorkflowCheckpoint(
            self.workflow,
            lease.run_id,
            self.history.version,
            len(saved),
            entries,
            saved,
            lease,
            move,
        )

    def mark_saved(self, count: int) -> None:
        self.saved += self.pending[:count]
        del self.pending[:count]

    async def save(self, move: Move | None = None) -> None:
        """Returns once all that was added is stored. Raises CheckpointError or RunLost."""
        if self.storage is None:
            return self.mark_saved(len(self.pending))
        async with self.turn:
            try:
                if not self.in_database:
                    await self._save_each(self.storage, move)
                elif (entries := [] if self.broken else self.pending[:]) or move:
                    await self.storage.save(self.checkpoint(entries, move))
                    self.mark_saved(len(entries))
            except RunLost:
                raise
            except Exception as error:
                if isinstance(self.storage, RunStorage):
                    self.storage.write_failed(self.lease.run_id, self.workflow, error)
                raise CheckpointError(
                    f"A checkpoint of workflow {self.workflow!r} could not be saved: {error}. "
                    "Mend the store, then resume the run."
                ) from error

    async def _save_each(self, storage: CheckpointStorage, move: Move | None) -> None:
        ends = [count for count, entry in enumerate(self.pending, 1) if entry.checkpoint]
        if move and not ends and isinstance(storage, RunStorage):
            ends = [0]
        for start, end in zip([0, *ends], ends, strict=False):
            entries = self.pending[: end - start]
            await storage.save(self.checkpoint(entries, move if end == ends[-1] else None))
            self.mark_saved(len(entries))

    def save_soon(self, on_error: Callable[[Exception], object]) -> None:
        """Write while the run goes on."""

        async def catch_up() -> None:
            try:
                written = -1
                while self.pending and written < len(self.saved):
                    written = len(self.saved)
                    await self.save()
            except (CheckpointError, RunLost) as error:
                on_error(error)

        if self._background is None or self._background.done():
            # An empty context keeps this task from counting as a branch of the workflow.
            self._background = contextvars.Context().run(asyncio.create_task, catch_up())
