"""Django writes that share a commit with the journal."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from orchestration import faults
from orchestration.errors import RunLost
from orchestration.replay import threads
from orchestration.replay.entries import Entry
from orchestration.replay.journal import Journal
from orchestration.replay.outcomes import Halted, Interrupted, is_database_outage
from orchestration.replay.scopes import Scope
from orchestration.values.exceptions import summary

if TYPE_CHECKING:
    from orchestration.storage.database import DatabaseCheckpointStorage

Recorder = Callable[[Any], tuple[list[Entry], Any]]


class _Transaction:
    def __init__(self, journal: Journal, work: Callable[[], Any], record: Recorder | None) -> None:
        self.journal, self.work, self.record = journal, work, record
        # Whoever takes this first decides: the thread to commit, or the loop to give up.
        self.decision = threading.Lock()
        self.over = threading.Event()
        self.flushed = 0
        self.entries: list[Entry] = []
        self.value: Any = None
        self.committing = self.committed = False

    def run(self) -> None:
        from django.db import transaction

        journal = self.journal
        try:
            with transaction.atomic():
                # Registered first, so that a later hook that raises cannot hide the commit.
                transaction.on_commit(self._note_commit)
                self.value = self.work()
                if self.record:
                    self.entries, self.value = self.record(self.value)
                if not self.decision.acquire(blocking=False):
                    raise asyncio.CancelledError
                if journal.in_database:
                    pending = journal.pending[:]
                    self.flushed = len(pending)
                    checkpoint = journal.checkpoint(pending + self.entries)
                    storage = cast("DatabaseCheckpointStorage", journal.storage)
                    storage.save_in_transaction(checkpoint)
                faults.point("transact.before_commit", run_id=journal.lease.run_id)
                self.committing = True
            faults.point("transact.after_commit", run_id=journal.lease.run_id)
        finally:
            self.over.set()

    def _note_commit(self) -> None:
        self.committed = True

    async def finish(self) -> None:
        try:
            await threads.transactions.run(self.run)
        except asyncio.CancelledError:
            if not self.decision.acquire(blocking=False):
                while not self.over.is_set():
                    with suppress(asyncio.CancelledError):
                        await asyncio.sleep(0.005)
            raise
        finally:
            self._update_journal()

    def _update_journal(self) -> None:
        journal = self.journal
        if self.committed and journal.in_database:
            journal.mark_saved(self.flushed)
            for entry in self.entries:
                journal.history.note(entry)
            journal.saved += self.entries
        elif self.committed:
            for entry in self.entries:
                journal.add(entry)


async def transact(scope: Scope, work: Callable[[], Any], record: Recorder | None = None) -> Any:
    """Run `work` in one transaction that ends by writing the journal and checking the fence."""
    execution, journal = scope.execution, scope.execution.journal
    if not (journal.in_database and journal.saved):
        await execution.save(scope)
    transaction = _Transaction(journal, work, record)
    why: Exception
    try:
        async with journal.turn:
            if journal.broken:
                raise Halted
            await transaction.finish()
        return transaction.value
    except (RunLost, Halted) as error:
        why = error
    except Exception as error:
        if transaction.committed:
            why = Interrupted(summary(error))
        elif is_database_outage(error) and (journal.lease.on_worker or transaction.committing):
            journal.broken = transaction.committing
            why = Interrupted(summary(error))
        else:
            raise
    await execution.stop_here(scope, why)
