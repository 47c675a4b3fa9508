"""What there is to borrow."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from approvals.api.base import ApiView, Cursor, problems
from approvals.api.fields import Text
from loans.api.availability import PeriodFilterSerializer
from loans.queries import catalogue


class ByName(Cursor):
    ordering = "name"


class ByTag(Cursor):
    ordering = "folded_tag"


class UnitFilterSerializer(serializers.Serializer):
    q = Text(required=False, source="text", max_length=200, help_text="Words of a tag or name.")
    model = Text(required=False, max_length=200)


class CatalogueUnitSerializer(serializers.Serializer):
    tag = serializers.CharField()
    name = serializers.CharField()
    model = serializers.CharField(source="model.name")
    location = serializers.CharField()


class Units(ApiView):
    pagination_class = ByTag

    @extend_schema(
        operation_id="units_list",
        summary="List units",
        parameters=[UnitFilterSerializer],
        responses={200: CatalogueUnitSerializer(many=True), **problems()},
    )
    def get(self, request: Any) -> Response:
        wanted = self.valid(UnitFilterSerializer, request.query_params)
        return self.page(catalogue.units(**wanted), CatalogueUnitSerializer)


class ModelFilterSerializer(PeriodFilterSerializer):
    q = Text(required=False, max_length=200, help_text="Words of a name, maker or category.")
    category = Text(required=False, max_length=200)


class CatalogueModelSerializer(serializers.Serializer):
    model = serializers.CharField(source="model.name")
    title = serializers.CharField(source="model.__str__")
    manufacturer = serializers.CharField(source="model.manufacturer")
    category = serializers.CharField(source="model.category.name")
    description = serializers.CharField(source="model.description")
    pooled = serializers.BooleanField(source="model.pooled")
    photo = serializers.SerializerMethodField(help_text="A path that needs a signed-in browser.")
    units = serializers.IntegerField()
    free = serializers.IntegerField(allow_null=True, help_text="Null unless a period is given.")

    def get_photo(self, stock: catalogue.Stock) -> str | None:
        return reverse("loans:photo", args=[stock.model.pk]) if stock.model.photo else None


class Models(ApiView):
    pagination_class = ByName

    @extend_schema(
        operation_id="catalogue_models",
        summary="Search models, with how many are free in a period",
        parameters=[ModelFilterSerializer],
        responses={200: CatalogueModelSerializer(many=True), **problems()},
    )
    def get(self, request: Any) -> Response:
        wanted = self.valid(ModelFilterSerializer, request.query_params)
        found = catalogue.models(wanted.get("q", ""), wanted.get("category", ""))
        pages = self.pagination_class()
        stock = catalogue.stock_of(pages.paginate_queryset(found, request, self), wanted["period"])
        return pages.get_paginated_response(CatalogueModelSerializer(stock, many=True).data)


class CatalogueCategorySerializer(serializers.Serializer):
    name = serializers.CharField()


class Categories(ApiView):
    pagination_class = ByName

    @extend_schema(
        operation_id="catalogue_categories",
        summary="List categories",
        responses={200: CatalogueCategorySerializer(many=True), **problems()},
    )
    def get(self, request: Any) -> Response:
        return self.page(catalogue.categories(), CatalogueCategorySerializer)


class CatalogueKitItemSerializer(serializers.Serializer):
    model = serializers.CharField(source="model.name")
    quantity = serializers.IntegerField()


class CatalogueKitSerializer(serializers.Serializer):
    name = serializers.CharField()
    description = serializers.CharField()
    items = CatalogueKitItemSerializer(many=True)


class Kits(ApiView):
    pagination_class = ByName

    @extend_schema(
        operation_id="catalogue_kits",
        summary="List kits",
        responses={200: CatalogueKitSerializer(many=True), **problems()},
    )
    def get(self, request: Any) -> Response:
        return self.page(catalogue.kits(), CatalogueKitSerializer)
