"""Making a send or a look-up, outside any transaction, and seeing its result stored."""

import asyncio
import contextvars
import inspect
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from django.db import InterfaceError, InternalError, OperationalError

from orchestration import faults
from orchestration.effects import recording, traffic
from orchestration.effects.moves import LookUp, Request, Send
from orchestration.effects.recording import Report
from orchestration.effects.signatures import Function, as_detail, as_receipt, storable
from orchestration.effects.traffic import Ticket
from orchestration.effects.values import Mismatch
from orchestration.failures import Denied, Failure, Invalid, Stale, Unavailable
from orchestration.models.operations import Attempt, Lookup
from orchestration.pool import in_pool
from orchestration.replay import threads

logger = logging.getLogger(__name__)
Outcome, Result = Attempt.Outcome, Lookup.Result

# Seconds between tries at storing a result while the database is away: ten minutes in all.
STORING_PAUSES = [0.1, 0.2, 0.5, *[1] * 600]

_under_way: set[asyncio.Task[None]] = set()


async def send(request: Request, move: Send, ticket: Ticket) -> None:
    """The send outlives a cancelled run or a lost lease, so that its receipt is still kept."""
    await _detached(_send(request, move, ticket), request.destination.timeout + move.grace)


async def finish(patience: float) -> None:
    """Before the event loop closes: let the calls that are under way on it report."""
    loop = asyncio.get_running_loop()
    if ours := [task for task in list(_under_way) if task.get_loop() is loop]:
        await asyncio.wait(ours, timeout=patience)


async def look_up(request: Request, move: LookUp, ticket: Ticket) -> None:
    await _detached(_look_up(request, move, ticket), None)


async def _look_up(request: Request, move: LookUp, ticket: Ticket) -> None:
    assert request.effect.lookup
    try:
        async with asyncio.timeout(request.destination.timeout):
            found = await _call(request.effect.lookup, move.payload, request.key)
        report = _found(found, request.key)
    except Mismatch as mismatch:
        report = Report(Result.MISMATCH, detail=as_detail(mismatch.evidence))
    except Exception as error:
        report = _failed(Result.NO_ANSWER, error, request)
    faults.point("effect.looked_up", key=request.key)
    await _store(recording.add_lookup, move, report)
    if report.outcome == Result.FOUND:
        await _store(traffic.sends_arrive, request.destination.name)
    outcome = "unavailable" if report.outcome == Result.NO_ANSWER else "done"
    await _conclude(request, move, ticket, outcome, report)


async def _send(request: Request, move: Send, ticket: Ticket) -> None:
    sender, late = request.effect.sender, False

    def unless_late() -> None:
        nonlocal late
        if late := move.stopwatch.seconds > move.grace:
            raise Unavailable("Not sent: the worker was held up after it had stored the attempt")
        faults.point("effect.before_send", key=request.key)

    faults.point("effect.attempt_stored", key=request.key)
    try:
        # A thread cannot be stopped, so its attempt has not ended until it returns.
        async with asyncio.timeout(request.destination.timeout if sender.is_async else None):
            answer = await _call(sender, move.payload, request.key, unless_late)
        if answer is False:
            raise TypeError("A sender reports a refusal by raising, not by returning False")
        report = Report(Outcome.DONE, as_receipt(answer, request.key))
    except (Unavailable, Invalid, Denied, Stale) as refusal:
        report = _failed(refusal.kind, refusal, request)
    except Exception as error:
        report = _failed(Outcome.UNKNOWN, error, request)
    faults.point("effect.after_send", key=request.key)
    await _store(recording.end_attempt, move, report)
    faults.point("effect.reply_stored", key=request.key)
    await _conclude(request, move, ticket, None if late else report.outcome, report)


async def _conclude(
    request: Request, move: Send | LookUp, ticket: Ticket, outcome: str | None, report: Report
) -> None:
    destination = request.destination
    await _store(traffic.release, destination, request.key, ticket, outcome, report.retry_after)
    await _store(recording.apply, move.operation)
    faults.point("effect.state_stored", key=request.key)


async def _call(
    function: Function, payload: Any, key: str, first: Callable[[], None] = lambda: None
) -> Any:
    def call() -> Any:
        first()
        return function(payload=payload, key=key)

    answer = call() if function.is_async else await threads.steps.run(call)
    return await answer if inspect.isawaitable(answer) else answer


def _found(found: Any, key: str) -> Report:
    """A search's list of results is taken for what it says, never for a receipt."""
    if isinstance(found, list | tuple):
        if len(found) > 1:
            raise Mismatch(f"Found {len(found)} times")
        found = found[0] if found else None
    if found is None or found is False:
        return Report(Result.NOT_FOUND)
    if not found:
        raise ValueError("A look-up returns a receipt, or None if the key was not acted on")
    return Report(Result.FOUND, as_receipt(found, key))


def _failed(outcome: str, error: Exception, request: Request) -> Report:
    if isinstance(error, Failure):
        return Report(outcome, None, as_detail(error), storable(error.data), error.retry_after)
    if isinstance(error, TimeoutError):
        return Report(outcome, detail=f"No reply within {request.destination.timeout:g} s")
    logger.warning("Call for %s raised", request.key, exc_info=error)
    # Only the class is kept: another library's message may quote an address with its password.
    return Report(outcome, detail=type(error).__name__)


async def _store(function: Callable[..., None], *arguments: Any) -> None:
    for pause in STORING_PAUSES:
        with suppress(OperationalError, InterfaceError, InternalError):
            return await in_pool(function, *arguments)
        await asyncio.sleep(pause)
    return await in_pool(function, *arguments)


async def _detached(work: Coroutine[Any, Any, None], patience: float | None) -> None:
    # Created outside the run's context, or the run would own the task and cancel it on stopping.
    task = contextvars.Context().run(asyncio.create_task, work)
    _under_way.add(task)
    task.add_done_callback(_under_way.discard)
    with suppress(TimeoutError):
        async with asyncio.timeout(patience):
            await asyncio.shield(task)
