"""Branches that wait for something outside the run, and when the run as a whole should pause."""

import asyncio
from dataclasses import dataclass
from time import monotonic, time
from typing import TYPE_CHECKING, Any

from orchestration.replay.branches import Doing, Pause
from orchestration.replay.scopes import Scope, current_task

if TYPE_CHECKING:
    from orchestration.replay.execution import Execution

# How long a pause waits for plain code, which runs again on resume anyway. Steps get all they need.
GRACE_SECONDS = 5.0
# A timer this close is cheaper to sit out than to park for.
SHORT_TIMER_SECONDS = 1.0
_LOOK_AGAIN_SECONDS = 0.01
_QUICK_LOOKS = 20

QUESTION, TIMER = "run.awaiting_answer", "run.sleeping"


@dataclass(slots=True, eq=False)
class Wait:
    """With no reason, the branch is merely held because the run is stopping."""

    reason: str = ""
    until: float | None = None
    owner: str = ""
    asking: Any = None


class Waits:
    def __init__(self, execution: "Execution") -> None:
        self.execution = execution
        self.open: dict[Wait, Scope] = {}
        self._leaving_since: float | None = None
        self._idle_since: float | None = None
        self._looks = 0

    async def hold(self, scope: Scope, wait: Wait) -> None:
        """Returns only for a timer or a question whose time comes while the run is still going."""
        execution = self.execution
        if execution.closed:
            raise asyncio.CancelledError
        pause = Pause(loop=execution.loop)
        timer = None
        if wait.until is not None and wait.reason in (TIMER, QUESTION):
            timer = execution.loop.call_later(wait.until - time(), self._ring, pause)
        self.open[wait] = scope
        self._count(scope, 1)
        execution.stir()
        try:
            await pause
        finally:
            del self.open[wait]
            self._count(scope, -1)
            self._leaving_since = self._idle_since = None
            if timer:
                timer.cancel()

    def _ring(self, pause: Pause) -> None:
        if not pause.done() and not self.execution.closed:
            pause.set_result(None)

    @staticmethod
    def _count(scope: Scope | None, change: int) -> None:
        while scope is not None:
            scope.paused += change
            scope = scope.parent

    def shuts_out_current_task(self) -> bool:
        """A detached task must not put off a pause for ever by starting step after step."""
        return self._out_of_patience() and not self.execution.branches.is_joined(current_task())

    def _out_of_patience(self) -> bool:
        return self._leaving_since is not None and monotonic() - self._leaving_since > GRACE_SECONDS

    def look(self) -> float | None:
        """None if the run should pause now, else how long to let it go on before asking again."""
        execution = self.execution
        timers = [wait.until or 0 for wait in self.open if wait.reason == TIMER]
        soon = bool(timers) and min(timers) - time() < SHORT_TIMER_SECONDS
        if len(timers) == len(self.open) and (soon or not execution.journal.lease.on_worker):
            return GRACE_SECONDS
        if self._leaving_since is None:
            self._leaving_since = monotonic()
        if execution.is_working() or execution.turns.busy:
            self._idle_since, self._looks = None, 0
            return SHORT_TIMER_SECONDS
        if soon and not self._out_of_patience():
            return _LOOK_AGAIN_SECONDS
        return self._look_at_plain_code()

    def _look_at_plain_code(self) -> float | None:
        branches = self.execution.branches
        if self._idle_since is None:
            self._idle_since = monotonic()
        elif monotonic() - self._idle_since > GRACE_SECONDS:
            return None
        doing = {task: branches.doing(task) for task in branches.live}
        self._looks += 1
        if self._looks < _QUICK_LOOKS and Doing.RUNNABLE in doing.values():
            return 0
        for task, activity in doing.items():
            if activity in (Doing.BUSY, Doing.RUNNABLE) and branches.is_joined(task):
                return _LOOK_AGAIN_SECONDS
        return None
