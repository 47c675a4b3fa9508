import uuid

import pgtrigger
from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from approvals.models.proposals import Proposal
from orchestration.models.immutable import append_only
from orchestration.models.saving import SavedOften


class Verdict(models.TextChoices):
    APPROVE = "approve", _("Approved")
    REJECT = "reject", _("Rejected")
    REQUEST_CHANGES = "request_changes", _("Changes requested")
    WITHDRAW = "withdraw", _("Approval withdrawn")


class Decision(SavedOften):
    """One verdict on one proposal version. With no actor, the policy itself approved."""

    Verdict = Verdict

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="decisions")
    # Of what the reviewer saw.
    digest = models.TextField()
    verdict = models.TextField(choices=Verdict)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    on_behalf_of = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    policy_version = models.PositiveIntegerField(default=0)
    comment = models.TextField(blank=True)
    conditions = models.JSONField(default=dict)
    suggestion = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    created_at = models.DateTimeField(default=timezone.now)
    # Copied from the proposal by a trigger, so that a search of past decisions needs no join.
    about = models.TextField(blank=True, editable=False)
    subject = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.DO_NOTHING,
        null=True,
        related_name="+",
        db_index=False,
        db_constraint=False,
        editable=False,
    )

    class Meta:
        indexes = [
            models.Index(fields=["actor", "-created_at", "-id"], name="decision_newest_by_actor"),
            models.Index(fields=["-created_at", "-id"], name="decision_newest"),
        ]
        constraints = [
            # A form that is posted twice is one decision, and one person is never two approvers.
            models.UniqueConstraint(
                fields=["proposal", "actor"],
                condition=~Q(verdict="withdraw"),
                name="one_decision_per_reviewer",
            ),
            models.CheckConstraint(condition=Q(verdict__in=Verdict.values), name="known_verdict"),
            models.CheckConstraint(
                condition=Q(actor__isnull=False) | Q(verdict="approve", policy_version__gt=0),
                name="only_a_policy_decides_unnamed",
            ),
        ]
        triggers = [
            append_only(),
            pgtrigger.Trigger(
                name="searchable",
                when=pgtrigger.Before,
                operation=pgtrigger.Insert,
                func="""
                    SELECT title || ' ' || reference, subject_id INTO NEW.about, NEW.subject_id
                    FROM approvals_proposal WHERE id = NEW.proposal_id;
                    RETURN NEW;
                """,
            ),
            pgtrigger.Trigger(
                name="bound_and_impartial",
                when=pgtrigger.After,
                operation=pgtrigger.Insert,
                declare=[("seen", "record")],
                func="""
                    SELECT digest, parties || requester_id::text || subject_id::text AS parties
                    INTO seen FROM approvals_proposal WHERE id = NEW.proposal_id;
                    IF seen.digest IS DISTINCT FROM NEW.digest THEN
                        RAISE check_violation USING
                            MESSAGE = 'A decision carries the digest of its proposal';
                    END IF;
                    IF NEW.verdict = 'approve'
                       AND seen.parties && ARRAY[NEW.actor_id::text, NEW.on_behalf_of_id::text] THEN
                        RAISE check_violation USING MESSAGE = 'Nobody approves their own proposal';
                    END IF;
                    RETURN NULL;
                """,
            ),
        ]

    def __str__(self) -> str:
        return f"{self.proposal_id} {self.verdict}"

    @property
    def tone(self) -> str:
        return {"approve": "success", "request_changes": "warning"}.get(self.verdict, "danger")
