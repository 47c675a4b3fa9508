"""A call whose caller was cancelled gives nothing on replay either: it waits to be cancelled."""

import asyncio
from itertools import takewhile
from time import monotonic
from typing import TYPE_CHECKING

from orchestration.replay import entries as kinds
from orchestration.replay.entries import Entry
from orchestration.replay.scopes import Scope
from orchestration.replay.waits import GRACE_SECONDS
from orchestration.values.exceptions import causes

if TYPE_CHECKING:
    from orchestration.replay.execution import Execution


def note(outer: Scope, key: str, cancelled: asyncio.CancelledError) -> None:
    execution, journal, mark = outer.execution, outer.execution.journal, kinds.cancelled_key(key)
    if execution.closing:
        return
    if mark not in journal.history.cancelled:
        meta = {
            "seconds": monotonic() - execution.began_at,
            "calls": journal.history.calls,
            "within": _steps_around(outer),
        }
        journal.add(Entry(kinds.CANCELLED, mark, meta=meta))
        journal.owed = True
    for cause in (cancelled, *execution.branches.sibling_failures()):
        execution.cancellers.setdefault(id(cause), (cause, []))[1].append(mark)


def _steps_around(scope: Scope | None) -> list[str]:
    keys = []
    while scope and scope.step:
        keys.append(scope.step.key)
        scope = scope.step.parent
    return keys


async def await_again(execution: "Execution", mark: Entry) -> None:
    """Returns if nothing cancels the call this time, as when the code has changed.

    A timeout began no earlier than its pass did, so by then it has had all the time it had before.
    """
    with execution.turns.cancellation_due():
        await asyncio.sleep(mark.get("seconds") + GRACE_SECONDS)
    if not execution.closed:
        execution.journal.add(Entry(kinds.CANCELLED, meta={"forget": [mark.key]}))


def behind(execution: "Execution", error: BaseException, since: int | None) -> list[str]:
    """The marks that go with an error that ended the run, and with failures from `since` on."""
    marks = execution.journal.history.cancelled
    found = [key for key, mark in marks.items() if since is not None and mark.order > since]
    for cause in causes(error, execution.failures):
        keys = [key for key in execution.cancellers.get(id(cause), (cause, []))[1] if key in marks]
        found += keys
        if marks and isinstance(cause, asyncio.CancelledError):
            # A timeout cancels many calls at once, and its error leads to one of them at most.
            found += _made_with(marks, keys[0] if keys else next(reversed(marks)))
    return found


def _made_with(marks: dict[str, Entry], key: str) -> list[str]:
    keys, calls = list(marks), marks[key].get("calls")
    place = keys.index(key)
    return [
        other
        for side in (keys[place:], keys[:place][::-1])
        for other in takewhile(lambda near: marks[near].get("calls") == calls, side)
    ]
