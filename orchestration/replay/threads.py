"""The threads on which plain `def` code runs, so that it never blocks the event loop."""

import asyncio
import contextvars
import os
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

_IDLE_SECONDS = 5


@dataclass(slots=True)
class _Job:
    function: Callable[[], Any]
    future: asyncio.Future[Any]
    running: bool = False
    abandoned: bool = False


class ThreadPool:
    """Unlike the standard pool, it replaces a thread whose job hangs and is given up.

    Threads end when idle, and the most recently used is reused first.
    """

    def __init__(self, name: str, size: int, *, keeps_connections: bool) -> None:
        self.name = name
        self.size = size
        self._keeps_connections = keeps_connections
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._backlog: deque[_Job] = deque()
        self._idle: list[SimpleQueue[_Job]] = []
        self._threads = 0

    async def run(self, function: Callable[..., Any], *args: Any) -> Any:
        context = contextvars.copy_context()
        job = _Job(lambda: context.run(function, *args), asyncio.get_running_loop().create_future())
        with self._lock:
            self._backlog.append(job)
            self._dispatch()
        try:
            return await job.future
        except asyncio.CancelledError:
            with self._lock:
                if job.running:
                    job.abandoned = True
                    self._threads -= 1
                    self._dispatch()
            raise

    def _take(self) -> _Job | None:
        while self._backlog:
            if not (job := self._backlog.popleft()).future.cancelled():
                job.running = True
                return job
        return None

    def _dispatch(self) -> None:
        if (self._idle or self._threads < self.size) and (job := self._take()):
            if self._idle:
                self._idle.pop().put(job)
            else:
                self._threads += 1
                threading.Thread(target=self._work, args=[job], name=self.name, daemon=True).start()

    def _work(self, job: _Job | None) -> None:
        mailbox: SimpleQueue[_Job] = SimpleQueue()
        while job is not None:
            result, error = None, None
            try:
                result = job.function()
            except BaseException as raised:
                error = raised
            if error or not self._keeps_connections:
                _return_connections(only_broken=self._keeps_connections)
            with self._lock:
                job.running = False
                if job.abandoned:
                    break
                if (following := self._take()) is None:
                    self._idle.append(mailbox)
            with suppress(RuntimeError):  # The loop has closed.
                job.future.get_loop().call_soon_threadsafe(_settle, job.future, result, error)
            job = following or self._await_job(mailbox)
        _return_connections(only_broken=False)

    def _await_job(self, mailbox: SimpleQueue[_Job]) -> _Job | None:
        with suppress(Empty):
            return mailbox.get(timeout=_IDLE_SECONDS)
        with self._lock:
            if mailbox not in self._idle:
                return mailbox.get()
            self._idle.remove(mailbox)
            self._threads -= 1
        return None


def _settle(future: asyncio.Future[Any], result: Any, error: BaseException | None) -> None:
    if future.done():
        return
    if error is None:
        future.set_result(result)
    elif isinstance(error, StopIteration | SystemExit | KeyboardInterrupt):
        # A future refuses the first; the others would stop the loop that all runs share.
        future.set_exception(RuntimeError(f"The function raised {error!r}."))
    else:
        future.set_exception(error)


def _return_connections(*, only_broken: bool) -> None:
    if (database := sys.modules.get("django.db")) and database.connections._settings is not None:
        for connection in database.connections.all(initialized_only=True):
            with suppress(database.Error):
                if not only_broken or (connection.errors_occurred and not connection.is_usable()):
                    connection.close()
                connection.errors_occurred = False


# Two pools, so that slow steps cannot hold up the short transactions of other runs.
transactions = ThreadPool("orchestration-orm", 8, keeps_connections=True)
steps = ThreadPool("orchestration-step", 256, keeps_connections=False)
