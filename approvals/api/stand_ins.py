"""Stand-ins."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from approvals import actions
from approvals.api.base import ApiView, problems
from approvals.api.fields import TextOrNumber
from approvals.api.proposals import TAGS
from approvals.api.serializers import ParticipantSerializer
from approvals.entitlement import require_reviewer
from approvals.queries import stand_ins_seen_by


class StandInSerializer(s.Serializer):
    id = s.IntegerField()
    principal = ParticipantSerializer()
    deputy = ParticipantSerializer()
    starts_at = s.DateTimeField()
    ends_at = s.DateTimeField()
    ended_at = s.DateTimeField(allow_null=True)


class NewStandInSerializer(s.Serializer):
    principal = TextOrNumber(max_length=200, required=False, help_text="An id; yours by default.")
    deputy = TextOrNumber(max_length=200, help_text="An id from `reviewers/`.")
    starts_at = s.DateTimeField()
    ends_at = s.DateTimeField()


@extend_schema(tags=TAGS)
class StandInsView(ApiView):
    @extend_schema(
        operation_id="stand_ins_list",
        summary="List your stand-ins, or everyone's for an administrator",
        responses={200: StandInSerializer(many=True), **problems()},
    )
    def get(self, request: Request) -> Response:
        require_reviewer(request.user)
        return self.page(stand_ins_seen_by(request.user), StandInSerializer)

    @extend_schema(
        operation_id="stand_ins_appoint",
        summary="Appoint a stand-in",
        request=NewStandInSerializer,
        responses={201: StandInSerializer, **problems()},
    )
    def post(self, request: Request) -> Response:
        require_reviewer(request.user)
        body = self.valid(NewStandInSerializer)
        principal, deputy = body.pop("principal", request.user.pk), body.pop("deputy")
        stand_in = actions.appoint_stand_in(request.user, principal, deputy, **body)
        return Response(StandInSerializer(stand_in).data, status=201)


@extend_schema(tags=TAGS)
class EndStandInView(ApiView):
    @extend_schema(
        operation_id="stand_ins_end",
        summary="End a stand-in now",
        request=None,
        responses={200: StandInSerializer, **problems(404)},
    )
    def post(self, request: Request, id: int) -> Response:
        return Response(StandInSerializer(actions.end_stand_in(request.user, id)).data)
