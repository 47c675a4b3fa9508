"""A destination's concurrency cap, rate limit and backoff, shared by all workers.

Each function is a short transaction of its own, so the shared row is never locked together with
an application's rows.
"""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from orchestration import wake
from orchestration.effects import clock
from orchestration.effects.clock import after
from orchestration.effects.rules import Lane
from orchestration.effects.values import Destination
from orchestration.models.operations import IN_DOUBT, UNSENT, DestinationState, Operation

# Seconds that a caller may take between storing an attempt and starting to send it.
GRACE = 5
# A turn under the rate limit that is nearer than this is waited for in the worker.
NEAR = 1
LONGEST_PAUSE = 10
LONGEST_RETRY_AFTER = 86_400
# After more failures in a row than this the destination is down, and gets one call at a time.
SHAKY = 3


@dataclass(frozen=True)
class Ticket:
    """Leave to call after `delay` seconds or, if not granted, when to ask again."""

    lane: Lane
    granted: bool
    at: datetime
    delay: float = 0
    failures: int = 0
    backing_off: bool = False

    @property
    def down(self) -> bool:
        return self.backing_off and self.failures > SHAKY


def admit(destination: Destination, key: str, lane: Lane) -> Ticket:
    """An operation has one place at most, so taking over from a dead worker reuses its place."""
    with transaction.atomic():
        state, now = _lock(destination.name), clock.now()
        failures = getattr(state, f"{lane}_failures")
        open_at = max(now, getattr(state, f"{lane}_at") or now, state.retry_at or now)
        if open_at > now:
            return Ticket(lane, False, open_at, failures=failures, backing_off=True)
        calls = _others(state, key, now)
        if not _has_room(destination, key, lane, len(calls)):
            return Ticket(lane, False, after(now, NEAR))
        turn = max(now, state.next_call_at or now)
        if turn > after(now, NEAR):
            return Ticket(lane, False, after(turn, -NEAR / 2))
        state.calls = {**calls, key: turn.timestamp() + GRACE + destination.timeout}
        state.next_call_at = after(turn, 1 / destination.rate) if destination.rate else None
        if failures > SHAKY:
            setattr(state, f"{lane}_at", after(turn, _pause(failures)))
        state.save()
    return Ticket(lane, True, turn, (turn - now).total_seconds(), failures)


def release(
    destination: Destination,
    key: str,
    ticket: Ticket,
    outcome: str | None = None,
    retry_after: float | None = None,
) -> None:
    """Give the place back, with how the call went; None if no call was made."""
    lane = ticket.lane
    with transaction.atomic():
        state, now = _lock(destination.name), clock.now()
        state.calls = _others(state, key, now)
        before = failures = getattr(state, f"{lane}_failures")
        open_at = getattr(state, f"{lane}_at")
        if outcome is None:
            open_at = None if ticket.failures > SHAKY else open_at
        elif outcome not in ("unavailable", "unknown"):
            failures, open_at = 0, None
        elif ticket.failures >= failures:
            # Calls that left together fail together, and count once.
            failures += 1
            if outcome == "unknown" and (destination.proves_absence or destination.resend_window):
                # Such outcomes settle by themselves, so they slow the sends but never halt them.
                failures = max(before, min(failures, SHAKY))
            open_at = after(now, _pause(failures))
        setattr(state, f"{lane}_failures", failures)
        setattr(state, f"{lane}_at", open_at)
        if retry_after and retry_after > 0:
            asked = after(now, min(retry_after, LONGEST_RETRY_AFTER))
            state.retry_at = max(asked, state.retry_at or asked)
        state.save()
    if before >= SHAKY and not failures:
        _hurry_backlog(destination.name, now)
    closed_until = max(open_at or now, state.retry_at or now)
    if closed_until <= now and (state.next_call_at or now) <= after(now, NEAR):
        _wake_queue(destination.name, destination.concurrency - len(state.calls))


def sends_arrive(name: str) -> None:
    """A look-up found one, so only replies are lost. That slows sends, but never halts them."""
    DestinationState.objects.filter(name=name, send_failures__gte=SHAKY).update(
        send_failures=SHAKY - 1, send_at=None
    )


def reopen(name: str) -> None:
    """Let the next call through now, because a person asks. Retry-After still holds."""
    DestinationState.objects.filter(name=name).update(send_at=None, lookup_at=None)


def turn_of(operation: Operation, destination: Destination, ticket: Ticket) -> datetime:
    """Spread the queue out, oldest first, so that it does not all wake for one free place."""
    ahead = _queue(operation.destination).filter(created_at__lt=operation.created_at).count()
    return after(ticket.at, ahead / (destination.rate or 20))


def _has_room(destination: Destination, key: str, lane: Lane, busy: int) -> bool:
    """Up to half the places are kept for doubts that wait, or new sends could crowd them out."""
    free, half = destination.concurrency - busy, destination.concurrency // 2
    if lane == "lookup" or not 0 < free <= half:
        return free > 0
    doubts = list(_queue(destination.name).filter(state__in=IN_DOUBT).values_list("key", flat=True))
    return key in doubts or free > len(doubts)


def _pause(failures: int) -> float:
    return min(0.125 * 2 ** min(failures, 10), LONGEST_PAUSE)


def _lock(name: str) -> DestinationState:
    return DestinationState.objects.select_for_update().get_or_create(name=name)[0]


def _others(state: DestinationState, key: str, now: datetime) -> dict[str, float]:
    return {k: end for k, end in state.calls.items() if k != key and end > now.timestamp()}


def _unsettled(name: str) -> QuerySet[Operation]:
    return Operation.objects.filter(destination=name, state__in=UNSENT | IN_DOUBT)


def _queue(name: str) -> QuerySet[Operation]:
    return _unsettled(name).filter(queued=True).order_by("created_at")


def _wake_queue(name: str, places: int) -> None:
    _wake(_queue(name)[: max(places, 0)])


def _hurry_backlog(name: str, now: datetime) -> None:
    """The destination is back: whatever was backing off joins the queue."""
    with transaction.atomic():
        waiting = _unsettled(name).filter(next_at__gt=now)
        free = waiting.select_for_update(no_key=True, skip_locked=True)
        ids = list(free.values_list("pk", flat=True))
        Operation.objects.filter(pk__in=ids).update(hurried_at=now, next_at=now)
    _wake(Operation.objects.filter(pk__in=ids))


def _wake(operations: QuerySet[Operation]) -> None:
    if run_ids := {run for runs in operations.values_list("waiters", flat=True) for run in runs}:
        wake(*run_ids)
