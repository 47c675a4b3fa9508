"""One pass through a workflow function, from the top until it returns, fails or has to wait."""

import asyncio
import contextvars
import logging
import weakref
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from orchestration import registry
from orchestration.context import Listener, RunContext
from orchestration.errors import BudgetExceeded, CheckpointError, RunLost, Stranded
from orchestration.policies import Durability
from orchestration.replay import entries as kinds
from orchestration.replay.branches import Branches, Doing, TaskTracker
from orchestration.replay.entries import Entry
from orchestration.replay.journal import Journal
from orchestration.replay.outcomes import Halted, Outcome, conclude
from orchestration.replay.questions import Questions
from orchestration.replay.scopes import Scope, current_scope
from orchestration.replay.state import State
from orchestration.replay.turns import Turns
from orchestration.replay.waits import GRACE_SECONDS, Wait, Waits
from orchestration.values.codec import decode

if TYPE_CHECKING:
    from orchestration.agents import SessionContext
    from orchestration.definitions import FunctionalWorkflowDefinition

logger = logging.getLogger("orchestration")
Result = TypeVar("Result")

# Most steps end sooner than this, and never pay for a timer or a `began` entry.
SLOW_STEP_SECONDS = 0.1


class Execution:
    def __init__(
        self,
        definition: "FunctionalWorkflowDefinition",
        journal: Journal,
        *,
        listener: Listener | None = None,
        streaming: bool = False,
        durability: Durability | None = None,
        session_context: "SessionContext | None" = None,
    ) -> None:
        self.definition = definition
        self.journal = journal
        self.streaming = streaming
        self.durability = durability or definition.durability
        self.loop = asyncio.get_running_loop()
        self.listener = listener
        self.session_context = session_context
        # With no cycle, a pass is freed as it ends. Collecting them took a quarter of the time.
        weak = weakref.proxy(self)
        self.branches = Branches(lambda: weak.stir())
        self.waits = Waits(weak)
        self.turns = Turns(weak)
        self.state = State(journal)
        self.questions = Questions(weak)
        # Steps in progress, and other work that has to settle before the run pauses or ends.
        self.active: set[Scope] = set()
        # The keys under which each exception was journalled, by its id; it is kept alive here.
        self.failures: dict[int, tuple[BaseException, list[str]]] = {}
        # Likewise, the marks of the calls that each exception cancelled.
        self.cancellers: dict[int, tuple[BaseException, list[str]]] = {}
        # Steps that failed when the run was already ending, so that nothing could handle it.
        self.unseen_failures: list[str] = []
        self.began_at = monotonic()
        self.has_gone_live = not journal.history.recorded
        self.stopped: Exception | None = None
        # While closing, no step begins. Once closed, nothing more is journalled.
        self.closing = self.closed = False
        self._urgent = False
        self._stirred: asyncio.Future[None] | None = None
        self._watch: asyncio.TimerHandle | None = None
        self._blocked_since: float | None = None

    async def run(self, *live_message: Any) -> Outcome:
        """Journals how the pass ended; the caller saves that together with the outcome's move."""
        context = RunContext(self, self.definition.name, self.listener, self.session_context)
        variables = contextvars.copy_context()
        variables.run(current_scope.set, Scope(self, context))
        root = asyncio.Task(self._body(context, live_message), loop=self.loop, context=variables)
        self.branches.root = root
        self.branches.adopt(root, None)
        tracker = TaskTracker.attach(self.loop)
        deadline = self._limit_time()
        try:
            await self._supervise(root)
            self.closed = True
            return conclude(self, root)
        finally:
            self.closing = self.closed = True
            self.turns.stop()
            for timer in (deadline, self._watch):
                if timer:
                    timer.cancel()
            try:
                await self.branches.drain()
            finally:
                tracker.detach(self.loop)
                self.branches.root = self._watch = None
                if root.done() and not root.cancelled():
                    root.exception()

    async def _body(self, context: RunContext, live_message: tuple[Any, ...]) -> Any:
        definition = self.definition
        try:
            if live_message:
                return await definition.call(context, live_message[0])
            stored = self.journal.history.input.value
            message = decode(stored, "The run's message", definition.message_adapter)
            return await definition.call(context, message)
        except (SystemExit, KeyboardInterrupt) as error:
            if not self.journal.lease.on_worker:
                raise
            raise RuntimeError(f"The workflow raised {error!r}.") from error
        finally:
            self.closing = True
            self.stir()

    async def _supervise(self, root: asyncio.Task[Any]) -> None:
        while not self._urgent:
            delay: float | None = None
            if root.done() or self.stopped:
                self.closing = True
                if not self.is_working():
                    return
                delay = 1
            elif self.waits.open and (delay := self.waits.look()) is None:
                return
            if delay == 0:
                await asyncio.sleep(0)
                continue
            self._stirred = self.loop.create_future()
            timer = self.loop.call_later(delay, self.stir) if delay else None
            await self._stirred
            if timer:
                timer.cancel()

    def stir(self) -> None:
        if self._stirred and not self._stirred.done():
            self._stirred.set_result(None)

    def is_working(self) -> bool:
        working = [scope for scope in self.active if not scope.paused]
        # A step that waits for a lock which a paused step holds would never settle.
        deadlocked = 0 < len(working) < len(self.active) and all(
            scope.task and self.branches.doing(scope.task) is Doing.BLOCKED for scope in working
        )
        if not deadlocked:
            self._blocked_since = None
            return bool(working)
        self._blocked_since = self._blocked_since or monotonic()
        return monotonic() - self._blocked_since < GRACE_SECONDS

    def stop(self, why: Exception, *, urgent: bool = False) -> None:
        """End the pass in a way that the workflow cannot catch. Steps settle unless urgent."""
        if self.stopped is None or isinstance(why, RunLost) or isinstance(self.stopped, Halted):
            self.stopped = why
        self.closing = True
        self._urgent = self._urgent or urgent or isinstance(why, RunLost)
        self.stir()

    async def stop_here(self, scope: Scope, why: Exception) -> NoReturn:
        self.stop(why)
        await self.hang(scope)

    async def hang(self, scope: Scope, wait: Wait | None = None) -> NoReturn:
        """Hold this branch until the pass is over."""
        await self.waits.hold(scope, wait or Wait())
        raise AssertionError("Only timers and questions are released.")

    def bars(self, scope: Scope) -> bool:
        """Whether new work has to wait for the next pass. Work in progress may finish."""
        if self.journal.lease.halt and not self.stopped:
            self.stop(Halted())
        if not self.closing and not (self.waits.open and self.waits.shuts_out_current_task()):
            return False
        inside: Scope | None = scope
        while inside is not None and inside not in self.active:
            inside = inside.parent
        return self.closed or inside is None

    def removed_steps(self) -> Stranded | None:
        """Asked when replay is over, by when the workflow has imported all that it will."""
        if self.has_gone_live:
            return None
        self.has_gone_live = True
        if not (missing := self.journal.history.step_names() - registry.STEPS.keys()):
            return None
        return Stranded(
            f"The run recorded steps that no longer exist: {', '.join(sorted(missing))}. Put them "
            "back, or declare a new version of the workflow with a migration."
        )

    def watch(self) -> None:
        if self._watch is None:
            self._watch = self.loop.call_later(SLOW_STEP_SECONDS, self._notice_slow_steps)

    def end(self, scope: Scope) -> None:
        self.active.discard(scope)
        if self.closing or self.waits.open:
            self.stir()

    def _notice_slow_steps(self) -> None:
        self._watch = None
        journal = self.journal
        for scope in self.active:
            if scope.task and scope.timeout and scope.timer is None:
                self.limit(scope)
            unrecorded = scope.key not in journal.history.began and scope.task is not None
            if unrecorded and journal.in_database:
                journal.add(Entry(kinds.BEGAN, scope.key))
                if self.durability != "exit":
                    self.save_soon()

    def limit(self, scope: Scope) -> None:
        scope.timer = self.loop.call_later(scope.timeout, self._time_out, scope)

    def _time_out(self, scope: Scope) -> None:
        if scope.paused:
            self.limit(scope)
        elif scope.task:
            scope.timed_out = True
            scope.task.cancel()

    def _limit_time(self) -> asyncio.TimerHandle | None:
        budget = self.definition.budget
        if budget is None or budget.time is None:
            return None
        error = self.over_budget(f"{budget.time:g} seconds")
        left = budget.time - self.seconds_spent()
        return self.loop.call_later(left, lambda: self.stop(error, urgent=True))

    def seconds_spent(self) -> float:
        return self.journal.history.seconds + monotonic() - self.began_at

    def over_budget(self, limit: str) -> BudgetExceeded:
        return BudgetExceeded(
            f"Workflow {self.definition.name!r} reached its budget of {limit}. Its results so "
            "far are kept, and resuming it grants the same budget again."
        )

    async def save(self, scope: Scope) -> None:
        """An automatic checkpoint: a failure stops the run, unless it chose best effort."""
        self.journal.owed = False
        try:
            await self.journal.save()
        except (CheckpointError, RunLost) as error:
            if self._write_failed(error):
                await self.hang(scope)

    def save_soon(self) -> None:
        self.journal.save_soon(self._write_failed)

    def _write_failed(self, error: Exception) -> bool:
        if self.definition.best_effort and isinstance(error, CheckpointError):
            logger.warning("%s The run goes on, as it chose best effort.", error)
            return False
        self.stop(error)
        return True

    async def settled(self, work: Callable[[], Awaitable[Result]], scope: Scope) -> Result:
        """Await work in a task of its own, so that a failing TaskGroup lets it finish."""
        self.branches.forget_failed_children()
        task = asyncio.Task(_caught(work), loop=self.loop)
        self.branches.adopt(task, asyncio.current_task())
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            if self.closed or not self.branches.cancelled_for_a_sibling():
                task.cancel()
            await self._outlast(task, scope)
            raise
        result, error = task.result()
        if error:
            raise error
        return result

    async def _outlast(self, task: asyncio.Task[Any], scope: Scope) -> None:
        """Wait for the task, but cancel it if it comes to wait on something outside the run."""
        with self.turns.cancellation_due():
            while not task.done():
                if scope.paused:
                    task.cancel()
                await asyncio.wait([task], timeout=SLOW_STEP_SECONDS)


async def _caught(work: Callable[[], Awaitable[Any]]) -> tuple[Any, Exception | None]:
    try:
        return await work(), None
    except Exception as error:
        return None, error
