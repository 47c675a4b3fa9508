"""Asking for outside input, and matching each replayed question to the one that was shown."""

from collections import defaultdict
from dataclasses import dataclass
from time import time
from typing import TYPE_CHECKING, Any

from orchestration.errors import BadAnswer, QuestionExpired, Undecodable, UnstableQuestion
from orchestration.events import WorkflowEvent
from orchestration.replay import entries as kinds
from orchestration.replay.answers import checked
from orchestration.replay.entries import Entry
from orchestration.replay.history import Question
from orchestration.replay.scopes import Scope
from orchestration.replay.waits import QUESTION, Wait
from orchestration.values.codec import Stored, decode, peek
from orchestration.values.identity import digest
from orchestration.values.types import adapter_for, describe

if TYPE_CHECKING:
    from orchestration.replay.execution import Execution


@dataclass(slots=True)
class Asking:
    """A question that a branch is waiting on."""

    data: Any
    stored: Stored
    response_type: Any
    request_id: str | None
    meta: dict[str, Any]
    question: Question | None


class Questions:
    def __init__(self, execution: "Execution") -> None:
        self.execution = execution
        self.journal = execution.journal
        self.rejection: BadAnswer | None = None
        # Recorded questions that this replay has not reached, by the digest of what they showed.
        self._unmet: dict[str, list[Question]] = defaultdict(list)
        for question in self.journal.history.questions.values():
            if not question.superseded:
                self._unmet[question.asked.get("digest")].append(question)

    async def ask(
        self,
        scope: Scope,
        data: Any,
        response_type: Any,
        request_id: str | None,
        timeout: float | None,
    ) -> Any:
        slot = scope.place(f"question:{request_id or ''}")
        shown = digest([scope.key, request_id, data])
        question = self._meet(shown, slot)
        if question and question.answer:
            await self.execution.turns.replayed(question.answer)
            self.execution.state.catch_up(scope, question.asked.order)
            try:
                return self._read(question, question.answer, response_type)
            except Undecodable as error:
                await self.execution.stop_here(scope, error)
            except BadAnswer as error:
                self.rejection = error
                self.journal.add(
                    Entry(kinds.REJECTED, question.key, meta={"given_at": question.answer.at})
                )
        deadline = question.deadline if question else None if timeout is None else time() + timeout
        stored, _ = self.journal.codec.encode(data, "The question's request_data")
        meta = {"digest": shown, "slot": slot, "type": describe(response_type)}
        meta |= {"source": scope.context.workflow_name, "deadline": deadline}
        asking = Asking(data, stored, response_type, request_id, meta, question)
        if not (question and (question.expired or question.overdue)):
            await self.execution.waits.hold(scope, Wait(QUESTION, deadline, asking=asking))
        elif deadline is not None:
            await self.execution.turns.after(deadline)
        question = question or self._record(asking, set())
        if not question.expired:
            self.journal.add(Entry(kinds.EXPIRED, question.key, checkpoint=True))
            self.journal.owed = True
        raise QuestionExpired(f"Nobody answered the question {question.request_id!r} in time.")

    def _meet(self, shown: str, slot: str) -> Question | None:
        """By payload, so that branches may arrive in any order; among equals, by branch."""
        if not (equals := self._unmet.get(shown)):
            return None
        question = next((q for q in equals if q.asked.get("slot") == slot), None)
        if question is None:
            if self._has_twin(equals[0], slot):
                return None
            question = equals[0]
        equals.remove(question)
        return question

    def _has_twin(self, question: Question, slot: str) -> bool:
        """Whether another branch that is still on its way may be the one that asked this.

        A branch that has never asked must not take the answer to its twin's identical words. One
        that has asked before is a worker in a pool, and is handed other items on each replay.
        """
        lane = slot.rpartition(".")[0]
        history = self.journal.history
        if any(q.asked.get("slot").rpartition(".")[0] == lane for q in history.questions.values()):
            return False
        return len(self.execution.branches.live) > 1 and question.asked.order > history.migrated_at

    def _read(self, question: Question, answer: Entry, response_type: Any) -> Any:
        if not answer.get("checked"):
            return checked(question.request_id, peek(answer.value), response_type)
        what = f"The answer to {question.request_id!r}"
        value = decode(answer.value, what, adapter_for(response_type))
        try:
            return checked(question.request_id, value, response_type)
        except BadAnswer as error:
            raise Undecodable(f"{what} no longer fits its type. {error}") from error

    def show(self, waiting: list[Asking]) -> list[WorkflowEvent[Any]]:
        """Journal the questions that the run pauses on. Raises UnstableQuestion."""
        taken = {asking.question.request_id for asking in waiting if asking.question}
        events = []
        for asking in waiting:
            asking.question = asking.question or self._record(asking, taken)
            taken.add(asking.question.request_id)
            events.append(
                asking.question.event(data=asking.data, response_type=asking.response_type)
            )
        return events

    def _record(self, asking: Asking, taken: set[str]) -> Question:
        history = self.journal.history
        unmet = (question for equals in self._unmet.values() for question in equals)
        earlier = next((q for q in unmet if q.asked.get("slot") == asking.meta["slot"]), None)
        # A run that was held for this, and then retried, is given a fresh chance.
        if earlier and earlier.asked.get("replaces") and history.ending is None:
            raise UnstableQuestion(
                f"The question {earlier.request_id!r} has changed on each of the last two "
                "replays, so no answer can be tied to it. Compute its payload inside a @step, "
                "or with ctx.now() and ctx.uuid()."
            )
        meta = dict(asking.meta)
        if earlier:
            meta |= {"id": earlier.request_id, "replaces": earlier.key}
        elif asking.request_id is None:
            index = sum(1 for q in history.questions.values() if q.asked.get("auto"))
            meta |= {"id": f"auto::{index}", "auto": True}
        else:
            meta["id"] = asking.request_id
        name, copies = meta["id"], 1
        while meta["id"] in taken:
            copies += 1
            meta["id"] = f"{name}#{copies}"
        key = f"q{len(history.questions)}"
        self.journal.add(Entry(kinds.QUESTION, key, asking.stored, meta))
        return history.questions[key]
