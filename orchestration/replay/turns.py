"""Letting parallel branches go on in the order in which they first did.

Replayed results are at hand at once, so without this every branch would race to its end, and a
failure or a winner would come too late to cancel what it cancelled when the run was live.
"""

import asyncio
import contextvars
import heapq
import math
from bisect import bisect
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING

from orchestration.replay.branches import has_callbacks_ready
from orchestration.replay.entries import Entry
from orchestration.replay.waits import GRACE_SECONDS

if TYPE_CHECKING:
    from orchestration.replay.execution import Execution

# A branch that never comes to rest holds up each turn for this many rounds of the event loop.
_MOST_ROUNDS = 50


class Turns:
    def __init__(self, execution: "Execution") -> None:
        self.execution = execution
        self._cancelling = 0
        self._waiting: list[tuple[float, int, float, asyncio.Future[None]]] = []
        self._arrivals = count()
        self._next: asyncio.Handle | None = None
        self._rounds = 0
        history = execution.journal.history
        self._expected = deque(history.parallel_results() if history.recorded else ())

    @property
    def busy(self) -> bool:
        """Whether a branch is about to go on, so that the run must not pause yet."""
        return bool(self._cancelling or self._waiting)

    @contextmanager
    def cancellation_due(self) -> Iterator[None]:
        self._cancelling += 1
        try:
            yield
        finally:
            self._cancelling -= 1
            self.execution.stir()

    async def replayed(self, entry: Entry) -> None:
        """Waits no longer than the call took, lest a timeout that it once met should now strike."""
        await self._take(entry.order, min(entry.get("took", 0), GRACE_SECONDS))

    async def after(self, moment: float) -> None:
        """For a timer that has already rung."""
        journal = self.execution.journal
        if len(self.execution.branches.live) > 1:
            await self._take(bisect(journal.saved, moment, key=lambda entry: entry.at) - 0.5, 0)

    async def fresh(self) -> None:
        """New work comes after all that is being replayed."""
        if self._expected or self._waiting:
            await self._take(math.inf, 0)

    async def _take(self, order: float, patience: float) -> None:
        execution = self.execution
        if len(execution.branches.live) < 2 or execution.closed:
            return self._pass(order)
        turn = execution.loop.create_future()
        until = execution.loop.time() + patience
        heapq.heappush(self._waiting, (order, next(self._arrivals), until, turn))
        self._look(0)
        await turn

    def _pass(self, order: float) -> None:
        while self._expected and self._expected[0] <= order < math.inf:
            self._expected.popleft()

    def _look(self, delay: float) -> None:
        """In an empty context, so that looking does not count as something that the run does."""
        self.stop()
        loop, context = self.execution.loop, contextvars.Context()
        if delay:
            self._next = loop.call_later(delay, self._release, context=context)
        else:
            self._next = loop.call_soon(self._release, context=context)

    def stop(self) -> None:
        if self._next:
            self._next.cancel()
            self._next = None

    def _release(self) -> None:
        execution, waiting = self.execution, self._waiting
        while waiting and waiting[0][-1].done():
            heapq.heappop(waiting)
        if not waiting:
            return execution.stir()
        self._rounds += 1
        if self._rounds < _MOST_ROUNDS and has_callbacks_ready(execution):
            return self._look(0)
        order, _, until, turn = waiting[0]
        patience = until - execution.loop.time()
        if patience > 0 and self._expected and self._expected[0] < order:
            return self._look(patience)
        self._pass(order)
        self._rounds = 0
        turn.set_result(None)
        # Released together, since new work has no order to keep.
        if order == math.inf:
            for *_, other in sorted(waiting):
                if not other.done():
                    other.set_result(None)
        self._look(0)
