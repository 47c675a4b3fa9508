import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orchestration.models.immutable import append_only


class Operation(models.Model):
    """One intent to act on the outside world, under one stable key."""

    class State(models.TextChoices):
        PENDING = "pending", _("Waiting to send")
        SENDING = "sending", _("Sending")
        STALLED = "stalled", _("Stalled")
        UNKNOWN = "unknown", _("Outcome unknown")
        NEEDS_REVIEW = "needs_review", _("Needs a person")
        DONE = "done", _("Done")
        FAILED = "failed", _("Refused")
        CLOSED = "closed", _("Withdrawn")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    key = models.TextField(unique=True)
    effect = models.TextField()
    destination = models.TextField()
    reference = models.TextField(blank=True, db_index=True)
    intent = models.JSONField()
    payload = models.JSONField()
    state = models.TextField(choices=State)
    failure = models.TextField(blank=True)
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)


class OperationReceipt(models.Model):
    """A destination's word, or an administrator's finding, that an operation took effect."""

    operation = models.ForeignKey(Operation, models.PROTECT, related_name="receipts")
    external_id = models.TextField()
    data = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        triggers = [append_only()]
