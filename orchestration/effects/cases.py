"""An operation under its locks, and every change of its state.

Senders and look-ups only add evidence. `catch_up` derives the state from it, so whoever next
holds the locks finishes what a dead worker left half recorded.
"""

from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from orchestration import audit, wake
from orchestration.effects import clock, senders
from orchestration.effects.definition import EFFECTS, Effect
from orchestration.effects.rules import Evidence
from orchestration.effects.values import Destination
from orchestration.models.operations import (
    GIVEN_UP,
    IN_DOUBT,
    SETTLED,
    UNSENT,
    Attempt,
    Operation,
    OperationReceipt,
)
from orchestration.refusals import Conflict

State, Outcome = Operation.State, Attempt.Outcome
REFUSALS = (Outcome.INVALID, Outcome.DENIED, Outcome.STALE)


def effect_of(operation: Operation) -> Effect:
    """An effect that this process has not loaded can still be settled, if it has no hooks."""
    if operation.effect in EFFECTS:
        return EFFECTS[operation.effect]
    if operation.has_hooks:
        raise Conflict(
            _("The code of %(effect)s is not loaded. List its module in the workflows setting.")
            % {"effect": operation.effect}
        )
    return Effect(lambda: None, key=str, destination=Destination(operation.destination))


def destination_of(operation: Operation) -> Destination:
    """What its destination promises today: nothing, if it has left the settings or the code."""
    try:
        effect = effect_of(operation)
        return effect.destination_of(effect.stored_intent(operation.intent, operation.payload))
    except Exception:
        return Destination(operation.destination)


def locked_operations() -> QuerySet[Operation]:
    return Operation.objects.select_for_update(no_key=True)


class Case:
    """Lives for one transaction. `run` is the id and fence of the run that is asking, if any."""

    def __init__(
        self,
        effect: Effect,
        operation: Operation,
        destination: Destination,
        locked: Any,
        run: tuple[UUID, int] | None = None,
    ) -> None:
        self.effect, self.operation, self.destination = effect, operation, destination
        self.locked, self.run = locked, run
        self.stopwatch, self.now = clock.Stopwatch(), clock.now()

    @classmethod
    def lock(cls, operation: Operation) -> "Case":
        """Take the application's locks, then the operation's, and apply any new evidence."""
        effect = effect_of(operation)
        locked = None
        if effect.lock:
            locked = effect.lock(intent=effect.stored_intent(operation.intent, operation.payload))
        case = cls(
            effect, locked_operations().get(pk=operation.pk), destination_of(operation), locked
        )
        case.catch_up()
        return case

    @cached_property
    def evidence(self) -> Evidence:
        operation = self.operation
        seen = operation.attempts.exclude(outcome=Outcome.UNAVAILABLE).order_by("number")
        first = Q(number__in=seen.values("number")[:1])
        attempts = operation.attempts.filter(first | Q(number__gte=operation.cleared))
        lookups = operation.lookups.filter(after_attempt__gte=operation.cleared)
        latest = lookups.order_by("result", "-started_at").distinct("result")
        return Evidence(
            operation, self.destination, list(attempts), {row.result: row for row in latest}
        )

    @property
    def in_flight(self) -> Attempt | None:
        """The attempt whose sender is expected to report any moment now."""
        last = self.evidence.doubtful[-1] if self.evidence.doubtful else None
        if not last or last.outcome or self.now >= last.due_at:
            return None
        taken_over = self.run and self.run[0] == last.run_id and self.run[1] != last.fence
        return None if taken_over and last.sender != senders.this_process() else last

    def catch_up(self) -> None:
        operation = self.operation
        receipts = list(operation.receipts.order_by("id"))
        if len(receipts) > operation.receipts_seen:
            self._take(receipts)
        if operation.state in SETTLED or operation.cleared == operation.attempt_count:
            return
        self._end_attempts_of_dead_senders()
        evidence = self.evidence
        if not evidence.doubtful:
            self.clear("operation.why.unavailable")
        elif evidence.proven_absent:
            self.note("operation.absent")
            self.clear("operation.why.absent")
        elif not self.in_flight:
            self.doubt()

    def doubt(self) -> None:
        operation, evidence = self.operation, self.evidence
        last = evidence.attempts[-1]
        if last.outcome in REFUSALS:
            operation.resend_refused = True
        detail = evidence.mismatch.detail if evidence.mismatch else last.detail
        self.blame("unknown", detail)
        why = evidence.why_a_person(self.now)
        if why and self.effect.when_unknown == "record":
            self.move(State.UNCONFIRMED, "operation.why.unconfirmed")
        elif why:
            self.move(State.NEEDS_REVIEW, why)
        elif operation.state not in IN_DOUBT:
            self.move(State.UNKNOWN, "operation.why.checking")

    def clear(self, why: str) -> None:
        """No attempt so far had any effect. The latest one's answer says what follows."""
        operation, last = self.operation, self.evidence.attempts[-1]
        operation.cleared, operation.resend_refused = operation.attempt_count, False
        refused = last.outcome in REFUSALS
        self.blame(last.outcome if refused else "unavailable", last.detail, last.data)
        if last.outcome == Outcome.DENIED:
            self.stall("operation.why.denied")
        elif refused:
            self.move(State.FAILED, "operation.why.refused")
        elif operation.tries >= self.destination.attempts:
            self.stall("operation.why.down")
        else:
            self.move(State.PENDING, why)

    def stall(self, why: str) -> None:
        if self.effect.when_stalled == "wait":
            self.move(State.STALLED, why)
        else:
            self.move(State.FAILED, "operation.why.given_up")

    def blame(self, failure: str, detail: str = "", data: dict[str, Any] | None = None) -> None:
        operation = self.operation
        operation.failure, operation.detail, operation.failure_data = failure, detail, data or {}

    def move(
        self,
        state: str,
        why: str = "",
        receipt: OperationReceipt | None = None,
        next_at: datetime | None = None,
    ) -> None:
        operation = self.operation
        operation.why = why
        if state == operation.state:
            operation.save()
            return
        operation.state, operation.changed_at, operation.queued = state, self.now, False
        watched = state in GIVEN_UP and operation.ruled_out_at
        operation.next_at = (next_at or self.now) if state not in SETTLED or watched else None
        operation.save()
        self.announce(receipt)

    def announce(self, receipt: OperationReceipt | None = None) -> None:
        operation = self.operation
        # Probing a destination that is down would bury the timeline.
        probing = operation.tries > self.destination.attempts and operation.state in (
            State.SENDING,
            State.STALLED,
        )
        if not probing:
            self.note(f"operation.{operation.state}")
        if self.effect.on_change:
            clash = self.effect.on_change(operation=operation, receipt=receipt, locked=self.locked)
            if clash and receipt:
                self._flag(str(clash))
            if operation.state in UNSENT:
                # The hook may have withdrawn it.
                operation.refresh_from_db()
        if operation.undoes and operation.state in GIVEN_UP:
            self._flag("operation.clash.not_undone")
        self.wake_waiters()

    def wake_waiters(self) -> None:
        asking = self.run[0] if self.run else None
        if others := [run_id for run_id in self.operation.waiters if run_id != asking]:
            wake(*others)

    def note(self, code: str, actor: Any = None, **data: Any) -> None:
        operation = self.operation
        audit.record(
            code,
            reference=operation.reference,
            actor=actor,
            manual=actor is not None,
            operation=operation.id,
            destination=operation.destination,
            attempt=operation.attempt_count,
            **data,
        )

    def save(self, **values: Any) -> None:
        changed = [name for name in values if getattr(self.operation, name) != values[name]]
        for name in changed:
            setattr(self.operation, name, values[name])
        self.operation.save(update_fields=changed)

    def _end_attempts_of_dead_senders(self) -> None:
        for attempt in self.evidence.doubtful:
            if not attempt.outcome and senders.is_gone(attempt.sender):
                attempt.outcome, attempt.ended_at = Outcome.UNKNOWN, clock.now()
                attempt.detail = "The sending process ended before it recorded a reply"
                attempt.save(update_fields=["outcome", "ended_at", "detail"])

    def _take(self, receipts: list[OperationReceipt]) -> None:
        """A receipt is believed whenever it comes, even after we had concluded otherwise."""
        operation = self.operation
        fresh, operation.receipts_seen = receipts[operation.receipts_seen :], len(receipts)
        replies = [receipt for receipt in fresh if receipt.source != receipt.Source.FINDING]
        late = [receipt for receipt in replies if receipt.attempt_number <= operation.cleared]
        if late:
            self.note("operation.contradicted")
        self.blame("")
        self.move(State.DONE, receipt=receipts[0])
        self.save(next_at=None)
        sent_again = late and operation.attempts.filter(
            number__gt=operation.cleared, outcome__in=[Outcome.OPEN, Outcome.UNKNOWN, Outcome.DONE]
        )
        if {receipt.external_id for receipt in fresh} - {receipts[0].external_id}:
            self._flag("operation.clash.two_receipts")
        elif sent_again and not self.evidence.may_resend(self.now):
            self._flag("operation.clash.sent_again")

    def _flag(self, clash: str) -> None:
        self.save(clash=clash, changed_at=self.now)
        self.note("operation.clash")
