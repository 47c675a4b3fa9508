"""The policy, its history, and the people whom it can name."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from approvals import actions, queries
from approvals.api.base import ApiView, problems
from approvals.api.fields import Flag, Quantity, Text, TextOrNumber
from approvals.api.proposals import TAGS
from approvals.api.serializers import ParticipantSerializer, StrictSerializer
from approvals.directory import directory
from approvals.entitlement import require_administrator, require_reviewer
from approvals.policy import MAX_HOURS
from approvals.rows import current_policy


def _names(**options: Any) -> s.ListField:
    return s.ListField(child=TextOrNumber(max_length=200), max_length=500, **options)


def _hours(allow_null: bool = True) -> Quantity:
    return Quantity(min_value=1, max_value=MAX_HOURS, allow_null=allow_null, required=False)


class ReviewGroupSerializer(StrictSerializer):
    categories = _names(required=False)
    locations = _names(required=False)
    reviewers = _names(min_length=1)


class PolicySerializer(StrictSerializer):
    """People are given by id; `reviewers/` lists them."""

    version = Quantity(
        required=False, help_text="When changing it: the version you read, else 409."
    )
    groups = s.ListField(child=ReviewGroupSerializer(), max_length=100, required=False)
    fallback_reviewers = _names(required=False)
    exception_reviewers = _names(required=False)
    walk_up = Flag(required=False)
    second_categories = _names(required=False)
    second_over_hours = _hours()
    second_reviewers = _names(required=False)
    approval_lasts_hours = _hours(allow_null=False)
    remind_after_hours = _hours()
    escalate_after_hours = _hours()
    escalation_reviewers = _names(required=False)
    automatic_categories = _names(required=False)
    automatic_up_to_hours = _hours()
    automatic_narrowing = Flag(required=False)
    note = Text(max_length=500, allow_blank=True, required=False, write_only=True)


class PolicyVersionSerializer(s.Serializer):
    version = s.IntegerField()
    author = ParticipantSerializer(allow_null=True)
    note = s.CharField(allow_blank=True)
    created_at = s.DateTimeField()
    rules = PolicySerializer(source="policy")


@extend_schema(tags=TAGS)
class PolicyView(ApiView):
    @extend_schema(
        operation_id="policy_retrieve",
        summary="Read the policy in force (administrators)",
        responses={200: PolicySerializer, **problems()},
    )
    def get(self, request: Request) -> Response:
        require_administrator(request.user)
        return Response(PolicySerializer(current_policy()).data)

    @extend_schema(
        operation_id="policy_change",
        summary="Save changed rules as a new version (administrators)",
        request=PolicySerializer,
        responses={200: PolicySerializer, **problems(409)},
    )
    def patch(self, request: Request) -> Response:
        changes = self.valid(PolicySerializer)
        seen, note = changes.pop("version", None), changes.pop("note", "")
        saved = actions.save_policy(request.user, changes, seen=seen, note=note)
        return Response(PolicySerializer(saved).data)


@extend_schema(tags=TAGS)
class PolicyVersionsView(ApiView):
    @extend_schema(
        operation_id="policy_versions_list",
        summary="List the policy's versions, newest first (administrators)",
        responses={200: PolicyVersionSerializer(many=True), **problems()},
    )
    def get(self, request: Request) -> Response:
        require_administrator(request.user)
        return self.page(queries.policy_versions(), PolicyVersionSerializer)


@extend_schema(tags=TAGS)
class ReviewersView(ApiView):
    @extend_schema(
        operation_id="reviewers_list",
        summary="List the people who may review (reviewers)",
        responses={200: ParticipantSerializer(many=True), **problems()},
    )
    def get(self, request: Request) -> Response:
        require_reviewer(request.user)
        return self.page(directory().reviewers(), ParticipantSerializer)
