"""Starting, waking and following runs that workers execute."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from uuid import UUID, uuid4, uuid5

from asgiref.sync import sync_to_async
from django.db import transaction

from orchestration import registry, statuses
from orchestration.config import engine_config
from orchestration.errors import RunCancelled, RunFailed, RunHeld, Undecodable
from orchestration.events import WorkflowEvent
from orchestration.following import Follower
from orchestration.policies import Duration, limit
from orchestration.polling import Polling
from orchestration.replay import entries as kinds
from orchestration.replay.entries import Entry
from orchestration.replay.history import History
from orchestration.replay.restoring import resumed
from orchestration.setup import ensure_django
from orchestration.storage import rows, sql
from orchestration.storage.base import parse_run_id
from orchestration.storage.borrowing import borrowed_connection
from orchestration.storage.checkpoints import WorkflowCheckpoint
from orchestration.values import exceptions
from orchestration.values.codec import Codec, peek
from orchestration.workers.nudges import nudger

if TYPE_CHECKING:
    from orchestration.definitions import FunctionalWorkflowDefinition

_KEYED_RUNS = UUID("0b0e6f0c-6a3f-4f0e-9d55-6f1c0a7e51d4")
_LONGEST_LABEL = 500
_STREAM_PAUSE_SECONDS = 0.05


def start(
    definition: "FunctionalWorkflowDefinition",
    message: Any,
    key: str | None,
    lock: str | None,
    reference: str,
    owner: str,
) -> "RunHandle":
    ensure_django()
    # The id follows from the key, so the primary key alone makes a repeated start harmless.
    run_id = uuid4() if key is None else uuid5(_KEYED_RUNS, ascii((definition.name, str(key))))
    first, _ = definition.first_entry(run_id, message, Codec(engine_config().max_payload_bytes))
    row = {
        "id": run_id,
        "workflow": definition.name,
        "version": definition.version,
        "entries": rows.entry_rows(run_id, 0, [first]),
    }
    for name, given in (
        ("lock", "" if lock is None else lock),
        ("reference", reference),
        ("owner", owner),
    ):
        row[name] = label = str(given)
        if len(label) > _LONGEST_LABEL or not label.isprintable():
            raise ValueError(f"A run's {name} is up to {_LONGEST_LABEL} printable characters.")
    with borrowed_connection():
        if sql.START(row):
            transaction.on_commit(nudger.nudge)
    return RunHandle(run_id)


def wake(*run_ids: UUID | str) -> None:
    """Have these runs look again at what they wait for, once the caller's transaction commits."""
    if [run_id for run_id in sorted(set(map(str, filter(None, run_ids)))) if sql.WAKE([run_id])]:
        transaction.on_commit(nudger.nudge)


def get_run(run_id: UUID | str) -> "RunHandle":
    """Makes no query: an id that the database lacks raises UnknownRun when the handle is used."""
    ensure_django()
    return RunHandle(parse_run_id(run_id))


def _changes() -> Any:
    """Its models cannot be imported until Django is set up, which this module may precede."""
    from orchestration import changes

    return changes


@dataclass(frozen=True)
class RunHandle:
    """Methods that change the run join the caller's transaction."""

    id: UUID

    @borrowed_connection()
    def respond(self, request_id: str, value: Any, *, question: str | None = None) -> None:
        """Answer a pending request. Pass the event's `question` to bind it to that very one."""
        _changes().respond(self.id, request_id, value, question)

    @borrowed_connection()
    def cancel(self) -> bool:
        """False if it had already finished."""
        return _changes().cancel(self.id)

    @borrowed_connection()
    def resume(self) -> bool:
        """Hand a failed, held, suspended or abandoned run to the workers. False for others."""
        return _changes().resume(self.id)

    @borrowed_connection()
    def fork(self, checkpoint_id: str | None = None) -> "RunHandle":
        """Start a new run from one of this run's checkpoints, by default the latest."""
        return RunHandle(_changes().fork(self.id, checkpoint_id))

    @borrowed_connection()
    def status(self) -> str:
        return rows.read_ending(self.id)[0]

    @borrowed_connection()
    def pending_requests(self) -> list[WorkflowEvent[Any]]:
        run = rows.read_run(self.id)
        pending = [] if run.status in statuses.FINAL else resumed(None, run).history.pending()
        return [question.event() for question in pending]

    @borrowed_connection()
    def state(self) -> dict[str, Any]:
        row = rows.read_row(self.id, kind=kinds.STATE)
        return History(map(Entry.from_row, row["journal"])).state_values()

    @borrowed_connection()
    def history(self) -> list[WorkflowCheckpoint]:
        return rows.read_run(self.id).checkpoints()

    def result(self, timeout: Duration | None = None) -> Any:
        """The run's output. Raises RunFailed, RunHeld, RunCancelled or TimeoutError."""
        polling = Polling(self.id, limit(timeout))
        while not (found := polling.look(self._output)):
            time.sleep(polling.pause())
        return found[0]

    def stream(self, timeout: Duration | None = None) -> Iterator[WorkflowEvent[Any]]:
        """The run's events from its beginning, until it ends or waits for an answer."""
        follower, polling = (
            Follower(self.id),
            Polling(self.id, limit(timeout), _STREAM_PAUSE_SECONDS),
        )
        yield from polling.look(follower.poll)
        while not follower.over:
            time.sleep(polling.pause())
            yield from polling.look(follower.poll)

    def _output(self) -> list[Any]:
        """Empty until there is one."""
        status, detail, workflow, version, stored = rows.read_ending(self.id)
        match status:
            case statuses.DONE:
                definition = registry.definitions().get((workflow, version))
                return [peek(stored, definition.signature.returns if definition else None)]
            case statuses.CANCELLED:
                raise RunCancelled(f"Run {self.id} was cancelled.")
            case statuses.HELD:
                raise RunHeld(f"Run {self.id} is held for review. {detail}")
            case statuses.FAILED:
                raise RunFailed(f"Run {self.id} failed. {detail}") from self._failure()
        return []

    def _failure(self) -> Exception | None:
        errors = rows.read_row(self.id, kind=kinds.ERROR)["journal"]
        try:
            return exceptions.restore(Entry.from_row(errors[-1]).get("error"), "The failure")
        except (Undecodable, IndexError):
            return None

    async def aresult(self, timeout: Duration | None = None) -> Any:
        polling = Polling(self.id, limit(timeout))
        while not (found := await sync_to_async(polling.look)(self._output)):
            await asyncio.sleep(polling.pause())
        return found[0]

    async def astream(self, timeout: Duration | None = None) -> AsyncIterator[WorkflowEvent[Any]]:
        follower, polling = (
            Follower(self.id),
            Polling(self.id, limit(timeout), _STREAM_PAUSE_SECONDS),
        )
        while True:
            for event in await sync_to_async(polling.look)(follower.poll):
                yield event
            if follower.over:
                return
            await asyncio.sleep(polling.pause())

    async def arespond(self, request_id: str, value: Any, *, question: str | None = None) -> None:
        await sync_to_async(self.respond)(request_id, value, question=question)

    async def acancel(self) -> bool:
        return await sync_to_async(self.cancel)()

    async def aresume(self) -> bool:
        return await sync_to_async(self.resume)()

    async def afork(self, checkpoint_id: str | None = None) -> "RunHandle":
        return await sync_to_async(self.fork)(checkpoint_id)

    async def astatus(self) -> str:
        return await sync_to_async(self.status)()

    async def apending_requests(self) -> list[WorkflowEvent[Any]]:
        return await sync_to_async(self.pending_requests)()

    async def astate(self) -> dict[str, Any]:
        return await sync_to_async(self.state)()

    async def ahistory(self) -> list[WorkflowCheckpoint]:
        return await sync_to_async(self.history)()


async def aget_run(run_id: UUID | str) -> RunHandle:
    return get_run(run_id)
