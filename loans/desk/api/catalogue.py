"""Models, kits, categories and linked services: each can be listed, added, edited and deleted."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api.fields import Flag, Quantity, Text
from loans.actions import catalogue as actions
from loans.desk.api.base import (
    DeskView,
    Minutes,
    ModelName,
    Oldest,
    UploadView,
    documented,
    optional_text,
)
from loans.desk.forms import people_named
from loans.desk.queries import equipment
from loans.models import Category, LinkedService, Person, Role
from loans.queries import catalogue
from loans.terms import MAX_QUANTITY, named_like


class NamedSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = Text(max_length=200)


class EquipmentModelSerializer(NamedSerializer):
    title = optional_text()
    manufacturer = optional_text()
    category = Text(max_length=200, help_text="Its name. A new name makes a category.")
    description = optional_text(5000)
    pooled = Flag(required=False)


class KitLineSerializer(serializers.Serializer):
    model = ModelName(max_length=200)
    quantity = Quantity(min_value=1, max_value=MAX_QUANTITY, default=1)


class KitSerializer(NamedSerializer):
    description = optional_text(5000)
    items = KitLineSerializer(many=True)


class CategorySerializer(NamedSerializer):
    allowed_roles = serializers.ListField(
        child=serializers.ChoiceField(Role.choices), required=False
    )
    allowed_people = serializers.ListField(
        child=Text(max_length=254), max_length=2000, required=False, help_text="Usernames."
    )
    longest_loan_minutes = Minutes(1, source="longest_loan", allow_null=True)

    def validate_allowed_people(self, names: list[str]) -> list[Person]:
        return people_named(names)

    def to_representation(self, category: Category) -> dict[str, Any]:
        names = self._usernames
        people = sorted(names[pk] for pk in category.allowed_people if pk in names)
        return {**super().to_representation(category), "allowed_people": people}

    @cached_property
    def _usernames(self) -> dict[int, str]:
        """One query for a whole page of categories."""
        shown: Any = self.parent.instance if self.parent else [self.instance]
        return equipment.usernames(pk for category in shown for pk in category.allowed_people)


class LinkedServiceSerializer(NamedSerializer):
    category = Text(max_length=200, required=False, allow_null=True, help_text="Null: every loan.")
    destination = Text(max_length=100)
    alternatives = serializers.ListField(child=Text(max_length=100), max_length=20, required=False)
    recovery = serializers.ChoiceField(LinkedService.Recovery.choices, required=False)

    def validate_category(self, name: str | None) -> Category | None:
        if name is None:
            return None
        if category := named_like(Category.objects.all(), "name", name):
            return category
        raise serializers.ValidationError(_("No category is called “%(name)s”.") % {"name": name})


def resource(
    one: str,
    many: str,
    shape: type[serializers.Serializer],
    rows: Callable[[], QuerySet[Any]],
    save: Callable[..., Any],
    remove: Callable[[Person, int], None],
) -> list[URLPattern]:
    class Many(DeskView):
        pagination_class = Oldest

        @documented(f"{many}_list", f"List {many}", shape(many=True))
        def get(self, request: Request) -> Response:
            return self.page(rows(), shape)

        @documented(f"{many}_create", f"Add a {one}", {201: shape}, shape)
        def post(self, request: Request) -> Response:
            return self.one(rows(), save(self.actor, None, **self.valid(shape)).pk, shape, 201)

    class One(DeskView):
        @documented(f"{many}_retrieve", f"A {one}", shape)
        def get(self, request: Request, id: int) -> Response:
            return self.one(rows(), id, shape)

        @documented(f"{many}_update", f"Edit a {one}", shape, shape)
        def patch(self, request: Request, id: int) -> Response:
            return self.one(rows(), save(self.actor, id, **self.changes(shape)).pk, shape)

        @documented(f"{many}_delete", f"Delete a {one}", {204: None})
        def delete(self, request: Request, id: int) -> Response:
            remove(self.actor, id)
            return Response(status=204)

    return [
        path(f"equipment/{many}/", Many.as_view(), name=many),
        path(f"equipment/{many}/<int:id>/", One.as_view(), name=one),
    ]


class PhotoSerializer(serializers.Serializer):
    photo = serializers.FileField()


class Photo(UploadView):
    @documented("photo_set", "Set a model's photo", {204: None}, PhotoSerializer)
    def put(self, request: Request, id: int) -> Response:
        actions.save_model(self.actor, id, **self.valid(PhotoSerializer))
        return Response(status=204)

    @documented("photo_delete", "Remove a model's photo", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        actions.save_model(self.actor, id, photo=False)
        return Response(status=204)


RESOURCES = [
    *resource(
        "model",
        "models",
        EquipmentModelSerializer,
        catalogue.models,
        actions.save_model,
        actions.delete_model,
    ),
    *resource("kit", "kits", KitSerializer, catalogue.kits, actions.save_kit, actions.delete_kit),
    *resource(
        "category",
        "categories",
        CategorySerializer,
        Category.objects.all,
        actions.save_category,
        actions.delete_category,
    ),
    *resource(
        "service",
        "services",
        LinkedServiceSerializer,
        equipment.services,
        actions.save_service,
        actions.delete_service,
    ),
]
