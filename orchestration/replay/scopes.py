"""Where in a run some code is: in its body, in a step, or in a nested workflow."""

import asyncio
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from orchestration.context import RunContext
    from orchestration.replay.execution import Execution

Task = asyncio.Task[Any]


class Scope:
    """Counts calls, so that each has the same name on every replay.

    Counting per scope means that skipping a finished step does not shift what comes after it.
    """

    __slots__ = (
        "context",
        "counts",
        "execution",
        "key",
        "lanes",
        "parent",
        "paused",
        "step",
        "task",
        "timed_out",
        "timeout",
        "timer",
        "touched",
    )

    def __init__(
        self,
        execution: "Execution",
        context: "RunContext",
        key: str = "",
        parent: "Scope | None" = None,
    ) -> None:
        self.execution = execution
        self.context = context
        self.key = key
        self.parent = parent
        # The innermost step that this scope is, or lies in.
        self.step: Scope | None = parent.step if parent else None
        self.counts: dict[Any, Any] = {}
        self.lanes: dict[Task | None, str] = {}
        # How many of the run's waits lie inside this scope.
        self.paused = 0
        # State keys that this step set (True) or read and may have changed in place (False).
        self.touched: dict[str, bool] = {}
        self.task: Task | None = None
        self.timeout = 0.0
        self.timer: asyncio.TimerHandle | None = None
        self.timed_out = False

    @property
    def is_body(self) -> bool:
        """Whether this is a workflow's own code, with no step around it to record its work."""
        return self.step is None and (not self.parent or self.parent.context is not self.context)

    def count(self, what: Any) -> int:
        seen = self.counts.get(what, 0)
        self.counts[what] = seen + 1
        return seen

    def lane(self) -> str:
        """Names the current branch by how it was spawned, whatever order branches run in."""
        return self.lanes.get(current_task(), "") if self.lanes else ""

    def place(self, what: str) -> str:
        """Names this call as the nth of its kind in its branch."""
        spot = f"{self.lane()}/{what}"
        return f"{self.key}{spot}.{self.count(spot)}"


def current_task() -> Task | None:
    """None on the thread of a plain `def` step."""
    try:
        return asyncio.current_task()
    except RuntimeError:
        return None


current_scope: ContextVar[Scope | None] = ContextVar("orchestration_scope", default=None)
