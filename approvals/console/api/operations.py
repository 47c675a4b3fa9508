"""Outside actions and their reconciliation."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api.base import Cursor, problems
from approvals.api.fields import Identifier, Quantity, TextOrNumber
from approvals.console import actions, operations
from approvals.console.api.base import ConsoleView, justification, search_text
from approvals.console.story import Story
from orchestration.effects import explain
from orchestration.effects.queries import destination_of, may_still_land
from orchestration.models import Operation
from orchestration.models.operations import IN_DOUBT, Attempt, Finding, Lookup, OperationReceipt


class OperationSerializer(serializers.ModelSerializer):
    reason = serializers.CharField()
    clash = serializers.CharField(source="clash_text")
    due_at = serializers.DateTimeField(allow_null=True, help_text="For a loan, the pick-up.")

    class Meta:
        model = Operation
        fields = [
            *("id", "key", "state", "reason", "detail", "clash", "reference", "destination"),
            *("effect", "undoes", "approval_id", "attempt_count", "due_at", "created_at"),
        ]


class AttemptSerializer(serializers.ModelSerializer):
    outcome = serializers.CharField(help_text="Empty while no result is recorded.")

    class Meta:
        model = Attempt
        fields = ["number", "started_at", "ended_at", "outcome", "detail"]


class LookupSerializer(serializers.ModelSerializer):
    class Meta:
        model = Lookup
        fields = ["started_at", "result", "detail"]


class StoredFindingSerializer(serializers.ModelSerializer):
    finding = serializers.CharField(source="verdict")
    by = serializers.CharField(source="actor.get_username")

    class Meta:
        model = Finding
        fields = ["at", "by", "finding", "receipt_id", "evidence"]


class OperationReceiptSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="external_id")

    class Meta:
        model = OperationReceipt
        fields = ["id", "at", "source", "data"]


class StoryEventSerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    sentence = serializers.CharField()
    detail = serializers.CharField()
    by = serializers.CharField()


class DoubtSerializer(serializers.Serializer):
    safe_to_wait = serializers.BooleanField()
    advice = serializers.CharField()
    may_still_land = serializers.BooleanField()
    promises = serializers.CharField()
    consequences = serializers.DictField(child=serializers.CharField(), help_text="By finding.")


class OperationDetailSerializer(OperationSerializer):
    attempts = AttemptSerializer(many=True, source="story.attempts", help_text="The latest 50.")
    lookups = LookupSerializer(many=True, source="story.lookups", help_text="The latest 50.")
    findings = StoredFindingSerializer(many=True, source="story.findings")
    receipts = OperationReceiptSerializer(many=True, source="story.receipts")
    timeline = StoryEventSerializer(many=True, source="story.events")
    doubt = serializers.SerializerMethodField()

    class Meta(OperationSerializer.Meta):
        fields = [
            *OperationSerializer.Meta.fields,
            *("payload", "attempts", "lookups", "findings", "receipts", "timeline", "doubt"),
        ]

    @extend_schema_field(DoubtSerializer(allow_null=True))
    def get_doubt(self, operation: Operation) -> dict[str, Any] | None:
        if operation.state not in IN_DOUBT:
            return None
        destination = destination_of(operation)
        advice = operations.advice(operation, destination)
        return {
            "safe_to_wait": advice.safe,
            "advice": advice.reason,
            "may_still_land": may_still_land(operation),
            "promises": explain(destination),
            "consequences": operations.consequences(operation),
        }


class OperationQuerySerializer(serializers.Serializer):
    state = serializers.ChoiceField(Operation.State.values, required=False)
    destination = search_text("A destination's name.")
    q = search_text("A whole reference or key.")


class VerdictSerializer(serializers.Serializer):
    finding = serializers.ChoiceField(Finding.Verdict.values)
    receipt_id = TextOrNumber(
        required=False,
        allow_blank=True,
        allow_null=True,
        max_length=500,
        help_text="The destination's own id. Needed if it happened.",
    )
    seen = Quantity(
        required=False, help_text="The `attempt_count` you saw; 409 if there have been more."
    )


class FindingSerializer(VerdictSerializer):
    evidence = justification()


class FindingRowSerializer(VerdictSerializer):
    operation = Identifier()


class FindingsSerializer(serializers.Serializer):
    findings = serializers.ListField(
        child=FindingRowSerializer(), min_length=1, max_length=actions.MOST_AT_ONCE
    )
    evidence = justification()


class FindingResultSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    refusal = serializers.CharField(help_text="Empty if the finding was recorded.")


class FindingResultsSerializer(serializers.Serializer):
    results = FindingResultSerializer(many=True)


class CheckSerializer(serializers.Serializer):
    ids = serializers.ListField(child=Identifier(), required=False, max_length=1000)
    destination = search_text("Only this destination's.")


class CheckedSerializer(serializers.Serializer):
    count = serializers.IntegerField()


class EvidenceSerializer(serializers.Serializer):
    evidence = justification()


class NewestFirst(Cursor):
    ordering = ("-created_at", "-id")


def _in_full(pk: UUID) -> Response:
    operation = operations.operation(pk)
    operation.story = Story(operation)
    return Response(OperationDetailSerializer(operation).data)


ONE = {200: OperationDetailSerializer, **problems(404)}
CHANGED = {**ONE, **problems(409)}


class Operations(ConsoleView):
    pagination_class = NewestFirst

    @extend_schema(
        operation_id="operations_list",
        parameters=[OperationQuerySerializer],
        responses={200: OperationSerializer(many=True), **problems()},
    )
    def get(self, request: Request) -> Response:
        """Outside actions, newest first. Those in state `needs_review` wait for a finding."""
        query = self.valid(OperationQuerySerializer, request.query_params)
        return self.page(operations.search(**query), OperationSerializer)


class OneOperation(ConsoleView):
    @extend_schema(responses=ONE)
    def get(self, request: Request, id: UUID) -> Response:
        """Why it happened, from the decision to the result."""
        return _in_full(id)


class Resolve(ConsoleView):
    @extend_schema(request=FindingSerializer, responses=CHANGED)
    def post(self, request: Request, id: UUID) -> Response:
        """Settle an unknown outcome. After `did_not_happen` it may be sent again."""
        actions.resolve(request.user, id, **self.valid(FindingSerializer))
        return _in_full(id)


class ResolveMany(ConsoleView):
    @extend_schema(
        operation_id="operations_resolve_many",
        request=FindingsSerializer,
        responses={200: FindingResultsSerializer, **problems()},
    )
    def post(self, request: Request) -> Response:
        """Several findings on the same evidence. A refusal of one leaves the others standing."""
        results = actions.resolve_many(request.user, **self.valid(FindingsSerializer))
        return Response(FindingResultsSerializer({"results": results}).data)


class Check(ConsoleView):
    @extend_schema(request=CheckSerializer, responses={202: CheckedSerializer, **problems()})
    def post(self, request: Request) -> Response:
        """Have unknown outcomes checked again now. An empty body means all of them."""
        return Response(
            {"count": actions.check_now(request.user, **self.valid(CheckSerializer))}, 202
        )


class Retry(ConsoleView):
    @extend_schema(request=None, responses=CHANGED)
    def post(self, request: Request, id: UUID) -> Response:
        """Give a stalled operation a fresh set of attempts."""
        actions.retry_operation(request.user, id)
        return _in_full(id)


class Acknowledge(ConsoleView):
    @extend_schema(request=EvidenceSerializer, responses=CHANGED)
    def post(self, request: Request, id: UUID) -> Response:
        """Record that a clash or a failed compensation has been dealt with."""
        actions.acknowledge(request.user, id, **self.valid(EvidenceSerializer))
        return _in_full(id)
