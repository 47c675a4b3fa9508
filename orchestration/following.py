"""The events of a run on a worker, read from its journal as it grows."""

from typing import Any
from uuid import UUID

from orchestration import registry, statuses
from orchestration.events import WorkflowErrorDetails, WorkflowEvent, WorkflowRunState
from orchestration.registry import STEPS
from orchestration.replay import entries as kinds
from orchestration.replay.entries import Entry
from orchestration.replay.history import History
from orchestration.storage import rows
from orchestration.values.codec import peek

Event = WorkflowEvent[Any]


class Follower:
    def __init__(self, run_id: UUID) -> None:
        self.run_id = run_id
        self.history = History()
        self.over = False

    def poll(self) -> list[Event]:
        row = rows.read_row(self.run_id, **{"from": self.history.length})
        events: list[Event] = []
        if not self.history.length:
            events += [WorkflowEvent("started"), WorkflowEvent.status(WorkflowRunState.IN_PROGRESS)]
        for entry in map(Entry.from_row, row["journal"]):
            events += self._events(entry, row)
            self.history.note(entry)
        if last := self._last_events(row):
            self.over = True
        return events + last

    def _events(self, entry: Entry, row: dict[str, Any]) -> list[Event]:
        name = entry.step
        invoked: list[Event] = [WorkflowEvent("executor_invoked", executor_id=name)]
        if entry.key in self.history.began:
            invoked = []
        match entry.kind:
            case kinds.BEGAN:
                return invoked
            case kinds.STEP:
                data = peek(entry.value, STEPS[name].signature.returns if name in STEPS else None)
                return [*invoked, WorkflowEvent("executor_completed", data, executor_id=name)]
            case kinds.FAILURE | kinds.RETRY:
                return [*invoked, WorkflowEvent.executor_failed(name, _details(entry, name))]
            case kinds.EVENT:
                source = entry.get("executor_id")
                return [WorkflowEvent(entry.get("type"), peek(entry.value), executor_id=source)]
            case kinds.OUTPUT if entry.value is not None:
                definition = registry.definitions().get((row["workflow"], row["version"]))
                data = peek(entry.value, definition.signature.returns if definition else None)
                return [WorkflowEvent("output", data, executor_id=row["workflow"])]
        return []

    def _last_events(self, row: dict[str, Any]) -> list[Event]:
        match row["status"]:
            case statuses.DONE:
                return [WorkflowEvent.status(WorkflowRunState.IDLE)]
            case statuses.CANCELLED:
                return [WorkflowEvent.status(WorkflowRunState.CANCELLED)]
            case statuses.FAILED | statuses.HELD:
                ending = self.history.ending
                held = WorkflowErrorDetails("RunHeld", row["detail"])
                failed = Event.failed(_details(ending) if ending else held)
                return [failed, WorkflowEvent.status(WorkflowRunState.FAILED)]
            case statuses.WAITING if pending := self.history.pending():
                waiting = Event.status(WorkflowRunState.IDLE_WITH_PENDING_REQUESTS)
                return [*(question.event() for question in pending), waiting]
        return []


def _details(entry: Entry, step: str | None = None) -> WorkflowErrorDetails:
    return WorkflowErrorDetails(*entry.error, entry.get("traceback"), step)
