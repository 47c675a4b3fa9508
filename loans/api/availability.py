"""How many of a model are free, and what to do when too few are."""

from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from approvals.api.base import ApiView, problems
from approvals.api.fields import Text
from loans.api.fields import Moment
from loans.availability import alternatives
from loans.clock import require_plausible_year
from loans.models import EquipmentModel
from loans.queries import catalogue
from loans.questions import refuse
from loans.rules import period_problems
from loans.terms import MAX_QUANTITY, named_like


class PeriodFilterSerializer(serializers.Serializer):
    starts_at = Moment(required=False)
    ends_at = Moment(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        period = attrs.get("starts_at"), attrs.get("ends_at")
        if not any(period):
            return {**attrs, "period": None}
        refuse(period_problems(*period))
        return {**attrs, "period": period}


class AvailabilityFilterSerializer(PeriodFilterSerializer):
    model = Text(max_length=200)
    starts_at = Moment()
    ends_at = Moment()
    quantity = serializers.IntegerField(default=1, min_value=1, max_value=MAX_QUANTITY)


class FreePeriodSerializer(serializers.Serializer):
    starts_at = Moment()
    ends_at = Moment()


class AvailabilitySerializer(serializers.Serializer):
    model = serializers.CharField()
    units = serializers.IntegerField()
    free = serializers.IntegerField(help_text="Free for the whole period.")
    nearest_period = FreePeriodSerializer(allow_null=True, help_text="If too few are free.")
    similar_models = serializers.ListField(child=serializers.CharField())


def _model(name: str) -> EquipmentModel:
    model = named_like(EquipmentModel.objects.all(), "name", name)
    if model is None:
        raise Http404(_("The catalogue has no model of that name."))
    return model


class Availability(ApiView):
    @extend_schema(
        operation_id="availability_retrieve",
        summary="Count a model's free units, with alternatives if there are too few",
        parameters=[AvailabilityFilterSerializer],
        responses={200: AvailabilitySerializer, **problems(404)},
    )
    def get(self, request: Any) -> Response:
        wanted = self.valid(AvailabilityFilterSerializer, request.query_params)
        model = _model(wanted["model"])
        (stock,) = catalogue.stock_of([model], wanted["period"])
        found: dict[str, Any] = {"model": model.name, "units": stock.units, "free": stock.free}
        found["similar_models"] = []
        if (stock.free or 0) < wanted["quantity"]:
            other = alternatives(model.pk, wanted["quantity"], *wanted["period"])
            found["similar_models"] = [similar.name for similar in other.models]
            if other.period:
                found["nearest_period"] = {"starts_at": other.period[0], "ends_at": other.period[1]}
        return Response(AvailabilitySerializer(found).data)


class MonthFilterSerializer(serializers.Serializer):
    model = Text(max_length=200)
    month = serializers.DateField(
        help_text="Any day of the month.",
        validators=[lambda day: require_plausible_year(day.year)],
    )


class FreeDaySerializer(serializers.Serializer):
    date = serializers.DateField()
    free = serializers.IntegerField(allow_null=True, help_text="Null if past or closed.")
    closed = serializers.BooleanField()


class FreeMonthSerializer(serializers.Serializer):
    days = FreeDaySerializer(many=True)


class FreeDays(ApiView):
    @extend_schema(
        operation_id="availability_days",
        summary="Count a model's free units on each day of a month",
        parameters=[MonthFilterSerializer],
        responses={200: FreeMonthSerializer, **problems(404)},
    )
    def get(self, request: Any) -> Response:
        wanted = self.valid(MonthFilterSerializer, request.query_params)
        days = catalogue.free_days(
            _model(wanted["model"]), catalogue.days_of_month(wanted["month"])
        )
        return Response(FreeMonthSerializer({"days": days}).data)
