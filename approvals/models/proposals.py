import uuid

import pgtrigger
from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from approvals.drafts import Draft
from orchestration.models.immutable import append_only
from orchestration.models.labels import ListedOften
from orchestration.models.saving import SavedOften


def people_field() -> ArrayField:
    """User ids as text, which suits any user model's key."""
    return ArrayField(models.TextField(), default=list)


class Proposal(SavedOften):
    """One version of what somebody asks for. Everything in it is material."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.TextField()
    reference = models.TextField()
    version = models.PositiveIntegerField()
    title = models.TextField(blank=True)
    content = models.JSONField()
    digest = models.TextField()
    requester = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # The person it is for, whose supervisor reviews it.
    subject = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # Everyone who may not approve it, the two above included.
    parties = people_field()
    due_at = models.DateTimeField(null=True)
    facets = models.JSONField(default=dict)
    provenance = models.JSONField(default=dict)
    evidence = models.JSONField(default=dict)
    # No foreign key: approvals outlive the pruning of runs.
    run_id = models.UUIDField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["-created_at", "-id"], name="proposal_newest")]
        constraints = [
            models.UniqueConstraint(fields=["reference", "version"], name="one_row_per_version")
        ]
        triggers = [append_only()]

    def __str__(self) -> str:
        return f"{self.reference} v{self.version}"

    def get_absolute_url(self) -> str:
        return reverse("approvals:review", args=[self.pk])

    @property
    def draft(self) -> Draft:
        return Draft(
            self.kind,
            self.reference,
            self.title,
            self.content,
            self.requester_id,
            self.parties,
            self.subject_id,
            self.due_at,
            self.facets,
            self.provenance,
            self.evidence,
        )


class Status(models.TextChoices):
    OPEN = "open", _("Awaiting review")
    APPROVED = "approved", _("Approved")
    REJECTED = "rejected", _("Rejected")
    CHANGES_REQUESTED = "changes_requested", _("Changes requested")
    WITHDRAWN = "withdrawn", _("Approval withdrawn")
    LAPSED = "lapsed", _("Approval lapsed")
    VOID = "void", _("No longer current")


TONES: dict[str, str] = {
    Status.OPEN: "info",
    Status.APPROVED: "success",
    Status.REJECTED: "danger",
    Status.CHANGES_REQUESTED: "warning",
    Status.WITHDRAWN: "danger",
    Status.LAPSED: "warning",
}

OPEN = Q(status=Status.OPEN.value)
# An approval that nothing has acted on yet.
UNUSED = Q(status=Status.APPROVED.value, committed_at__isnull=True)


class Review(ListedOften, SavedOften):
    """Where one proposal version stands. The decisions are the evidence; this is their sum.

    Its row is the proposal's lock, and holds all that a decision or a recheck must see fresh.
    """

    Status = Status

    proposal = models.OneToOneField(Proposal, models.PROTECT, primary_key=True)
    status = models.TextField(choices=Status, default=Status.OPEN)
    # A wording's code: why it lapsed or is void.
    why = models.TextField(blank=True)
    # The closing decision's comment, and the strictest of all approvers' conditions.
    comment = models.TextField(blank=True)
    conditions = models.JSONField(default=dict)
    # Each is [who approved, in whose name]; the two differ for a stand-in.
    approvals = models.JSONField(default=list)
    automatic = models.BooleanField(default=False)

    # How it was last routed. Lists read these; entitlement is always worked out afresh.
    policy_version = models.PositiveIntegerField(default=0)
    demands = models.TextField(blank=True)
    needed = models.PositiveSmallIntegerField(default=1)
    waiting_on = people_field()
    # Those it is routed to and those who decided.
    reviewers = people_field()
    # Routed to fallback reviewers, administrators or nobody, for want of the proper reviewer.
    makeshift = models.BooleanField(default=False)
    assigned = people_field()
    escalated_at = models.DateTimeField(null=True)
    reminded_at = models.DateTimeField(null=True)

    opened_at = models.DateTimeField(default=timezone.now)
    urgent_at = models.DateTimeField(default=timezone.now)
    # When it left `open`.
    closed_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    committed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["urgent_at"], condition=OPEN, name="review_open"),
            models.Index(fields=["expires_at"], condition=UNUSED, name="review_unused"),
            models.Index(fields=["closed_at"], name="review_by_closing"),
            GinIndex(fields=["reviewers"], name="review_by_reviewer"),
        ]
        triggers = [
            pgtrigger.Trigger(
                name="approved_needs_decisions",
                when=pgtrigger.After,
                operation=pgtrigger.Insert | pgtrigger.Update,
                condition=pgtrigger.Condition("NEW.status = 'approved'"),
                func="""
                    IF (
                        SELECT bool_and(verdict = 'approve')
                           AND (count(*) >= NEW.needed OR bool_or(actor_id IS NULL))
                        FROM approvals_decision WHERE proposal_id = NEW.proposal_id
                    ) IS NOT TRUE THEN
                        RAISE check_violation USING MESSAGE = 'An approval needs its decisions';
                    END IF;
                    RETURN NULL;
                """,
            ),
            pgtrigger.Protect(
                name="never_reopened",
                operation=pgtrigger.Update,
                condition=pgtrigger.Condition(
                    "NEW.proposal_id <> OLD.proposal_id OR NEW.status <> OLD.status"
                    " AND OLD.status <> 'open' AND NEW.status IN ('open', 'approved')"
                ),
            ),
            pgtrigger.Protect(name="review_is_kept", operation=pgtrigger.Delete),
        ]

    def __str__(self) -> str:
        return f"{self.proposal_id} {self.status}"

    @property
    def tone(self) -> str:
        return TONES.get(self.status, "neutral")

    @property
    def is_live(self) -> bool:
        return self.status in (Status.OPEN, Status.APPROVED)

    @property
    def has_approval(self) -> bool:
        """Whether a whole or partial approval stands."""
        return self.is_live and bool(self.approvals or self.automatic)
