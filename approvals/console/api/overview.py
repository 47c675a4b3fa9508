"""The dashboard, its queues, and the metrics."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api.base import Cursor, problems
from approvals.console import alerts, charts, queries
from approvals.console.api.base import ConsoleView
from approvals.console.cases import Group, NextStep, titled
from approvals.console.figures import Figures


class CaseSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="Of the operation, run, proposal or other row.")
    reference = serializers.CharField()
    title = serializers.CharField()
    reason = serializers.CharField()
    owner = serializers.CharField()
    since = serializers.DateTimeField()
    next_step = serializers.ChoiceField(NextStep.values)
    url = serializers.CharField(help_text="The page on which to take the next step.")


class QueueSerializer(serializers.Serializer):
    name = serializers.CharField()
    group = serializers.ChoiceField(Group.values)
    count = serializers.IntegerField()


class AlertSerializer(serializers.Serializer):
    name = serializers.CharField()
    sentence = serializers.CharField()
    urgent = serializers.BooleanField()


class DayFiguresSerializer(serializers.Serializer):
    day = serializers.DateField()
    most_exceptions = serializers.IntegerField()
    median_wait_seconds = serializers.FloatField(allow_null=True)


class OverviewSerializer(serializers.Serializer):
    queues = QueueSerializer(many=True)
    alerts = AlertSerializer(many=True)
    days = DayFiguresSerializer(many=True)


class Overview(ConsoleView):
    @extend_schema(operation_id="cases_overview", responses={200: OverviewSerializer, **problems()})
    def get(self, request: Request) -> Response:
        """The length of each queue, the alerts, and the figures behind the charts."""
        figures = Figures()
        overview = {
            "queues": [
                {"name": queue.name, "group": queue.group, "count": count}
                for queue, count in figures.counts.items()
            ],
            "alerts": alerts.current(figures),
            "days": charts.daily_figures(figures.exceptions),
        }
        return Response(OverviewSerializer(overview).data)


class Cases(ConsoleView):
    @extend_schema(responses={200: CaseSerializer(many=True), **problems(404)})
    def get(self, request: Request, name: str) -> Response:
        """One queue's cases, oldest first, each with its reason, owner and next step."""
        queue, paginator = queries.queue_named(name), Cursor()
        paginator.ordering = queue.order
        rows = paginator.paginate_queryset(queue.rows(), request, self)
        [cases] = titled(queue.describe(rows))
        return paginator.get_paginated_response(CaseSerializer(cases, many=True).data)


class Metrics(ConsoleView):
    @extend_schema(responses={(200, "text/plain"): str, **problems()})
    def get(self, request: Request) -> HttpResponse:
        """The same figures in Prometheus's text format."""
        from approvals.console.metrics import exposition

        return HttpResponse(exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")
