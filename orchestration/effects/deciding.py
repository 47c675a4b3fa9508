"""The one transaction that decides an operation's next move, and stores each attempt."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from orchestration import stops
from orchestration.effects import senders, traffic
from orchestration.effects.cases import Case, locked_operations
from orchestration.effects.clock import after
from orchestration.effects.moves import LookUp, Move, NeedTicket, Request, Send, Settled, Wait
from orchestration.effects.rules import REVIEW_AFTER, Lane
from orchestration.effects.signatures import as_detail, as_receipt, storable, to_json
from orchestration.effects.traffic import Ticket
from orchestration.effects.values import EffectMisused
from orchestration.failures import Denied, Invalid, Stale
from orchestration.fetching import fetch
from orchestration.models.operations import (
    IN_DOUBT,
    SETTLED,
    UNSENT,
    Attempt,
    Operation,
    OperationReceipt,
)
from orchestration.models.saving import together
from orchestration.prepared import prepared

State = Operation.State
Tickets = dict[Lane, Ticket]
STOPPED = "operation.why.stopped"


def first_look(request: Request) -> Settled | NeedTicket | None:
    """Without locks: the outcome if there is one, or the ticket that a new operation will need."""
    operation = next(iter(_by_key(request.key, locked=False)), None)
    if operation is None:
        return NeedTicket("send")
    _require_same(request, operation)
    return _settled(operation) if operation.state == State.DONE else None


def decide(request: Request, tickets: Tickets) -> Move:
    effect, locked = request.effect, None
    if effect.lock:
        locked = effect.lock(intent=request.intent)
    else:
        _lock_key(request.key)
    operation = next(iter(_by_key(request.key, locked=True)), None)
    if operation is None:
        return _begin(request, tickets, locked)
    _require_same(request, operation)
    case = Case(effect, operation, request.destination, locked, request.run)
    case.catch_up()
    if operation.state == State.FAILED and _newly_approved(request, operation):
        operation.tries, operation.approval_id = 0, request.approval_id
        case.move(State.PENDING)
    return _next(request, case, tickets)


def _next(request: Request, case: Case, tickets: Tickets) -> Move:
    operation = case.operation
    if operation.state in SETTLED and not (request.observing and operation.ruled_out_at):
        if request.observing:
            case.save(next_at=None)
        return _settled(operation)
    if operation.state != State.DONE and (attempt := case.in_flight):
        return _wait(request, case, "operation.why.sending", [attempt.due_at])

    why, queued = operation.why, False
    times = case.evidence.turning_points(case.now)
    for lane, due in case.evidence.calls(case.now).items():
        if lane == "send" and not _may_send(request, operation):
            continue
        if due > case.now:
            times.append(due)
        elif lane == "send" and stops.holds_sends(operation.destination, request.run_id):
            why = STOPPED if operation.state in UNSENT else why
        elif lane not in tickets:
            return NeedTicket(lane)
        elif tickets[lane].granted and lane == "lookup":
            case.save(queued=False)
            return LookUp(operation, request.effect.stored_payload(operation.payload), case.now)
        elif tickets[lane].granted:
            if _passes_again(request, case):
                return _attempt(request, case)
            return _next(request, case, tickets)
        else:
            ticket, queued = tickets[lane], True
            times.append(traffic.turn_of(operation, case.destination, ticket))
            if lane == "send" and _kept_waiting(case, ticket):
                case.blame("unavailable", operation.detail, operation.failure_data)
                case.stall("operation.why.down")
                return _next(request, case, tickets)
            # A look-up comes before a send, unless look-ups are failing.
            if not ticket.backing_off:
                break
    return _wait(request, case, why or "operation.why.queued", times, queued=queued)


def _wait(
    request: Request, case: Case, why: str, times: list[datetime], queued: bool = False
) -> Wait:
    operation, until = case.operation, min(times, default=None)
    if request.observing and operation.state in UNSENT:
        # When to send is for the run to plan.
        return Wait(why, until, operation)
    waiters = operation.waiters
    if request.run_id and request.run_id not in waiters:
        waiters = [*waiters, request.run_id]
    case.save(next_at=until, queued=queued, waiters=waiters)
    return Wait(why, until, operation)


def _begin(request: Request, tickets: Tickets, locked: Any) -> Move:
    """A refusal here rolls everything back: no operation is stored, and the key stays free."""
    effect = request.effect
    if stops.holds_sends(request.destination.name, request.run_id):
        return Wait(STOPPED)
    chosen = _guard(request, None, locked)
    operation = Operation(
        key=request.key,
        effect=effect.name,
        has_hooks=bool(effect.lock or effect.on_change),
        destination=request.destination.name,
        reference=request.reference,
        intent=request.intent_json,
        payload=request.intent_json if chosen is None else to_json(chosen),
        approval_id=request.approval_id,
        undoes=(effect.undoes(request.intent) or "") if effect.undoes else "",
        run_id=request.run_id,
    )
    if effect.atomic:
        return _act_at_once(request, operation, locked)
    case = Case(effect, operation, request.destination, locked, request.run)
    operation.created_at = case.now
    if "send" in tickets and tickets["send"].granted:
        return _attempt(request, case)
    case.move(State.PENDING, "operation.why.queued")
    return _next(request, case, tickets)


def _act_at_once(request: Request, operation: Operation, locked: Any) -> Settled:
    effect = request.effect
    answer = effect.sender(payload=effect.stored_payload(operation.payload), key=request.key)
    receipt, now = as_receipt(answer, request.key), timezone.now()
    operation.state, operation.attempt_count, operation.receipts_seen = State.DONE, 1, 1
    attempt = Attempt(
        operation=operation,
        number=1,
        approval_id=operation.approval_id,
        run_id=request.run_id,
        started_at=now,
        ended_at=now,
        outcome=Attempt.Outcome.DONE,
    )
    row = OperationReceipt(
        operation=operation, attempt_number=1, external_id=receipt.id, data=receipt.data
    )
    with together():
        for new in (operation, attempt, row):
            new.save()
    if effect.on_change:
        effect.on_change(operation=operation, receipt=row, locked=locked)
    return Settled(operation, {"id": receipt.id, "data": receipt.data})


def _attempt(request: Request, case: Case) -> Send:
    operation, resending = case.operation, case.operation.state in IN_DOUBT
    payload = request.effect.stored_payload(operation.payload)
    grace = float(traffic.GRACE)
    if resending:
        grace = min(grace, (case.evidence.resend_until - case.now).total_seconds())
    operation.attempt_count += 1
    operation.tries += 1
    operation.approval_id, operation.run_id = request.approval_id, request.run_id
    attempt = Attempt(
        operation=operation,
        number=operation.attempt_count,
        approval_id=operation.approval_id,
        run_id=request.run_id,
        fence=request.run[1] if request.run else None,
        sender=senders.this_process(),
        started_at=case.now,
        due_at=after(case.now, grace + case.destination.timeout),
    )
    if resending:
        # The earlier attempt is as unknown as it was, so the state stays.
        operation.queued, operation.next_at = False, attempt.due_at
        operation.save()
        case.note("operation.resent")
    else:
        case.move(State.SENDING, "operation.why.sending", next_at=attempt.due_at)
    attempt.save()
    return Send(operation, attempt, payload, case.stopwatch, grace)


def _guard(request: Request, operation: Operation | None, locked: Any) -> Any:
    if request.approval:
        request.approval.require_in_force()
    guard = request.effect.guard
    chosen = guard(intent=request.intent, operation=operation, locked=locked) if guard else None
    if isinstance(chosen, bool):
        raise EffectMisused(
            f"Effect {request.effect.name}: a guard refuses by raising Invalid, Denied or Stale."
            " It returns a payload or None, not True or False."
        )
    return chosen


def _passes_again(request: Request, case: Case) -> bool:
    operation = case.operation
    try:
        with transaction.atomic():
            _guard(request, operation, case.locked)
    except (Invalid, Denied, Stale) as refusal:
        if operation.state in IN_DOUBT:
            operation.resend_refused = True
            case.doubt()
        else:
            case.blame(refusal.kind, as_detail(refusal), storable(refusal.data))
            case.move(State.FAILED, "operation.why.guard")
        return False
    return True


def _may_send(request: Request, operation: Operation) -> bool:
    """What was begun under an approval is never sent by a caller that holds none."""
    return not request.observing and bool(request.approval_id or not operation.approval_id)


def _newly_approved(request: Request, operation: Operation) -> bool:
    return operation.failure == "stale" and request.approval_id not in ("", operation.approval_id)


def _kept_waiting(case: Case, ticket: Ticket) -> bool:
    """In an outage few operations get a turn to fail in, yet all should be shown as stalled."""
    operation = case.operation
    long_enough = case.now > after(operation.changed_at, REVIEW_AFTER)
    return operation.state == State.PENDING and ticket.down and long_enough


def _settled(operation: Operation) -> Settled:
    if operation.state != State.DONE:
        return Settled(operation)
    row = operation.receipts.earliest("id")
    return Settled(operation, {"id": row.external_id, "data": row.data})


def _require_same(request: Request, operation: Operation) -> None:
    if request.observing:
        return
    if operation.effect != request.effect.name:
        raise EffectMisused(
            f"The key {request.key!r} belongs to the effect {operation.effect}, not to"
            f" {request.effect.name}. Start each effect's keys with its own prefix or, if the"
            f" function was moved, declare it with name={operation.effect!r}."
        )
    if (operation.intent, operation.destination) != (request.intent_json, request.destination.name):
        raise EffectMisused(
            f"Effect {request.effect.name}: the key {request.key!r} was already used for another"
            " payload or destination. A different action needs a different key; a payload that"
            " varies between replays must be made in a @step."
        )


@prepared
def _by_key(key: str, *, locked: bool) -> QuerySet[Operation]:
    return (locked_operations() if locked else Operation.objects).filter(key=key)


def _lock_key(key: str) -> None:
    """Two runs that meet at a new key have no row to queue on yet."""
    fetch("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [key])
