"""Operations, and the evidence from which their state follows."""

import uuid

import pgtrigger
from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orchestration.models.immutable import append_only
from orchestration.models.labels import ListedOften
from orchestration.models.saving import SavedOften
from orchestration.wording import say


class Operation(ListedOften, SavedOften):
    """One intent to act on the outside world, under one stable key."""

    class State(models.TextChoices):
        PENDING = "pending", _("Waiting to send")
        SENDING = "sending", _("Sending")
        STALLED = "stalled", _("Stalled")
        UNKNOWN = "unknown", _("Outcome unknown")
        NEEDS_REVIEW = "needs_review", _("Needs a person")
        # A routine action whose unknown outcome is only recorded: nobody is asked to settle it.
        UNCONFIRMED = "unconfirmed", _("Sent, not confirmed")
        DONE = "done", _("Done")
        FAILED = "failed", _("Refused")
        CLOSED = "closed", _("Withdrawn")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    key = models.TextField()
    effect = models.TextField()
    # The effect has `lock` or `on_change`, so only a process that has loaded it may move this.
    has_hooks = models.BooleanField(default=False)
    destination = models.TextField()
    reference = models.TextField(blank=True)
    intent = models.JSONField()
    payload = models.JSONField()
    approval_id = models.TextField(blank=True)
    # For a compensation, the key of the operation that it reverses.
    undoes = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    state = models.TextField(choices=State)
    changed_at = models.DateTimeField(default=timezone.now)
    # The reason for the state, as a wording's code.
    why = models.TextField(blank=True)
    # The latest failure: its class, message and data.
    failure = models.TextField(blank=True)
    detail = models.TextField(blank=True)
    failure_data = models.JSONField(default=dict)
    # Settled, yet a person must look: the application's sentence, or a wording's code.
    clash = models.TextField(blank=True)

    attempt_count = models.PositiveIntegerField(default=0)
    # Attempts up to this number are known to have had no effect.
    cleared = models.PositiveIntegerField(default=0)
    # Attempts since the start, or since a person last asked for another go.
    tries = models.PositiveIntegerField(default=0)
    receipts_seen = models.PositiveIntegerField(default=0)
    # The guard or the destination refused a repeat while an earlier attempt was in doubt.
    resend_refused = models.BooleanField(default=False)

    next_at = models.DateTimeField(null=True)
    # Backoff that began before this moment is over.
    hurried_at = models.DateTimeField(null=True)
    # When a person last found that it did not happen. Look-ups go on for a while afterwards.
    ruled_out_at = models.DateTimeField(null=True)
    # Due, and held back only by the destination's limits.
    queued = models.BooleanField(default=False)
    # The run that last asked for this, and the runs to wake when it changes.
    run_id = models.UUIDField(null=True)
    waiters = ArrayField(models.UUIDField(), default=list)

    class Meta:
        indexes = [
            models.Index(fields=["reference"], name="operation_by_reference"),
            models.Index(
                fields=["next_at"], condition=Q(next_at__isnull=False), name="operation_due"
            ),
            models.Index(
                fields=["state", "destination", "created_at"],
                condition=~Q(state="done"),
                name="operation_not_done",
            ),
            models.Index(fields=["changed_at"], condition=~Q(clash=""), name="operation_clashing"),
            models.Index(fields=["undoes"], condition=~Q(undoes=""), name="operation_undoing"),
            models.Index(fields=["created_at", "id"], name="operation_by_age"),
        ]
        constraints = [models.UniqueConstraint(fields=["key"], name="one_operation_per_key")]
        triggers = [
            pgtrigger.ReadOnly(
                name="operation_keeps_its_intent", fields=["key", "intent", "payload"]
            ),
            # Forgetting a key would let its action happen again.
            pgtrigger.Protect(name="operation_is_kept", operation=pgtrigger.Delete),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def reason(self) -> str:
        return say(self.why, {"destination": self.destination}) if self.why else ""

    @property
    def clash_text(self) -> str:
        if self.clash.startswith("operation."):
            return say(self.clash, {"destination": self.destination})
        return self.clash


IN_DOUBT = frozenset({Operation.State.UNKNOWN, Operation.State.NEEDS_REVIEW})
# Provably nothing has happened, and it may yet be sent.
UNSENT = frozenset({Operation.State.PENDING, Operation.State.STALLED})
# Provably nothing has happened, and nothing will.
GIVEN_UP = frozenset({Operation.State.FAILED, Operation.State.CLOSED})
SETTLED = GIVEN_UP | {Operation.State.DONE, Operation.State.UNCONFIRMED}


class Attempt(SavedOften):
    """One send, stored before any byte leaves. Its end is written once."""

    class Outcome(models.TextChoices):
        OPEN = "", _("No result recorded")
        DONE = "done", _("Receipt received")
        UNAVAILABLE = "unavailable", _("Not processed")
        INVALID = "invalid", _("Refused")
        DENIED = "denied", _("Not allowed")
        STALE = "stale", _("Out of date")
        UNKNOWN = "unknown", _("Outcome unknown")

    operation = models.ForeignKey(
        Operation, models.PROTECT, related_name="attempts", db_index=False
    )
    number = models.PositiveIntegerField()
    approval_id = models.TextField(blank=True)
    run_id = models.UUIDField(null=True)
    fence = models.BigIntegerField(null=True)
    # The process that sends; see orchestration.effects.senders.
    sender = models.TextField(blank=True)
    started_at = models.DateTimeField(default=timezone.now)
    # When a healthy sender will have reported. A frozen one may still send afterwards.
    due_at = models.DateTimeField(default=timezone.now)

    ended_at = models.DateTimeField(null=True)
    outcome = models.TextField(choices=Outcome, blank=True)
    detail = models.TextField(blank=True)
    data = models.JSONField(default=dict)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["operation", "number"], name="one_attempt_per_number")
        ]
        triggers = [
            pgtrigger.Protect(name="attempt_is_kept", operation=pgtrigger.Delete),
            pgtrigger.Protect(
                name="attempt_ends_once",
                operation=pgtrigger.Update,
                condition=pgtrigger.Condition("OLD.outcome <> '' OR NEW.outcome = ''"),
            ),
            pgtrigger.ReadOnly(
                name="attempt_keeps_its_start",
                exclude=["ended_at", "outcome", "detail", "data"],
            ),
        ]

    def __str__(self) -> str:
        return f"Attempt {self.number}"


class Lookup(SavedOften):
    """One question to the destination about a key."""

    class Result(models.TextChoices):
        FOUND = "found", _("Found")
        NOT_FOUND = "not_found", _("Not found")
        MISMATCH = "mismatch", _("Found, but different or more than once")
        NO_ANSWER = "no_answer", _("No answer")

    operation = models.ForeignKey(Operation, models.PROTECT, related_name="lookups")
    after_attempt = models.PositiveIntegerField(default=0)
    # "Not found" speaks for the moment of asking, however late the answer came.
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(default=timezone.now)
    result = models.TextField(choices=Result)
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        triggers = [append_only()]

    def __str__(self) -> str:
        return self.result


class Finding(models.Model):
    """A person's decision about an unknown outcome, with their evidence."""

    class Verdict(models.TextChoices):
        HAPPENED = "happened", _("It happened")
        DID_NOT_HAPPEN = "did_not_happen", _("It did not happen")

    operation = models.ForeignKey(Operation, models.PROTECT, related_name="findings")
    after_attempt = models.PositiveIntegerField(default=0)
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    verdict = models.TextField(choices=Verdict)
    receipt_id = models.TextField(blank=True)
    evidence = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        triggers = [append_only()]

    def __str__(self) -> str:
        return self.verdict


class OperationReceipt(SavedOften):
    """A destination's word, or an administrator's finding, that an operation took effect."""

    class Source(models.TextChoices):
        REPLY = "reply", _("The destination's reply")
        LOOKUP = "lookup", _("A look-up")
        FINDING = "finding", _("An administrator's finding")

    operation = models.ForeignKey(Operation, models.PROTECT, related_name="receipts")
    source = models.TextField(choices=Source, default=Source.REPLY)
    # The attempt that was answered, or the latest one when the receipt came another way.
    attempt_number = models.PositiveIntegerField(default=0)
    external_id = models.TextField()
    data = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        triggers = [append_only()]

    def __str__(self) -> str:
        return self.external_id


class DestinationState(SavedOften):
    """The limits and backoff that all workers share for one destination."""

    name = models.TextField(primary_key=True)
    # Calls in progress: each operation's key, and when its place is forfeit (epoch seconds).
    calls = models.JSONField(default=dict)
    # The earliest next call of any kind: by the rate limit, and by the destination's Retry-After.
    next_call_at = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(null=True)
    # Sends and look-ups back off apart, so that a broken look-up does not stop the sends.
    send_failures = models.PositiveIntegerField(default=0)
    send_at = models.DateTimeField(null=True)
    lookup_failures = models.PositiveIntegerField(default=0)
    lookup_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name
