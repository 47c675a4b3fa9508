"""Today, the timeline and the reports."""

from typing import Any

from django.http import Http404, StreamingHttpResponse
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.web import csv_response
from loans.api.fields import Moment
from loans.api.shapes import LoanProposalSerializer
from loans.desk.api.base import DeskView, Oldest, documented
from loans.desk.api.shapes import DeskLoanSerializer
from loans.desk.api.units import ByFoldedTag, StockFilterSerializer
from loans.desk.pages.filters import SENSIBLE_DAY
from loans.desk.queries import equipment, today
from loans.desk.queries.days import today as this_day
from loans.desk.queries.reports import REPORTS, Days
from loans.desk.queries.timeline import KINDS, lanes
from loans.rules import desk_zone
from loans.threats import threats

SHOWN = 20


def _day() -> serializers.DateField:
    return serializers.DateField(required=False, validators=SENSIBLE_DAY)


class TodayListSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    first = DeskLoanSerializer(many=True)


class ThreatSerializer(serializers.Serializer):
    loan = DeskLoanSerializer()
    tag = serializers.CharField(source="unit.tag")
    cause = serializers.ChoiceField(["downtime", "overdue"])
    substitute = serializers.CharField(source="substitute.tag", allow_null=True)


class WalkUpSerializer(serializers.Serializer):
    loan = DeskLoanSerializer()
    proposal = LoanProposalSerializer()


class TodaySerializer(serializers.Serializer):
    pick_ups = TodayListSerializer()
    returns = TodayListSerializer()
    overdue = TodayListSerializer()
    unsettled = TodayListSerializer()
    threats = ThreatSerializer(many=True)
    walk_ups = WalkUpSerializer(many=True)


class Today(DeskView):
    shape = TodaySerializer()

    @documented("today", "Today's pick-ups, returns, overdue loans and risks", TodaySerializer)
    def get(self, request: Request) -> Response:
        queues = {
            name: dict(zip(("first", "count"), today.most_pressing(name, SHOWN), strict=True))
            for name in today.QUEUES
        }
        more = {"threats": threats(SHOWN), "walk_ups": today.walk_ups(timezone.now(), most=SHOWN)}
        return Response(self.shape.to_representation(queues | more))


class TodayQueue(DeskView):
    pagination_class = Oldest
    which = OpenApiParameter("queue", str, OpenApiParameter.PATH, enum=list(today.QUEUES))

    @documented(
        "queue", "All of one of Today's lists", DeskLoanSerializer(many=True), parameters=[which]
    )
    def get(self, request: Request, queue: str) -> Response:
        if queue in today.QUEUES:
            return self.page(today.queue(queue), DeskLoanSerializer)
        raise Http404


class TimelineFilterSerializer(StockFilterSerializer):
    first_day = _day()
    days = serializers.IntegerField(min_value=1, max_value=92, required=False)


class BarSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(list(KINDS))
    starts_at = Moment(allow_null=True)
    ends_at = Moment(allow_null=True)
    reference = serializers.CharField(allow_blank=True)
    borrower = serializers.CharField(allow_blank=True)


class LaneSerializer(serializers.Serializer):
    tag = serializers.CharField(source="unit.tag")
    model = serializers.CharField(source="unit.model.name")
    busy = BarSerializer(source="bars", many=True)


class Timeline(DeskView):
    pagination_class = ByFoldedTag

    @documented(
        "timeline",
        "When each unit is busy",
        LaneSerializer(many=True),
        parameters=[TimelineFilterSerializer],
    )
    def get(self, request: Request) -> Response:
        wanted = self.valid(TimelineFilterSerializer, request.query_params)
        first_day, days = wanted.pop("first_day", this_day()), wanted.pop("days", 14)
        pages = self.pagination_class()
        units = pages.paginate_queryset(equipment.units(**wanted), request, self)
        return pages.get_paginated_response(
            LaneSerializer(lanes(units, first_day, days), many=True).data
        )


class DaysSerializer(serializers.Serializer):
    first_day = _day()
    last_day = _day()


class UseSerializer(serializers.Serializer):
    model = serializers.CharField()
    title = serializers.CharField(allow_blank=True)
    units = serializers.IntegerField()
    hand_overs = serializers.IntegerField()
    days_out = serializers.FloatField()
    percent_in_use = serializers.IntegerField()


class UnmetDemandSerializer(serializers.Serializer):
    model = serializers.CharField()
    title = serializers.CharField(allow_blank=True)
    requests = serializers.IntegerField()
    units_short = serializers.IntegerField()


class OverdueSerializer(serializers.Serializer):
    tag = serializers.CharField()
    model = serializers.CharField()
    holder = serializers.CharField(allow_blank=True)
    reference = serializers.CharField(allow_null=True)
    due_at = Moment()
    days_late = serializers.IntegerField()


def report_view(name: str, shape: type[serializers.Serializer]) -> Any:
    report = REPORTS[name]

    class Report(DeskView):
        @documented(
            f"report_{name.replace('-', '_')}",
            str(report.title),
            shape(many=True),
            parameters=[DaysSerializer],
        )
        def get(self, request: Request) -> Response:
            days = Days.between(**self.valid(DaysSerializer, request.query_params))
            rows = [dict(zip(report.columns, row, strict=True)) for row in report.rows(days)]
            return Response({"results": rows, "next": None})

    return Report.as_view()


class Export(DeskView):
    @documented(
        "export",
        "A report as CSV",
        {(200, "text/csv"): str},
        parameters=[
            DaysSerializer,
            OpenApiParameter("report", str, OpenApiParameter.PATH, enum=list(REPORTS)),
        ],
    )
    def get(self, request: Request, report: str) -> StreamingHttpResponse:
        if report not in REPORTS:
            raise Http404
        days = Days.between(**self.valid(DaysSerializer, request.query_params))
        with timezone.override(desk_zone()):
            return csv_response(
                f"{report}.csv", REPORTS[report].columns.values(), REPORTS[report].rows(days)
            )
