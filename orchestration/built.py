"""A built workflow: one caller's runs, executed in that caller's own process."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import time
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload
from uuid import UUID

from orchestration import statuses
from orchestration.agents import ContextProvider, FunctionalWorkflowAgent, SessionContext
from orchestration.context import Listener
from orchestration.errors import BadAnswer, CheckpointError, RunLost, WorkflowError
from orchestration.events import WorkflowErrorDetails, WorkflowEvent, WorkflowRunState
from orchestration.policies import Durability, check_durability
from orchestration.replay import answers
from orchestration.replay.execution import Execution
from orchestration.replay.journal import Journal
from orchestration.replay.nesting import run_nested
from orchestration.replay.outcomes import Outcome, error_entry
from orchestration.replay.restoring import restore
from orchestration.replay.scopes import Scope, current_scope
from orchestration.results import ResponseStream, WorkflowRunResult
from orchestration.storage.checkpoints import CheckpointStorage, Move
from orchestration.versions import migrate

if TYPE_CHECKING:
    from orchestration.definitions import FunctionalWorkflowDefinition
    from orchestration.handles import RunHandle

logger = logging.getLogger("orchestration")

Event = WorkflowEvent[Any]
Stream = ResponseStream[Event, WorkflowRunResult]

# With no worker to hand it to, a run sits out this much of `ctx.park(until=...)` in one call.
PARK_IN_PLACE_SECONDS = 30


class RunOptions(TypedDict, total=False):
    responses: Mapping[str, Any] | None
    checkpoint_id: str | None
    checkpoint_storage: CheckpointStorage | None
    include_status_events: bool
    durability: Durability | None
    session_context: SessionContext | None


@dataclass(slots=True)
class _Request:
    message: Any
    responses: Mapping[str, Any] | None
    checkpoint_id: str | None
    storage: CheckpointStorage | None
    streaming: bool
    durability: Durability | None
    session_context: SessionContext | None

    @property
    def is_new(self) -> bool:
        return self.responses is None and self.checkpoint_id is None


class FunctionalWorkflow:
    def __init__(
        self, definition: "FunctionalWorkflowDefinition", storage: CheckpointStorage | None = None
    ) -> None:
        self.definition = definition
        self.name = definition.name
        self.description = definition.description
        self._storage = storage
        self._journal: Journal | None = None
        self._last: Outcome | None = None
        self._running = False

    @property
    def run_id(self) -> UUID | None:
        """The id of this instance's latest run."""
        return self._journal.lease.run_id if self._journal else None

    @overload
    def run(
        self, message: Any = None, *, stream: Literal[True], **options: Unpack[RunOptions]
    ) -> Stream: ...
    @overload
    def run(
        self, message: Any = None, *, stream: Literal[False] = False, **options: Unpack[RunOptions]
    ) -> Coroutine[Any, Any, WorkflowRunResult]: ...
    def run(
        self,
        message: Any = None,
        *,
        stream: bool = False,
        responses: Mapping[str, Any] | None = None,
        checkpoint_id: str | None = None,
        checkpoint_storage: CheckpointStorage | None = None,
        include_status_events: bool = False,
        durability: Durability | None = None,
        session_context: SessionContext | None = None,
    ) -> Any:
        """Begin with a message, go on with responses, or restore a checkpoint."""
        check_durability(durability)
        request = _Request(
            message,
            responses,
            checkpoint_id,
            checkpoint_storage,
            stream,
            durability,
            session_context,
        )
        self._check(request)

        def result(events: list[Event]) -> WorkflowRunResult:
            return WorkflowRunResult(
                events, run_id=self.run_id, include_status_events=include_status_events
            )

        if stream:
            return ResponseStream(_as_they_come(lambda emit: self._run(request, emit)), result)

        async def to_the_end() -> WorkflowRunResult:
            events: list[Event] = []
            await self._run(request, events.append)
            return result(events)

        return to_the_end()

    def resume(self, **options: Any) -> Any:
        """Carry on this instance's run after a failure, a hold or a park. Options as for `run`."""
        return self.run(responses={}, **options)

    def start(self, message: Any = None, key: str | None = None, **options: Any) -> "RunHandle":
        """The definition's `start`. Workers keep runs in the database, whatever was built here."""
        return self.definition.start(message, key, **options)

    async def astart(
        self, message: Any = None, key: str | None = None, **options: Any
    ) -> "RunHandle":
        return await self.definition.astart(message, key, **options)

    def as_agent(
        self,
        name: str | None = None,
        *,
        description: str | None = None,
        context_providers: Sequence[ContextProvider] | None = None,
    ) -> FunctionalWorkflowAgent:
        return FunctionalWorkflowAgent(
            self, name=name, description=description, context_providers=context_providers
        )

    def _check(self, request: _Request) -> None:
        if request.message is not None and not request.is_new:
            other = "checkpoint_id" if request.responses is None else "responses"
            raise ValueError(f"Cannot provide both 'message' and '{other}': pass one per call.")
        inputs = self.definition.signature.inputs
        needs_message = inputs and inputs[0].default is inputs[0].empty
        if request.message is None and request.is_new and needs_message:
            raise ValueError("Must provide at least one of message, responses or checkpoint_id.")
        if request.responses is not None and not isinstance(request.responses, Mapping):
            raise ValueError("responses must map request ids to answers.")
        if request.checkpoint_id is not None and request.storage is self._storage is None:
            raise ValueError(
                "Cannot restore a checkpoint without checkpoint_storage. Give it to build or run."
            )

    async def _run(self, request: _Request, emit: Listener) -> None:
        outer = current_scope.get()
        storage = self._storage if request.storage is None else request.storage
        if outer and request.is_new and outer.execution.journal.shares(storage):
            return await self._run_inside(outer, request, emit)
        if self._running:
            raise RuntimeError(
                f"Workflow {self.name!r} is already running on this instance. For concurrent "
                "runs, call build() once for each."
            )
        self._running = True
        try:
            live_message = await self._prepare(request, storage)
            emit(WorkflowEvent("started"))
            emit(WorkflowEvent.status(WorkflowRunState.IN_PROGRESS))
            if self._last is None:
                await self._execute(request, emit, live_message)
            self._report(emit)
        finally:
            self._running = False

    async def _run_inside(self, outer: Scope, request: _Request, emit: Listener) -> None:
        def to_both(event: Event) -> None:
            emit(event)
            if outer.context.listener:
                outer.context.listener(event)

        emit(WorkflowEvent.status(WorkflowRunState.IN_PROGRESS))
        output = await run_nested(
            self.definition, outer, request.message, to_both, request.session_context
        )
        if output is not None:
            emit(WorkflowEvent("output", output, executor_id=self.name))
        emit(WorkflowEvent.status(WorkflowRunState.IDLE))

    async def _prepare(
        self, request: _Request, storage: CheckpointStorage | None
    ) -> tuple[Any, ...]:
        """Leaves the instance as it was if the request is refused."""
        if request.is_new:
            if self._journal and self._journal.history.pending():
                logger.warning("Workflow %r begins anew while requests are pending.", self.name)
            journal = Journal(self.name, storage)
            entry, message = self.definition.first_entry(
                journal.lease.run_id, request.message, journal.codec
            )
            journal.add(entry)
            self._journal, self._last = journal, None
            return (message,)
        responses = request.responses or {}
        if request.checkpoint_id is not None and storage is not None:
            journal, responses = await restore(self.name, storage, request.checkpoint_id, responses)
        else:
            journal = self._own_journal(request)
        new_answers = answers.accept(journal.history, journal.codec, responses)
        if journal is self._journal and self._last and self._last.move.status == statuses.DONE:
            return ()
        migrate(journal, self.definition)
        for entry in new_answers:
            journal.add(entry)
        self._journal, self._last = journal, None
        journal.lease.halt = False
        await self._save(journal, Move(statuses.RUNNING))
        return ()

    def _own_journal(self, request: _Request) -> Journal:
        if (journal := self._journal) is None:
            raise BadAnswer(
                f"Workflow {self.name!r} has no pending requests on this instance. Begin with a "
                "message, or pass checkpoint_id as well."
            )
        if journal.broken:
            raise CheckpointError("A commit's outcome is unknown. Restore the latest checkpoint.")
        if request.storage is not None and request.storage is not journal.storage:
            return Journal.fork(self.name, request.storage, journal.saved + journal.pending)
        # The caller may have moved to another event loop since the last call.
        journal.turn = asyncio.Lock()
        return journal

    async def _execute(self, request: _Request, emit: Listener, message: tuple[Any, ...]) -> None:
        journal = self._journal
        assert journal is not None
        patience = time() + PARK_IN_PLACE_SECONDS
        try:
            while True:
                execution = Execution(
                    self.definition,
                    journal,
                    listener=emit,
                    streaming=request.streaming,
                    durability=request.durability,
                    session_context=request.session_context,
                )
                outcome, message = await execution.run(*message), ()
                due_at = outcome.move.due_at
                if outcome.questions or due_at is None or due_at > patience or time() > patience:
                    break
                await self._save(journal, None)
                await asyncio.sleep(due_at - time())
        except asyncio.CancelledError as cancelled:
            journal.add(error_entry(cancelled, []))
            with suppress(WorkflowError):
                await journal.save(Move(statuses.FAILED, "run.interrupted"))
            raise
        if outcome.move.status == statuses.READY:
            outcome.move = Move(statuses.FAILED, "run.interrupted")
        # Nobody asked the workers to take this run, so its timers must not make it due.
        outcome.move.due_at = None
        try:
            if not isinstance(outcome.error, RunLost):
                await self._save(journal, outcome.move)
        except WorkflowError as error:
            outcome = Outcome(Move(statuses.FAILED), error=outcome.error or error)
        outcome.error = outcome.error or execution.questions.rejection
        self._last = outcome

    async def _save(self, journal: Journal, move: Move | None) -> None:
        try:
            await journal.save(move)
        except CheckpointError as error:
            if not self.definition.best_effort:
                raise
            logger.warning("%s The run goes on, as it chose best effort.", error)

    def _report(self, emit: Listener) -> None:
        outcome = self._last
        assert outcome is not None
        if outcome.error:
            emit(WorkflowEvent.failed(WorkflowErrorDetails.from_exception(outcome.error)))
            emit(WorkflowEvent.status(WorkflowRunState.FAILED))
            raise outcome.error
        if outcome.move.status == statuses.DONE:
            if outcome.output is not None:
                emit(WorkflowEvent("output", outcome.output, executor_id=self.name))
            return emit(WorkflowEvent.status(WorkflowRunState.IDLE))
        for question in outcome.questions:
            emit(question)
            emit(WorkflowEvent.status(WorkflowRunState.IN_PROGRESS_PENDING_REQUESTS))
        emit(WorkflowEvent.status(WorkflowRunState.IDLE_WITH_PENDING_REQUESTS))


async def _as_they_come(
    produce: Callable[[Listener], Awaitable[None]],
) -> AsyncGenerator[Event, None]:
    queue: asyncio.Queue[Event | None] = asyncio.Queue()

    async def producing() -> None:
        try:
            await produce(queue.put_nowait)
        finally:
            queue.put_nowait(None)

    task = asyncio.create_task(producing())
    try:
        while (event := await queue.get()) is not None:
            yield event
        await task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
