"""The shapes of proposals and decisions."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from approvals.actions.bulk import MAX_AT_ONCE
from approvals.actions.deciding import MAX_COMMENT, VERDICTS
from approvals.api.fields import Identifier, Text, TextOrNumber, refuse_unknown
from approvals.directory import name_of
from approvals.dossier import Dossier, why_of
from approvals.inbox import QUEUES
from approvals.models import Review, Status, Verdict


def comment_field(**options: Any) -> Text:
    return Text(max_length=MAX_COMMENT, allow_blank=True, default="", **options)


class StrictSerializer(s.Serializer):
    # A misspelt condition or rule must not pass for one that was applied.
    def to_internal_value(self, data: Any) -> Any:
        refuse_unknown(data, self.fields)
        return super().to_internal_value(data)


class ParticipantSerializer(s.Serializer):
    id = s.CharField(source="pk")
    username = s.CharField(source="get_username")
    name = s.SerializerMethodField()

    def get_name(self, user: Any) -> str:
        return name_of(user)


class ConditionsSerializer(StrictSerializer):
    text = Text(max_length=MAX_COMMENT, allow_blank=True, required=False)
    valid_until = s.DateTimeField(required=False)
    latest_return = s.DateTimeField(required=False)


class DecisionSerializer(s.Serializer):
    id = s.UUIDField()
    proposal = s.UUIDField(source="proposal_id")
    verdict = s.ChoiceField(Verdict.values)
    digest = s.CharField()
    actor = ParticipantSerializer(allow_null=True, help_text="Null if the policy approved.")
    on_behalf_of = ParticipantSerializer(allow_null=True)
    policy_version = s.IntegerField()
    comment = s.CharField(allow_blank=True)
    conditions = ConditionsSerializer()
    suggestion = s.DictField()
    created_at = s.DateTimeField()


class NewDecisionSerializer(StrictSerializer):
    verdict = s.ChoiceField(VERDICTS)
    digest = Text(max_length=200, help_text="Of the version that you saw.")
    comment = comment_field(allow_null=True, help_text="Needed unless you approve or suggest.")
    conditions = ConditionsSerializer(required=False)
    suggestion = s.DictField(child=TextOrNumber(max_length=MAX_COMMENT), required=False)

    def validate_comment(self, comment: str | None) -> str:
        return comment or ""


class WithdrawalSerializer(s.Serializer):
    comment = Text(max_length=MAX_COMMENT)


class ReassignmentSerializer(s.Serializer):
    reviewers = s.ListField(child=TextOrNumber(max_length=200), min_length=1, max_length=100)
    reason = comment_field()


class SeenVersionSerializer(s.Serializer):
    id = Identifier()
    digest = Text(max_length=200)


class BulkDecisionSerializer(StrictSerializer):
    verdict = s.ChoiceField(VERDICTS)
    comment = comment_field()
    proposals = s.ListField(child=SeenVersionSerializer(), min_length=1, max_length=MAX_AT_ONCE)


class BulkItemSerializer(s.Serializer):
    id = s.UUIDField()
    status = s.IntegerField(help_text="What deciding this one alone would have answered.")
    detail = s.CharField(allow_blank=True)
    decision = DecisionSerializer(allow_null=True)


class ClashQuerySerializer(s.Serializer):
    id = s.ListField(child=s.UUIDField(), min_length=1, max_length=MAX_AT_ONCE)


class ClashesSerializer(s.Serializer):
    clashes = s.ListField(child=s.CharField())


class BulkResultSerializer(ClashesSerializer):
    results = BulkItemSerializer(many=True)


class InboxQuerySerializer(s.Serializer):
    queue = s.ChoiceField(list(QUEUES), default="to_review")
    q = Text(max_length=200, allow_blank=True, default="")
    due_within = s.IntegerField(min_value=1, max_value=3650, required=False, help_text="Days.")


class InboxCountsSerializer(s.Serializer):
    to_review = s.IntegerField()
    reapproval = s.IntegerField()
    stand_in = s.IntegerField()
    decided = s.IntegerField()


class ReviewSerializer(s.Serializer):
    id = s.UUIDField(source="pk")
    kind = s.CharField(source="proposal.kind")
    reference = s.CharField(source="proposal.reference")
    version = s.IntegerField(source="proposal.version")
    digest = s.CharField(source="proposal.digest")
    title = s.CharField(source="proposal.title", allow_blank=True)
    content = s.DictField(source="proposal.content")
    requester = ParticipantSerializer(source="proposal.requester", allow_null=True)
    subject = ParticipantSerializer(source="proposal.subject", allow_null=True)
    due_at = s.DateTimeField(source="proposal.due_at", allow_null=True)
    status = s.ChoiceField(Status.values)
    why = s.SerializerMethodField(help_text="Why it lapsed or is void.")
    approvers_needed = s.IntegerField(source="needed")
    conditions = ConditionsSerializer()
    opened_at = s.DateTimeField()
    closed_at = s.DateTimeField(allow_null=True)
    escalated_at = s.DateTimeField(allow_null=True)
    expires_at = s.DateTimeField(allow_null=True)
    committed_at = s.DateTimeField(allow_null=True)

    def get_why(self, review: Review) -> str:
        return why_of(review)


class ProposalVersionSerializer(s.Serializer):
    id = s.UUIDField()
    version = s.IntegerField()
    digest = s.CharField()
    status = s.ChoiceField(Status.values, source="review.status")
    decisions = DecisionSerializer(many=True)


class ChangedFieldSerializer(s.Serializer):
    name = s.CharField(source="label", allow_blank=True)
    old = s.CharField(allow_blank=True)
    new = s.CharField(allow_blank=True)


class DecisionResultSerializer(s.Serializer):
    sentence = s.CharField()
    settled = s.BooleanField()


class DossierSerializer(s.Serializer):
    """All that a proposal's page shows."""

    proposal = ReviewSerializer(source="review")
    versions = ProposalVersionSerializer(many=True)
    compared_with = s.IntegerField(source="earlier.version", allow_null=True)
    comparison = ChangedFieldSerializer(source="changes", many=True)
    evidence = s.SerializerMethodField(help_text="Null for the people in the request.")
    provenance = s.DictField(source="proposal.provenance")
    waiting_on = ParticipantSerializer(many=True)
    result = DecisionResultSerializer(allow_null=True)
    may_decide = s.BooleanField()
    may_withdraw = s.BooleanField()

    @extend_schema_field(s.DictField(allow_null=True))
    def get_evidence(self, dossier: Dossier) -> dict[str, Any] | None:
        if not dossier.sees_evidence:
            return None
        live = dossier.kind.evidence_data
        return {**dossier.proposal.evidence, **(live(dossier.proposal) if live else {})}
