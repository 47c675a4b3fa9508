"""The thread that writes journals. Writes that arrive together share one statement and commit."""

import asyncio
import os
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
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

NOTE_FAILED_WRITES = Statement("""
    INSERT INTO orchestration_failedwrite (at, run_id, workflow, error)
    SELECT to_timestamp((f->0)::float8), (f->>1)::uuid, f->>2, f->>3
    FROM jsonb_array_elements($1::jsonb) f
""")


class RowBusy(Exception):
    """Another transaction holds the run's row, so the write was left out of its batch."""


@dataclass(slots=True)
class Write:
    run_id: UUID
    row: dict[str, Any]
    entries: list[list[Any]]
    # Its result is whether the run should halt, and whether the write made a run due.
    future: asyncio.Future[tuple[bool, bool]]


def append(line: Line, batch: list[Write]) -> list[Any]:
    """Write the batch, and give each write's result or the exception that refuses it."""
    new = [write.row for write in batch if "workflow" in write.row]
    moves = any("status" in write.row for write in batch)
    document = {
        "writes": [write.row for write in batch],
        "new": new,
        "entries": [entry for write in batch for entry in write.entries],
    }
    faults.point("journal.before_commit")
    accepted, halted, more_due = map(set, line(sql.APPEND[bool(new), moves], document))
    faults.point("journal.after_commit")
    if len(accepted) == len(batch) and not halted and not more_due:
        return [(False, False)] * len(batch)
    names = [str(write.run_id) for write in batch]
    refused = [name for name in names if name not in accepted]
    fences = line(sql.FENCES, refused) if refused else {}
    return [
        (name in halted, name in more_due)
        if name in accepted
        else RowBusy(f"another transaction holds the row of run {name}")
        if fences.get(name) == write.row["fence"]
        else lost(write.run_id)
        for name, write in zip(names, batch, strict=True)
    ]


def lost(run_id: UUID) -> RunLost:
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

    def submit(self, write: Write) -> None:
        """Holds the write until the loop's turn is over, so that others of that turn join it."""
        loop = write.future.get_loop()
        if (writes := self._gathering.get(loop)) is None:
            writes = self._gathering[loop] = []
            loop.call_soon(lambda: self._send(self._gathering.pop(loop)))
        writes.append(write)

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
        line = Line()
        while (writes := self._take()) is not None:
            for batch in _batches(writes):
                _deliver(batch, self._write(line, batch))
            if failures := list(self._failures):
                with suppress(Exception):
                    line(NOTE_FAILED_WRITES, failures)
                    for _ in failures:
                        self._failures.popleft()
        line.close()

    def _take(self) -> list[Write] | None:
        try:
            writes = self._queue.get(timeout=_IDLE_SECONDS)
        except Empty:
            with self._lock:
                self._alive = not self._queue.empty()
                return [] if self._alive else None
        while not self._queue.empty():
            writes += self._queue.get()
        return writes

    def _write(self, line: Line, batch: list[Write]) -> list[Any]:
        try:
            return append(line, batch)
        except Exception as error:
            if len(batch) == 1 or isinstance(error, psycopg.OperationalError):
                return [error] * len(batch)
        # One run's bad write must not fail the others'.
        return [self._write(line, [write])[0] for write in batch]


def _batches(writes: list[Write]) -> list[list[Write]]:
    batches: list[list[Write]] = []
    size = _LARGEST_BATCH_BYTES
    for write in writes:
        # A write that was given up is repeated by its run's next one.
        if write.future.cancelled():
            continue
        if size >= _LARGEST_BATCH_BYTES or len(batches[-1]) >= _LARGEST_BATCH:
            batches.append([])
            size = 0
        batches[-1].append(write)
        for entry in write.entries:
            size += len(entry[4] or "")
    return batches


def _deliver(batch: list[Write], results: list[Any]) -> None:
    by_loop = defaultdict(list)
    for write, result in zip(batch, results, strict=True):
        by_loop[write.future.get_loop()].append((write.future, result))
    for loop, settled in by_loop.items():
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(_settle, settled)


def _settle(settled: list[tuple[asyncio.Future[Any], Any]]) -> None:
    for future, result in settled:
        if not future.done():
            (future.set_exception if isinstance(result, Exception) else future.set_result)(result)


writer = Writer()
