"""A person's notices."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api.base import ApiView, problems
from approvals.api.fields import Quantity
from approvals.notices import mark_read, notices_of

TAGS = ["notices"]


class NoticeSerializer(s.Serializer):
    id = s.IntegerField()
    code = s.CharField()
    text = s.CharField(source="__str__")
    reference = s.CharField(allow_blank=True)
    url = s.CharField(allow_blank=True)
    created_at = s.DateTimeField()
    read_at = s.DateTimeField(allow_null=True)


class NoticesReadSerializer(s.Serializer):
    up_to = Quantity(min_value=0, max_value=2**63 - 1, help_text="The newest id you saw.")


@extend_schema(tags=TAGS)
class NoticesView(ApiView):
    @extend_schema(
        operation_id="notices_list",
        summary="List your notices, newest first",
        responses={200: NoticeSerializer(many=True), **problems()},
    )
    def get(self, request: Request) -> Response:
        return self.page(notices_of(request.user), NoticeSerializer)


@extend_schema(tags=TAGS)
class NoticesReadView(ApiView):
    @extend_schema(
        operation_id="notices_mark_read",
        summary="Mark your notices as read",
        request=NoticesReadSerializer,
        responses={204: None, **problems()},
    )
    def post(self, request: Request) -> Response:
        mark_read(request.user, self.valid(NoticesReadSerializer)["up_to"])
        return Response(status=204)
