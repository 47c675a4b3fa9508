"""The caller's private calendar address."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from approvals.api.base import ApiView, problems
from loans import feed


class CalendarFeedSerializer(serializers.Serializer):
    url = serializers.CharField(help_text="Shown only once.")


class Feed(ApiView):
    @extend_schema(
        operation_id="calendar_feed_issue",
        summary="Make a new iCalendar address, which replaces the earlier one",
        request=None,
        responses={201: CalendarFeedSerializer, **problems()},
    )
    def post(self, request: Any) -> Response:
        return Response({"url": feed.issue(request.user)}, 201)

    @extend_schema(
        operation_id="calendar_feed_revoke",
        summary="Revoke the iCalendar address",
        responses={204: None, **problems()},
    )
    def delete(self, request: Any) -> Response:
        feed.revoke(request.user)
        return Response(status=204)
