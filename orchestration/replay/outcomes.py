"""How a pass ended, and the entries and the move that record it."""

import asyncio
import sys
import traceback
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING, Any

from orchestration import statuses
from orchestration.errors import RunHeld, WorkflowError
from orchestration.events import WorkflowEvent
from orchestration.replay import cancellations
from orchestration.replay import entries as kinds
from orchestration.replay.entries import Entry
from orchestration.replay.waits import QUESTION, TIMER
from orchestration.storage.checkpoints import Move
from orchestration.values import exceptions

if TYPE_CHECKING:
    from orchestration.replay.execution import Execution

# Filed under internal errors: a server demoted to a standby, and two timeouts that end a session.
_NOT_INTERNAL = ("25006", "25P03", "25P04")


class Halted(WorkflowError):
    """The run or its worker was told to stop. Nothing is wrong with it."""


class Interrupted(WorkflowError):
    """The database let the run down, so the pass has to be made again."""


def is_database_outage(error: BaseException) -> bool:
    """A lost connection, a deadlock or a timeout, none of which is the workflow's doing."""
    if (database := sys.modules.get("django.db")) is None:
        return False
    if isinstance(error, database.InternalError):
        return getattr(error.__cause__, "sqlstate", None) in _NOT_INTERNAL
    return isinstance(error, database.OperationalError | database.InterfaceError)


@dataclass(slots=True)
class Outcome:
    move: Move
    output: Any = None
    error: BaseException | None = None
    questions: list[WorkflowEvent[Any]] = field(default_factory=list)


def conclude(execution: "Execution", root: asyncio.Task[Any]) -> Outcome:
    error: BaseException | None = execution.stopped
    if root.done() and (error is None or isinstance(error, Halted)):
        cancelled = RuntimeError("The workflow let a CancelledError escape.")
        error = cancelled if root.cancelled() else root.exception()
    error = error or execution.removed_steps()
    try:
        if error is None:
            execution.state.publish()
            return _finish(execution, root.result()) if root.done() else _pause(execution)
    except WorkflowError as raised:
        error = raised
    if isinstance(error, Halted | Interrupted):
        _note_pause(execution, None)
        return Outcome(Move(statuses.READY), error=error)
    _explain_lost_attributes(execution, error)
    outcome = failure(error)
    execution.journal.add(error_entry(error, _to_try_again(execution, error)))
    return outcome


def _explain_lost_attributes(execution: "Execution", error: BaseException) -> None:
    """A handler that worked when a step failed may read what the record could not keep."""
    for cause in exceptions.causes(error, ()):
        if isinstance(cause, AttributeError) and (failed := execution.failures.get(id(cause.obj))):
            entry = execution.journal.history.recorded.get(failed[1][0])
            if entry and cause.name in entry.get("error", {}).get("lost", ()):
                cause.args = (
                    f"The failure of step {entry.step!r} was replayed without its attribute "
                    f"{cause.name!r}, which is not JSON or is too long. Catch the exception "
                    "inside the step, and return or raise what the workflow needs.",
                )


def failure(error: BaseException) -> Outcome:
    if isinstance(error, RunHeld):
        return Outcome(Move(statuses.HELD, error.reason, exceptions.clean(error)), error=error)
    return Outcome(Move(statuses.FAILED, "run.failed", exceptions.summary(error)), error=error)


def error_entry(error: BaseException, forget: list[str]) -> Entry:
    trace = exceptions.clean("".join(traceback.format_exception(error))[-8000:])
    meta = {"error": exceptions.record(error), "traceback": trace, "forget": forget}
    return Entry(kinds.ERROR, meta=meta, checkpoint=True)


def failed_keys(execution: "Execution", error: BaseException) -> list[str]:
    """The steps whose failure is, or led to, this error."""
    known = execution.failures
    found = (known.get(id(cause)) for cause in exceptions.causes(error, known))
    return [key for failed in found if failed for key in failed[1]]


def _to_try_again(execution: "Execution", error: BaseException) -> list[str]:
    """Failures that ended the run, and later ones in other branches that nothing caught."""
    keys = failed_keys(execution, error)
    recorded = execution.journal.history.recorded
    first = min((recorded[key].order for key in keys if key in recorded), default=None)
    for escaped in execution.branches.escaped:
        for key in failed_keys(execution, escaped):
            if first is not None and key in recorded and recorded[key].order > first:
                keys.append(key)
    marks = cancellations.behind(execution, error, first)
    return list(dict.fromkeys(keys + execution.unseen_failures + marks))


def _finish(execution: "Execution", output: Any) -> Outcome:
    journal, definition = execution.journal, execution.definition
    stored = None
    if journal.storage is not None and output is not None:
        what = f"The output of workflow {definition.name!r}"
        stored, _ = journal.codec.encode(output, what, definition.signature.returns)
    journal.add(Entry(kinds.OUTPUT, value=stored, checkpoint=True))
    return Outcome(Move(statuses.DONE), output)


def _pause(execution: "Execution") -> Outcome:
    waits = [wait for wait in execution.waits.open if wait.reason]
    asking = [wait.asking for wait in waits if wait.asking]
    events = execution.questions.show(asking)
    _note_pause(execution, [one.question.key for one in asking])
    if not waits:
        return Outcome(Move(statuses.READY), error=Halted())
    # What the application waits for says more than a question does, and that more than a timer.
    main = min(waits, key=lambda wait: (wait.reason == TIMER, wait.reason == QUESTION))
    due_at = min((wait.until for wait in waits if wait.until is not None), default=None)
    detail = exceptions.clean(execution.questions.rejection or "")
    move = Move(statuses.WAITING, main.reason, detail, main.owner, due_at)
    return Outcome(move, questions=events)


def _note_pause(execution: "Execution", questions: list[str] | None) -> None:
    """A run that wakes and parks again with nothing new adds nothing to its journal."""
    journal, budget = execution.journal, execution.definition.budget
    meta: dict[str, Any] = {}
    if questions is not None and questions != journal.history.shown:
        meta["questions"] = questions
    if budget and budget.seconds is not None:
        meta["seconds"] = monotonic() - execution.began_at
    if meta or journal.pending or journal.history.ending:
        journal.add(Entry(kinds.PAUSE, meta=meta, checkpoint=True))
