"""The thread that writes journals. Writes that arrive together share one statement and commit.

Runs that share a commit wake together and come back together, so the event loop and the database
would each sit idle while the other works. The writer therefore halves a large batch, and tells one
half of its commit while the database is at work on the other.
"""

import asyncio
import math
import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any
from uuid import UUID

import psycopg

from orchestration import faults
from orchestration.errors import RunLost
from orchestration.storage import sql
from orchestration.storage.statements import Line, Statement

_IDLE_SECONDS = 30
_LARGEST_BATCH = 256
_LARGEST_BATCH_BYTES = 16_000_000
# Halving costs one more commit, which pays only with many writes and a database that is quick.
_FEWEST_TO_HALVE = 24
_QUICK_COMMIT_SECONDS = 0.002

NOTE_FAILED_WRITES = Statement("""
    INSERT INTO orchestration_failedwrite (at, run_id, workflow, error)
    SELECT to_timestamp((f->0)::float8), (f->>1)::uuid, f->>2, f->>3
    FROM jsonb_array_elements($1::jsonb) f
""")

Reply = tuple[asyncio.Future[Any], Any]


class RowBusy(Exception):
    """Another transaction holds the run's row, so the write was left out of its batch."""


@dataclass(slots=True)
class Write:
    row: dict[str, Any]
    entries: list[list[Any]]
    future: asyncio.Future[tuple[bool, bool]]


def append(line: Line, batch: list[Write], meanwhile: Callable[[], None] | None) -> list[Any]:
    """Write the batch, and give each write's result or the exception that refuses it."""
    new = [write.row for write in batch if "workflow" in write.row]
    moves = any("status" in write.row for write in batch)
    document = {
        "writes": [write.row for write in batch],
        "new": new,
        "entries": [entry for write in batch for entry in write.entries],
    }
    faults.point("journal.before_commit")
    accepted, halted, more_due = map(set, line(sql.APPEND[bool(new), moves], document, meanwhile))
    faults.point("journal.after_commit")
    if len(accepted) == len(batch) and not halted and not more_due:
        return [(False, False)] * len(batch)
    names = [write.row["id"] for write in batch]
    refused = [name for name in names if name not in accepted]
    fences = line(sql.FENCES, refused) if refused else {}
    return [
        (name in halted, name in more_due)
        if name in accepted
        else RowBusy(f"another transaction holds the row of run {name}")
        if fences.get(name) == write.row["fence"]
        else lost(name)
        for name, write in zip(names, batch, strict=True)
    ]


def lost(run_id: UUID | str) -> RunLost:
    return RunLost(
        f"Run {run_id} was cancelled, or has been answered or resumed elsewhere. Restore its "
        "latest checkpoint, or use get_run(run_id)."
    )


class Writer:
    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._queue: SimpleQueue[list[Write]] = SimpleQueue()
        self._gathering: dict[asyncio.AbstractEventLoop, list[Write]] = {}
        self._alive = False
        self._failures: deque[list[Any]] = deque(maxlen=1000)

    def submit(
        self, row: dict[str, Any], entries: list[list[Any]]
    ) -> asyncio.Future[tuple[bool, bool]]:
        """Holds the write until the loop's turn is over, so that others of that turn join it.

        The result is whether the run should halt, and whether the write made a run due.
        """
        loop = asyncio.get_running_loop()
        if (writes := self._gathering.get(loop)) is None:
            writes = self._gathering[loop] = []
            loop.call_soon(lambda: self._send(self._gathering.pop(loop)))
        future = loop.create_future()
        writes.append(Write(row, entries, future))
        return future

    def note_failure(self, at: float, run_id: UUID, workflow: str, error: str) -> None:
        self._failures.append([at, run_id, workflow, error])
        self._send([])

    def _send(self, writes: list[Write]) -> None:
        with self._lock:
            self._queue.put(writes)
            if not self._alive:
                self._alive = True
                threading.Thread(
                    target=self._work, name="orchestration-writer", daemon=True
                ).start()

    def _work(self) -> None:
        line, replies, took = Line(), _Replies(), math.inf
        while (writes := self._take()) is not None:
            halve = len(writes) >= _FEWEST_TO_HALVE and took < _QUICK_COMMIT_SECONDS
            most = (len(writes) + 1) // 2 if halve else len(writes)
            while writes:
                for batch in _batches(writes, min(most, _LARGEST_BATCH)):
                    began = monotonic()
                    # A woken loop keeps the interpreter's lock, so the next batch is sent first.
                    results = _write(line, batch, replies.deliver if replies.owed else None)
                    took = monotonic() - began
                    replies.add(batch, results)
                    if not line.is_open:
                        replies.deliver()
                writes, most = [] if self._failures else self._arrived(), _LARGEST_BATCH
            replies.deliver()
            self._store_failures(line)
        line.close()

    def _take(self) -> list[Write] | None:
        try:
            return self._queue.get(timeout=_IDLE_SECONDS) + self._arrived()
        except Empty:
            with self._lock:
                self._alive = not self._queue.empty()
                return [] if self._alive else None

    def _arrived(self) -> list[Write]:
        writes: list[Write] = []
        while not self._queue.empty():
            writes += self._queue.get()
        return writes

    def _store_failures(self, line: Line) -> None:
        if failures := list(self._failures):
            with suppress(Exception):
                line(NOTE_FAILED_WRITES, failures)
                for _ in failures:
                    self._failures.popleft()


def _write(line: Line, batch: list[Write], meanwhile: Callable[[], None] | None) -> list[Any]:
    try:
        return append(line, batch, meanwhile)
    except Exception as error:
        if len(batch) == 1 or isinstance(error, psycopg.OperationalError):
            return [error] * len(batch)
    # One run's bad write must not fail the others'.
    return [_write(line, [write], meanwhile)[0] for write in batch]


def _batches(writes: list[Write], most: int) -> list[list[Write]]:
    batches: list[list[Write]] = []
    size = _LARGEST_BATCH_BYTES
    for write in writes:
        # A write that was given up is repeated by its run's next one.
        if write.future.cancelled():
            continue
        if size >= _LARGEST_BATCH_BYTES or len(batches[-1]) >= most:
            batches.append([])
            size = 0
        batches[-1].append(write)
        for entry in write.entries:
            size += len(entry[4] or "")
    return batches


class _Replies:
    """The results of finished writes that their event loops have not been given yet."""

    def __init__(self) -> None:
        self.owed: dict[asyncio.AbstractEventLoop, list[Reply]] = defaultdict(list)

    def add(self, batch: list[Write], results: list[Any]) -> None:
        for write, result in zip(batch, results, strict=True):
            self.owed[write.future.get_loop()].append((write.future, result))

    def deliver(self) -> None:
        while self.owed:
            loop, replies = self.owed.popitem()
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(_settle, replies)


def _settle(replies: list[Reply]) -> None:
    for future, result in replies:
        if not future.done():
            (future.set_exception if isinstance(result, Exception) else future.set_result)(result)


writer = Writer()
