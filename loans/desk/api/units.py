"""Units, their labels and their downtime."""

from typing import Any

from django.utils import timezone
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api.base import Cursor
from approvals.api.fields import Quantity, Text
from loans.actions import equipment as actions
from loans.api.fields import Moment
from loans.api.keys import IDEMPOTENCY_KEY, idempotency_key
from loans.desk.api.base import DeskView, ModelName, UnitTag, documented, optional_text, whole_list
from loans.desk.api.shapes import DowntimeSerializer
from loans.desk.labels import label_address
from loans.desk.queries import equipment
from loans.models import Downtime, Unit
from loans.tags import MAX_POOL
from loans.terms import MAX_REASON


class ByFoldedTag(Cursor):
    ordering = "folded"


class StockFilterSerializer(serializers.Serializer):
    q = optional_text()
    model = serializers.IntegerField(required=False, min_value=1, help_text="A model's id.")
    category = serializers.IntegerField(required=False, min_value=1, help_text="A category's id.")
    standing = serializers.ChoiceField(
        ["in", "out", "imported_out", "out_of_service"], required=False
    )


class StockUnitSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    tag = Text(max_length=100)
    name = optional_text()
    model = ModelName(max_length=200)
    location = optional_text()
    serial = optional_text()
    label_url = serializers.SerializerMethodField(help_text="What the label's QR code holds.")

    def get_label_url(self, unit: Unit) -> str:
        return label_address(unit.tag)


class Units(DeskView):
    pagination_class = ByFoldedTag

    @documented(
        "units_list",
        "List units",
        StockUnitSerializer(many=True),
        parameters=[StockFilterSerializer],
    )
    def get(self, request: Request) -> Response:
        wanted = self.valid(StockFilterSerializer, request.query_params)
        return self.page(equipment.units(**wanted), StockUnitSerializer)


class OneUnit(DeskView):
    @documented("units_retrieve", "A unit", StockUnitSerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.one(equipment.units(), id, StockUnitSerializer)

    @documented("units_update", "Edit a unit", StockUnitSerializer, StockUnitSerializer)
    def patch(self, request: Request, id: int) -> Response:
        unit = actions.edit_unit(self.actor, id, **self.changes(StockUnitSerializer))
        return Response(StockUnitSerializer(unit).data)

    @documented("units_delete", "Delete a unit that was never lent", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        actions.delete_unit(self.actor, id)
        return Response(status=204)


class NewUnitsSerializer(serializers.Serializer):
    tags = serializers.ListField(child=Text(max_length=100), max_length=MAX_POOL, required=False)
    quantity = Quantity(
        min_value=0, max_value=MAX_POOL, required=False, help_text="Further units, given tags."
    )
    location = optional_text()


class AddUnits(DeskView):
    @documented(
        "units_add",
        "Add units to a model",
        {201: StockUnitSerializer(many=True)},
        NewUnitsSerializer,
        parameters=[IDEMPOTENCY_KEY],
    )
    def post(self, request: Request, id: int) -> Response:
        key = idempotency_key(request)
        units = actions.add_units(self.actor, id, key=key, **self.valid(NewUnitsSerializer))
        return whole_list(StockUnitSerializer, units, 201)


class PoolSerializer(serializers.Serializer):
    size = Quantity(min_value=0, max_value=MAX_POOL)


class Pool(DeskView):
    @documented("pool_resize", "Set how many a pool holds", PoolSerializer, PoolSerializer)
    def put(self, request: Request, id: int) -> Response:
        pool = self.valid(PoolSerializer)
        actions.resize_pool(self.actor, id, **pool)
        return Response(pool)


class NewDowntimeSerializer(serializers.Serializer):
    tag = UnitTag(max_length=500)
    cause = serializers.ChoiceField(Downtime.Cause.choices)
    starts_at = Moment(required=False, allow_null=True, help_text="Left out: now.")
    ends_at = Moment(required=False, allow_null=True, help_text="Left out: until it is ended.")
    note = optional_text(MAX_REASON)


class Downtimes(DeskView):
    @documented("downtimes_list", "List downtime that is not over", DowntimeSerializer(many=True))
    def get(self, request: Request) -> Response:
        ahead = Downtime.objects.filter(period__overlap=(timezone.now(), None))
        return self.page(ahead.select_related("unit"), DowntimeSerializer)

    @documented(
        "downtimes_create",
        "Take a unit out of service",
        {201: DowntimeSerializer},
        NewDowntimeSerializer,
    )
    def post(self, request: Request) -> Response:
        fields: dict[str, Any] = self.valid(NewDowntimeSerializer)
        downtime = actions.take_out_of_service(self.actor, fields.pop("tag").pk, **fields)
        return Response(DowntimeSerializer(downtime).data, 201)


class OneDowntime(DeskView):
    @documented("downtimes_end", "Put a unit back in service", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        actions.return_to_service(self.actor, id)
        return Response(status=204)
