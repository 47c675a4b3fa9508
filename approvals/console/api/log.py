from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api.base import problems
from approvals.console import log
from approvals.console.api.base import ConsoleView, search_text
from orchestration.models import AuditEntry


class LogEntrySerializer(serializers.ModelSerializer):
    by = serializers.CharField(source="actor.get_username", allow_null=True)
    sentence = serializers.SerializerMethodField()

    class Meta:
        model = AuditEntry
        fields = ["id", "at", "by", "reference", "code", "sentence", "data"]

    def get_sentence(self, entry: AuditEntry) -> str:
        return log.sentence(entry)


class LogQuerySerializer(serializers.Serializer):
    q = search_text("Whole words, a reference, or part of a person's name.")
    topic = serializers.ChoiceField(list(log.TOPICS), required=False)
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)


class Log(ConsoleView):
    @extend_schema(
        parameters=[LogQuerySerializer],
        responses={200: LogEntrySerializer(many=True), **problems()},
    )
    def get(self, request: Request) -> Response:
        """Every decision and manual intervention, newest first."""
        query = self.valid(LogQuerySerializer, request.query_params)
        return self.page(log.entries(**query), LogEntrySerializer)


class Export(ConsoleView):
    @extend_schema(
        parameters=[LogQuerySerializer], responses={(200, "text/csv"): str, **problems()}
    )
    def get(self, request: Request) -> HttpResponseBase:
        """The same as CSV that is safe to open in a spreadsheet."""
        return log.export(log.entries(**self.valid(LogQuerySerializer, request.query_params)))
