"""What the evidence about an operation allows, and when. Nothing here reads or writes."""

import random
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from orchestration.effects.clock import after
from orchestration.effects.values import Destination
from orchestration.models.operations import GIVEN_UP, IN_DOUBT, UNSENT, Attempt, Lookup, Operation

Lane = Literal["send", "lookup"]

# Seconds. An outcome that should have settled itself is shown to a person this much later.
REVIEW_AFTER = 60
# How long look-ups go on checking a person's finding that nothing happened.
WATCH_FOR = 3600


@dataclass
class Evidence:
    operation: Operation
    destination: Destination
    # Every attempt that has not been cleared, the latest, and the first that may have arrived.
    attempts: list[Attempt]
    # The latest look-up with each result, among those since the last cleared attempt.
    lookups: dict[str, Lookup]

    @property
    def doubtful(self) -> list[Attempt]:
        """A refusal speaks for its own attempt only, never for an earlier one."""
        return [
            attempt
            for attempt in self.attempts
            if attempt.number > self.operation.cleared
            and attempt.outcome in (Attempt.Outcome.OPEN, Attempt.Outcome.UNKNOWN)
        ]

    @property
    def mismatch(self) -> Lookup | None:
        found = self.lookups.get(Lookup.Result.MISMATCH)
        return found if found and found.after_attempt > self.operation.cleared else None

    @property
    def provable_at(self) -> datetime | None:
        """From when "not found" is proof. Never, while some sender may still be about to send."""
        ends = [attempt.ended_at for attempt in self.doubtful if attempt.ended_at]
        if not self.destination.proves_absence or not ends or len(ends) < len(self.doubtful):
            return None
        return after(max(ends), self.destination.settles_within or 0)

    @property
    def proven_absent(self) -> bool:
        missing, provable_at = self.lookups.get(Lookup.Result.NOT_FOUND), self.provable_at
        if not missing or not provable_at or self.mismatch:
            return False
        return missing.started_at >= provable_at

    @property
    def resend_until(self) -> datetime:
        """The key's life counts from the first attempt that the destination may have taken in."""
        seen = [each for each in self.attempts if each.outcome != Attempt.Outcome.UNAVAILABLE]
        return after((seen or self.attempts)[0].started_at, self.destination.resend_window)

    def may_resend(self, now: datetime) -> bool:
        return not self.operation.resend_refused and not self.mismatch and now < self.resend_until

    @property
    def overdue_at(self) -> datetime:
        return after(self.doubtful[0].due_at, (self.destination.settles_within or 0) + REVIEW_AFTER)

    def why_a_person(self, now: datetime) -> str:
        """The code of the reason, or "" while the destination's promises should settle it."""
        if self.mismatch:
            return "operation.why.mismatch"
        missing = self.lookups.get(Lookup.Result.NOT_FOUND)
        answered = missing and missing.after_attempt == self.operation.attempt_count
        unasked = self.destination.lookup and not answered
        if self.destination.proves_absence or self.may_resend(now) or unasked:
            if now < self.overdue_at:
                return ""
            silent = any(not attempt.ended_at for attempt in self.doubtful)
            return "operation.why.sender_silent" if silent else "operation.why.no_answer"
        if self.operation.resend_refused:
            return "operation.why.resend_refused"
        if self.destination.deduplicates_for:
            return "operation.why.key_lapsed"
        return "operation.why.not_found" if answered else "operation.why.no_promise"

    def calls(self, now: datetime) -> dict[Lane, datetime]:
        """The calls that are allowed, and when each is due. A look-up goes before a send."""
        due: dict[Lane, datetime | None] = {
            "lookup": self._lookup_due(now),
            "send": self._send_due(now),
        }
        return {lane: at for lane, at in due.items() if at}

    def turning_points(self, now: datetime) -> list[datetime]:
        """When time alone may change the verdict."""
        times = [self.resend_until] if self.operation.state in IN_DOUBT else []
        if self.operation.state == Operation.State.UNKNOWN:
            times.append(self.overdue_at)
        return [at for at in times if at > now]

    def _lookup_due(self, now: datetime) -> datetime | None:
        operation = self.operation
        if not self.destination.lookup:
            return None
        latest = max(self.lookups.values(), key=lambda lookup: lookup.started_at, default=None)
        if operation.state in IN_DOUBT:
            if not latest or latest.after_attempt < operation.attempt_count:
                return now
            due = self._again(latest.started_at, latest.ended_at, self.doubtful[0].started_at, now)
            provable_at = self.provable_at
            return min(due, provable_at) if provable_at and provable_at > latest.started_at else due
        ruled_out = operation.ruled_out_at
        if not ruled_out or operation.state not in UNSENT | GIVEN_UP:
            return None
        if not latest or latest.started_at < ruled_out:
            return now
        if now > after(ruled_out, WATCH_FOR):
            return None
        return self._again(latest.started_at, latest.ended_at, ruled_out, now)

    def _send_due(self, now: datetime) -> datetime | None:
        operation = self.operation
        if operation.state == Operation.State.PENDING and not operation.tries:
            return now
        if operation.state in IN_DOUBT and self.may_resend(now):
            last = self.attempts[-1]
            since = self.doubtful[0].started_at
            return self._again(last.started_at, last.ended_at or last.started_at, since, now)
        if operation.state not in UNSENT or operation.failure == "denied":
            return None
        if operation.hurried_at and operation.hurried_at > operation.changed_at:
            return now
        if operation.state == Operation.State.PENDING:
            pause = min(0.25 * 2 ** min(operation.tries, 10), 30)
        else:
            waited = (operation.changed_at - operation.created_at).total_seconds()
            pause = min(max(waited / 3, 10), 600)
        return self._jittered(operation.changed_at, pause)

    def _again(self, began: datetime, ended: datetime, since: datetime, now: datetime) -> datetime:
        """Wait a third as long as the doubt has lasted: quick at first, gentle in a long outage."""
        if self.operation.hurried_at and self.operation.hurried_at > began:
            return now
        return self._jittered(ended, min(max((ended - since).total_seconds() / 3, 0.5), 300))

    def _jittered(self, moment: datetime, pause: float) -> datetime:
        """Seeded, so that every worker finds the same due time in the same evidence."""
        share = random.Random(f"{self.operation.key}{moment.timestamp()}").uniform(0.6, 1)
        return after(moment, pause * share)
