"""The asyncio tasks that a run has spawned, and what each is waiting for.

asyncio has no public way to ask who awaits a task, so its private attributes are read here and
nowhere else.
"""

import asyncio
import logging
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from orchestration.replay.scopes import Task, current_scope, current_task

logger = logging.getLogger("orchestration")

_JOINS = {"TaskGroup.__aexit__", "TaskGroup._aexit", "_wait", "wait_for", "_cancel_and_wait"}
_DRAIN_ROUNDS = 100


class Doing(Enum):
    RUNNABLE = auto()
    BUSY = auto()  # in a sleep or in I/O
    BLOCKED = auto()  # on a lock, a queue or an event, which another branch may hold
    WAITING = auto()  # for other tasks, or for the engine


class Pause(asyncio.Future[None]):
    """What a branch awaits while the engine holds it."""


@dataclass(slots=True)
class Branch:
    parent: Task | None
    child_failed: bool = False


class Branches:
    def __init__(self, stir: Any) -> None:
        self.live: dict[Task, Branch] = {}
        self.root: Task | None = None
        # Exceptions that no code in their own branch caught.
        self.escaped: list[BaseException] = []
        self._stir = stir

    def adopt(self, task: Task, parent: Task | None) -> None:
        self.live[task] = Branch(parent)
        task.add_done_callback(self._ended)

    def _ended(self, task: Any) -> None:
        branch = self.live.pop(task)
        # Reading `_exception` leaves asyncio's warning about unretrieved exceptions in place.
        if not task.cancelled() and task._exception is not None:
            self.escaped.append(task._exception)
            if branch.parent in self.live:
                self.live[branch.parent].child_failed = True
        self._stir()

    def _line(self, task: Task | None) -> list[Task]:
        line = []
        while task in self.live:
            line.append(task)
            task = self.live[task].parent
        return line

    def is_joined(self, task: Task | None) -> bool:
        """Whether the workflow awaits this task, as opposed to having left it detached."""
        return all(
            link is self.root or any(map(_joins, _callbacks(link))) for link in self._line(task)
        )

    def doing(self, task: Any) -> Doing:
        waiter = task._fut_waiter
        if waiter is None or waiter.done():
            return Doing.RUNNABLE
        if isinstance(waiter, Pause) or waiter in self.live or hasattr(waiter, "_children"):
            return Doing.WAITING
        *callers, innermost = [None, *_frames(task)]
        module = innermost.f_globals.get("__name__") if innermost else ""
        if innermost and module.startswith("asyncio.") and innermost.f_code.co_qualname in _JOINS:
            return Doing.WAITING
        # anyio, and so httpx, waits for its sockets on asyncio's events.
        by_anyio = any(f and f.f_globals.get("__name__", "").startswith("anyio") for f in callers)
        blocked = module in ("asyncio.locks", "asyncio.queues") and not by_anyio
        return Doing.BLOCKED if blocked else Doing.BUSY

    def forget_failed_children(self) -> None:
        if (task := current_task()) in self.live:
            self.live[task].child_failed = False

    def sibling_failures(self) -> list[BaseException]:
        """What has failed in the TaskGroups that the current task lies in."""
        groups = _groups(self._line(current_task()))
        return [error for group in groups for error in group._errors or ()]

    def cancelled_for_a_sibling(self) -> bool:
        """Whether the current task's cancellation comes from a TaskGroup in which one failed."""
        line = self._line(current_task())
        groups = _groups(line)
        return (bool(line) and self.live[line[0]].child_failed) or any(
            group._aborting and (group._errors or not group._parent_task.cancelling())
            for group in groups
        )

    async def drain(self) -> None:
        """Cancel what is left, and wait until it is gone."""
        for _ in range(_DRAIN_ROUNDS):
            if not (tasks := [task for task in self.live if not task.done()]):
                return
            for task in tasks:
                task.cancel()
            await asyncio.sleep(0)
            if not all(task.done() for task in tasks):
                await asyncio.wait(tasks, timeout=0.5)
        logger.error("These tasks ignore cancellation and outlive their run: %s", list(self.live))


def has_callbacks_ready(execution: Any) -> bool:
    """Whether the loop has more to do for this run at once. A loop that will not say may have."""
    if (ready := getattr(execution.loop, "_ready", None)) is None:
        return True
    scopes = (handle._context.get(current_scope) for handle in list(ready))
    return any(scope and scope.execution.journal is execution.journal for scope in scopes)


def _groups(line: list[Task]) -> list[Any]:
    owners = (getattr(callback, "__self__", None) for t in line for callback in _callbacks(t))
    return [owner for owner in owners if isinstance(owner, asyncio.TaskGroup)]


def _callbacks(task: Any) -> list[Any]:
    return [callback for callback, _ in task._callbacks or ()]


def _joins(callback: Any) -> bool:
    if isinstance(getattr(callback, "__self__", None), asyncio.Task):
        return True
    function = getattr(callback, "func", callback)
    return (getattr(function, "__module__", None) or "").startswith("asyncio")


def _frames(task: Task) -> list[Any]:
    frames = []
    awaited: Any = task.get_coro()
    while frame := getattr(awaited, "cr_frame", None):
        frames.append(frame)
        awaited = getattr(awaited, "cr_await", None)
    return frames


class TaskTracker:
    """A task factory that tells each run of the tasks it spawns, while any run is on the loop."""

    def __init__(self, previous: Any) -> None:
        self.previous = previous
        self.users = 0

    def __call__(self, loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> Task:
        scope = current_scope.get()
        if scope is None and self.previous:
            return self.previous(loop, coroutine, **options)
        # Never eager: a branch needs its lane before its first line runs.
        options.pop("eager_start", None)
        task = asyncio.Task(coroutine, loop=loop, **options)
        if scope is not None and not scope.execution.closed:
            name = getattr(coroutine, "__name__", "")
            lane = f"{scope.lane()}/{name}"
            scope.lanes[task] = f"{lane}.{scope.count(lane)}"
            task.add_done_callback(scope.lanes.pop)
            scope.execution.branches.adopt(task, current_task())
        return task

    @classmethod
    def attach(cls, loop: asyncio.AbstractEventLoop) -> "TaskTracker":
        tracker: Any = loop.get_task_factory()
        if not isinstance(tracker, cls):
            tracker = cls(tracker)
            loop.set_task_factory(tracker)
        tracker.users += 1
        return tracker

    def detach(self, loop: asyncio.AbstractEventLoop) -> None:
        self.users -= 1
        if not self.users and loop.get_task_factory() is self:
            loop.set_task_factory(self.previous)
