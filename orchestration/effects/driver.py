"""Taking an operation from its intent to its outcome: decide, call, and decide again."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.db import DatabaseError, InterfaceError, transaction

from orchestration.context import RunContext, get_run_context
from orchestration.effects import actions, calls, deciding, traffic
from orchestration.effects.compensation import open_blocks
from orchestration.effects.definition import Effect
from orchestration.effects.moves import LookUp, Move, NeedTicket, Request, Send, Settled, Wait
from orchestration.effects.signatures import storable, to_json
from orchestration.effects.values import Approval, EffectMisused, Receipt, Withdrawn
from orchestration.failures import Denied, Invalid, Stale, Unavailable, Unknown
from orchestration.models import Operation
from orchestration.pool import in_pool

State = Operation.State
Transact = Callable[..., Awaitable[Move]]
FAILURES = {failure.kind: failure for failure in (Unavailable, Invalid, Denied, Stale, Unknown)}
# Seconds between looks at an operation, for a caller that cannot be woken.
POLL = 0.2
FOR_A_PERSON = (State.STALLED, State.NEEDS_REVIEW)


async def perform(effect: Effect, intent: Any, approval: Approval | None) -> Receipt:
    ctx = get_run_context()
    if ctx and ctx.in_step:
        raise EffectMisused(
            f"Effect {effect.name} was called inside a step, which may run again and choose"
            " differently. Return the payload from the step and call the effect from the workflow."
        )
    request = Request(
        effect,
        effect.key_of(intent),
        intent,
        _as_json(effect, intent),
        effect.destination_of(intent),
        approval,
        ctx.reference if ctx else "",
        (ctx.run_id, ctx.fence) if ctx and ctx.in_database else None,
    )
    if approval is not None and to_json(approval.content, like=intent) != request.intent_json:
        raise Stale(
            f"Effect {effect.name}: this is not the payload that was approved.",
            data={"why": "operation.why.not_approved"},
        )

    work = partial(_see_through, request, ctx)
    return Receipt(**await effect.journalled(request.key, _digest(request), work))


async def advance(request: Request, transact: Transact | None = None) -> Settled | Wait:
    """Make every call that is due, until the operation is settled or has to wait."""
    transact = transact or _unfenced
    if request.effect.atomic:
        move = await transact(deciding.decide, request, {})
        assert isinstance(move, Settled | Wait)
        return move
    while True:
        tickets: deciding.Tickets = {}
        move = await _next_move(request, transact, tickets)
        if isinstance(move, Send):
            await calls.send(request, move, tickets["send"])
        elif isinstance(move, LookUp):
            await calls.look_up(request, move, tickets["lookup"])
        else:
            assert not isinstance(move, NeedTicket)
            return move


async def _next_move(request: Request, transact: Transact, tickets: deciding.Tickets) -> Move:
    move: Move | None = None if request.observing else await read(deciding.first_look, request)
    try:
        while move is None or isinstance(move, NeedTicket):
            if move:
                ticket = await read(traffic.admit, request.destination, request.key, move.lane)
                tickets[move.lane] = ticket
                await asyncio.sleep(ticket.delay)
            move = await transact(deciding.decide, request, tickets)
        return move
    finally:
        held = [ticket for ticket in tickets.values() if ticket.granted]
        if held and not isinstance(move, Send | LookUp):
            # A place that cannot be given back expires.
            with suppress(DatabaseError, InterfaceError):
                await in_pool(traffic.release, request.destination, request.key, held[0])


async def _see_through(request: Request, ctx: RunContext | None) -> dict[str, Any]:
    """A worker parks the run. Any other caller waits here, for as long as no person is needed."""
    for block in () if request.effect.is_compensation else open_blocks.get():
        await block.require_standing(before=request.key)
    if not request.run:
        await read(actions.hurry, Operation.objects.filter(key=request.key))
    while isinstance(move := await advance(request, ctx.transact if ctx else None), Wait):
        stopped = move.operation is None or move.why == deciding.STOPPED
        stuck = move.operation if move.operation and move.operation.state in FOR_A_PERSON else None
        if ctx and request.run and (ctx.on_worker or stopped or stuck):
            await ctx.park(move.why, until=move.until)
        # With no run to park, the operation stays as it is for the next call with its key.
        if stopped:
            raise Unavailable(f"Sending to {request.destination.name} has been stopped.")
        if stuck:
            return _outcome(Settled(stuck))
        await asyncio.sleep(POLL)
    return _outcome(move)


def _outcome(settled: Settled) -> dict[str, Any]:
    operation = settled.operation
    if settled.receipt:
        return settled.receipt
    if operation.state == State.CLOSED:
        raise Withdrawn(f"The operation {operation.key} was withdrawn.")
    raise FAILURES[operation.failure](
        operation.detail or operation.reason, data=operation.failure_data
    )


def _as_json(effect: Effect, intent: Any) -> Any:
    try:
        plain = to_json(intent)
    except ValueError as error:
        raise EffectMisused(f"Effect {effect.name}: the payload must be JSON. {error}") from error
    if plain is None or storable(plain) != plain:
        raise Invalid(f"Effect {effect.name}: a payload cannot be None, or hold NUL or NaN.")
    return plain


def _digest(request: Request) -> str:
    """With the payload in it, a changed payload is not hidden by the recorded outcome."""
    text = json.dumps([request.intent_json, request.approval_id], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


async def read(function: Callable[..., Any], *arguments: Any) -> Any:
    """Through the run if there is one, so that a database outage only interrupts it."""
    ctx = get_run_context()
    return await (ctx.read if ctx else in_pool)(function, *arguments)


async def _unfenced(function: Callable[..., Move], *arguments: Any) -> Move:
    return await in_pool(transaction.atomic(function), *arguments)
