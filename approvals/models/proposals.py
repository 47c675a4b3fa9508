import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orchestration.models.immutable import append_only


class Proposal(models.Model):
    """One version of what somebody asks for. Everything in it is material."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.TextField()
    reference = models.TextField()
    version = models.PositiveIntegerField()
    content = models.JSONField()
    digest = models.TextField()
    requester = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["reference", "version"], name="one_row_per_version")
        ]
        triggers = [append_only()]


class Review(models.Model):
    """Where one proposal version stands. The decisions are the evidence; this is their sum."""

    class Status(models.TextChoices):
        OPEN = "open", _("Awaiting review")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        CHANGES_REQUESTED = "changes_requested", _("Changes requested")
        WITHDRAWN = "withdrawn", _("Approval withdrawn")
        LAPSED = "lapsed", _("Approval lapsed")
        VOID = "void", _("No longer current")

    proposal = models.OneToOneField(Proposal, models.PROTECT, primary_key=True)
    status = models.TextField(choices=Status, default=Status.OPEN)
