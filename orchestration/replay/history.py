"""What a journal's entries add up to, indexed for replay."""

from collections.abc import Iterable
from dataclasses import dataclass
from time import time
from typing import Any

from orchestration.events import WorkflowEvent
from orchestration.replay import entries as kinds
from orchestration.replay.entries import Entry, cancelled_key
from orchestration.values.codec import peek
from orchestration.values.types import rebuild

_KEYED = {kinds.FAILURE, kinds.VALUE, kinds.STATE, kinds.EVENT}


@dataclass
class Question:
    asked: Entry
    answer: Entry | None = None
    expired: bool = False
    # Its payload changed on replay, and a later question took its place.
    superseded: bool = False
    # When the answer that was last rejected had been given.
    rejected_at: float | None = None

    @property
    def key(self) -> str:
        return self.asked.key

    @property
    def request_id(self) -> str:
        return self.asked.get("id")

    @property
    def deadline(self) -> float | None:
        return self.asked.get("deadline")

    @property
    def overdue(self) -> bool:
        return self.deadline is not None and self.deadline <= time()

    def response_type(self) -> Any:
        """Any, where this process does not have the type."""
        try:
            return rebuild(self.asked.get("type"))
        except LookupError:
            return Any

    def event(self, **known: Any) -> WorkflowEvent[Any]:
        data = known["data"] if known else peek(self.asked.value)
        return WorkflowEvent(
            "request_info",
            data,
            request_id=self.request_id,
            source_executor_id=self.asked.get("source"),
            request_type=type(data),
            response_type=known["response_type"] if known else self.response_type(),
            question=self.key,
        )


class History:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.length = 0
        self.input = Entry(kinds.INPUT)
        self.version = ""
        self.versions: dict[str, str] = {}
        self.recorded: dict[str, Entry] = {}
        self.began: dict[str, Entry] = {}
        self.retries: dict[str, list[Entry]] = {}
        self.cancelled: dict[str, Entry] = {}
        self._cancelled_within: dict[str, list[str]] = {}
        self.state: dict[str, Entry] = {}
        self.questions: dict[str, Question] = {}
        # For each step name, the numbers of the functions that bear it, by their origin.
        self.namesakes: dict[str, dict[str, int]] = {}
        self.shown: list[str] = []
        self.migrated_at = 0
        self.ending: Entry | None = None
        # Spending since the run last stopped.
        self.calls = self.failures = 0
        self.seconds = 0.0
        for entry in entries:
            self.note(entry)

    def note(self, entry: Entry) -> None:
        entry.order = self.length
        self.length += 1
        kind, key = entry.kind, entry.key
        if entry.meta:
            for forgotten in entry.meta.get("forget", ()):
                self.recorded.pop(forgotten, None)
                self.retries.pop(forgotten, None)
                self.cancelled.pop(forgotten, None)
            self.versions.update(entry.meta.get("versions", ()))
            if namesake := entry.meta.get("namesake"):
                self.namesakes.setdefault(entry.step, {}).update(namesake)
        if kind in (kinds.STEP, kinds.FAILURE, kinds.RETRY):
            self.calls += 1
            self.failures += kind != kinds.STEP
            self.began.pop(key, None)
            if self._cancelled_within:
                # The attempt is over, and the next one owes nothing to what this one cancelled.
                for mark in self._cancelled_within.pop(key, ()):
                    self.cancelled.pop(mark, None)
        if kind == kinds.STEP or kind in _KEYED:
            self.recorded[key] = entry
            if kind == kinds.STATE:
                self.state[entry.get("name")] = entry
        else:
            self._note_other(entry)

    def _note_other(self, entry: Entry) -> None:
        match entry.kind:
            case kinds.INPUT:
                self.input, self.version = entry, entry.get("version")
            case kinds.BEGAN:
                self.began[entry.key] = entry
            case kinds.RETRY:
                self.retries.setdefault(entry.key, []).append(entry)
            case kinds.CANCELLED if entry.key:
                self.cancelled[entry.key] = entry
                for step in entry.get("within"):
                    self._cancelled_within.setdefault(step, []).append(entry.key)
            case kinds.QUESTION:
                self.questions[entry.key] = Question(entry)
                if replaced := entry.get("replaces"):
                    self.questions[replaced].superseded = True
            case kinds.ANSWER:
                self.questions[entry.key].answer = entry
            case kinds.REJECTED:
                question = self.questions[entry.key]
                question.answer, question.rejected_at = None, entry.get("given_at")
            case kinds.EXPIRED:
                self.questions[entry.key].expired = True
            case kinds.MARK:
                self.recorded[entry.key] = entry
            case kinds.PAUSE:
                self.shown = entry.get("questions", self.shown)
                self.seconds += entry.get("seconds", 0)
                self.ending = None
            case kinds.MIGRATED:
                self.version, self.migrated_at = entry.get("version"), entry.order
                # The old version's functions may live on beside those that take over from them.
                self.namesakes = {
                    name: known for name, known in self.namesakes.items() if any(known.values())
                }
            case kinds.ERROR:
                self.ending = entry
                self.calls = self.failures = 0
                self.seconds = 0
            case kinds.OUTPUT:
                self.ending, self.shown = entry, []

    def pending(self) -> list[Question]:
        """The questions that were shown at the last pause and can still be answered."""
        shown = (self.questions[key] for key in self.shown)
        return [question for question in shown if question.answer is None and not question.expired]

    def parallel_results(self) -> list[int]:
        """Where the results and failures lie that were handed to one of several branches."""
        return sorted(
            entry.order
            for key, entry in self.recorded.items()
            if entry.meta
            and "took" in entry.meta
            and entry.order > self.migrated_at
            and cancelled_key(key) not in self.cancelled
        )

    def state_values(self) -> dict[str, Any]:
        return {name: peek(entry.value) for name, entry in self.state.items()}

    def step_names(self) -> set[str]:
        """Steps that the workflow's present version has recorded, and so has to define."""
        return {
            entry.step
            for entry in self.recorded.values()
            if entry.kind == kinds.STEP
            and entry.order > self.migrated_at
            and not entry.get("nested")
        }
