"""What a running workflow can ask of the engine."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from time import time
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar
from uuid import UUID, uuid5

from orchestration.errors import CheckpointError, RunLost
from orchestration.events import WorkflowEvent
from orchestration.policies import Duration, limit, seconds
from orchestration.replay import entries as kinds
from orchestration.replay import threads
from orchestration.replay.entries import Entry
from orchestration.replay.outcomes import Interrupted, is_database_outage
from orchestration.replay.scopes import Scope, current_scope
from orchestration.replay.transactions import transact
from orchestration.replay.waits import TIMER, Wait
from orchestration.values.exceptions import clean, summary

if TYPE_CHECKING:
    from orchestration.agents import SessionContext
    from orchestration.replay.execution import Execution

Listener = Callable[[WorkflowEvent[Any]], None]
Result = TypeVar("Result")


def get_run_context() -> "RunContext | None":
    """The context of the workflow that this code runs in, or None outside one."""
    scope = current_scope.get()
    return scope.context if scope else None


class RunContext:
    # Lets signatures be read without importing the replay core.
    is_run_context = True

    def __init__(
        self,
        execution: "Execution",
        workflow_name: str,
        listener: Listener | None,
        session_context: "SessionContext | None",
        namespace: str = "",
    ) -> None:
        self._execution = execution
        self._journal = execution.journal
        self._namespace = namespace
        self.workflow_name = workflow_name
        self.listener = listener
        # What an agent's context providers supplied for this call, if the workflow runs as one.
        self.session_context = session_context

    @property
    def _scope(self) -> Scope:
        scope = current_scope.get()
        if scope is None or scope.execution is not self._execution:
            raise RuntimeError("A RunContext works only inside the run that it was given to.")
        return scope

    @property
    def run_id(self) -> UUID:
        return self._journal.lease.run_id

    @property
    def reference(self) -> str:
        return self._journal.lease.reference

    @property
    def fence(self) -> int:
        return self._journal.lease.fence

    @property
    def in_step(self) -> bool:
        return self._scope.step is not None

    @property
    def in_database(self) -> bool:
        """Whether the run has a row in PostgreSQL, and so can be woken."""
        return self._journal.in_database

    @property
    def on_worker(self) -> bool:
        return self._journal.lease.on_worker

    def is_streaming(self) -> bool:
        return self._execution.streaming

    async def request_info(
        self,
        request_data: Any,
        response_type: Any = Any,
        *,
        request_id: str | None = None,
        timeout: Duration | None = None,
    ) -> Any:
        """Pause the run until this is answered. Past `timeout`, raises QuestionExpired."""
        if request_id is not None and not (
            isinstance(request_id, str) and request_id.isprintable()
        ):
            raise ValueError(f"request_id must be printable text, not {request_id!r}.")
        if isinstance(response_type, str):
            raise TypeError(f"response_type must be a type, such as str, not {response_type!r}.")
        ask = self._execution.questions.ask
        return await ask(self._scope, request_data, response_type, request_id, limit(timeout))

    async def add_event(self, event: WorkflowEvent[Any]) -> None:
        if not isinstance(event, WorkflowEvent):
            raise TypeError('add_event takes an event: WorkflowEvent("intermediate", data=...).')
        scope, journal = self._scope, self._journal
        if self._execution.closed:
            return
        if self.listener:
            self.listener(event)
        if (
            journal.lease.on_worker
            and (key := scope.place("event")) not in journal.history.recorded
        ):
            stored, _ = journal.codec.encode(event.data, f"The data of a {event.type!r} event")
            meta = {"type": event.type, "executor_id": event.executor_id}
            journal.add(Entry(kinds.EVENT, key, stored, meta))
            if self._execution.durability != "exit":
                self._execution.save_soon()
        if self._execution.streaming:
            await asyncio.sleep(0)

    def get_state(self, key: str, default: Any = None) -> Any:
        return self._execution.state.get(self._scope, f"{self._namespace}{key}", default)

    def set_state(self, key: str, value: Any) -> None:
        if not isinstance(key, str) or key.startswith("_"):
            raise ValueError(f"State keys are text, and a leading '_' is reserved: {key!r}.")
        if not self._execution.closed:
            self._execution.state.set(self._scope, self._namespace + key, value)

    def _once(self, what: str, fresh: float) -> float:
        key = self._scope.place(what)
        if (entry := self._journal.history.recorded.get(key)) is not None:
            return entry.get("time")
        if not self._execution.closed:
            self._journal.add(Entry(kinds.VALUE, key, meta={"time": fresh}))
            self._journal.owed = True
        return fresh

    def now(self) -> datetime:
        """The time, in UTC, at which the run first came to this call."""
        return datetime.fromtimestamp(self._once("now", time()), UTC)

    def uuid(self) -> UUID:
        """An id that is unique to this call in this run, and the same on every replay."""
        return uuid5(UUID(self._journal.history.input.key), self._scope.place("uuid"))

    async def sleep(self, duration: Duration | datetime) -> None:
        """A durable timer: for a time, or until a moment. On a worker a long one parks the run."""
        due = duration.timestamp() if isinstance(duration, datetime) else time() + seconds(duration)
        due, scope = self._once("sleep", due), self._scope
        if due <= time():
            await self._execution.turns.after(due)
        if due > time() and self._journal.pending and self._execution.durability != "exit":
            self._journal.pending[-1].checkpoint = True
            await self._execution.save(scope)
        while due > time():
            await self._execution.waits.hold(scope, Wait(TIMER, due))

    async def checkpoint(self, label: str = "") -> str:
        """Save now, whatever the durability, and return the id. Raises CheckpointError."""
        scope, journal = self._scope, self._journal
        if journal.storage is None:
            raise CheckpointError("There is no store to save to. Pass checkpoint_storage=.")
        if self._execution.closed:
            raise asyncio.CancelledError
        key = scope.place("checkpoint")
        mark = journal.history.recorded.get(key)
        if mark is None:
            self._execution.state.publish()
            mark = journal.add(Entry(kinds.MARK, key, None, {"label": clean(label)}, True))
        mark.checkpoint = True
        try:
            await journal.save()
        except RunLost as error:
            await self._execution.stop_here(scope, error)
        places = range(len(journal.saved), 0, -1)
        return f"{self.run_id}:{next(n for n in places if journal.saved[n - 1] is mark)}"

    def record_versions(self, **versions: str) -> None:
        """Note which model, prompt or tool versions the run uses."""
        known = self._journal.history.versions
        new = {name: str(version) for name, version in versions.items()}
        if not new.items() <= known.items() and not self._execution.closed:
            self._journal.add(Entry(kinds.VERSIONS, meta={"versions": new}))

    async def protect(self, work: Callable[[], Awaitable[Result]]) -> Result:
        """Run `work()` unjournalled, but let it finish before the run pauses or ends."""
        execution, outer = self._execution, self._scope
        if execution.bars(outer):
            await execution.hang(outer)
        if stranded := execution.removed_steps():
            await execution.stop_here(outer, stranded)
        scope = Scope(execution, outer.context, outer.key, outer)
        # What happens inside is numbered as if it happened outside.
        scope.counts = outer.counts
        lane = outer.lane()

        async def inside() -> Result:
            scope.lanes[asyncio.current_task()] = lane
            token = current_scope.set(scope)
            try:
                return await work()
            finally:
                current_scope.reset(token)

        execution.active.add(scope)
        try:
            if len(execution.branches.live) > 1:
                return await execution.settled(inside, scope)
            return await inside()
        finally:
            execution.end(scope)

    async def read(self, function: Callable[..., Result], *args: Any) -> Result:
        """Call a plain def on the ORM's threads. Unjournalled, so each replay reads anew."""

        async def work() -> Result:
            try:
                return await threads.transactions.run(function, *args)
            except Exception as error:
                if not (self._journal.lease.on_worker and is_database_outage(error)):
                    raise
                await self._execution.stop_here(self._scope, Interrupted(summary(error)))

        return await self.protect(work)

    async def transact(self, function: Callable[..., Result], *args: Any) -> Result:
        """Like `read`, in one transaction that commits only while this process still has the run.

        Whatever the journal has pending shares that commit.
        """
        return await self.protect(lambda: transact(self._scope, partial(function, *args)))

    async def park(self, reason: str, until: datetime | None = None, owner: str = "") -> NoReturn:
        """Suspend the run until it is woken or `until` passes. It then replays from the top."""
        due = None if until is None else until.timestamp()
        await self._execution.hang(self._scope, Wait(reason, due, clean(owner)))
