"""What the desk's endpoints share."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any, cast

from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import BaseParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api.base import ApiView, Cursor, problems
from approvals.api.fields import Quantity, Text, refuse_unknown
from loans.access import require_desk
from loans.desk.forms import LONGEST_SPAN, model_named
from loans.desk.queries.counter import unit_by_code
from loans.models import EquipmentModel, Person, Unit


class Oldest(Cursor):
    ordering = "pk"


class DeskView(ApiView):
    """For desk staff and administrators. An action may ask for more."""

    @property
    def actor(self) -> Person:
        return cast(Person, self.request.user)

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        require_desk(self.actor)

    def valid(self, serializer: type[serializers.Serializer], data: Any = None) -> Any:
        """With `tags` misspelt, a hand-over would give out everything."""
        if data is None:
            refuse_unknown(self.request.data, serializer().fields)
        return super().valid(serializer, data)

    def changes(self, serializer: type[serializers.Serializer]) -> dict[str, Any]:
        """The checked fields of a PATCH. A nested object must still be whole."""
        checked = serializer(data=self.request.data)
        refuse_unknown(self.request.data, checked.fields)
        for field in checked.fields.values():
            field.required = False
        checked.is_valid(raise_exception=True)
        return dict(checked.validated_data)

    def one(self, rows: QuerySet[Any], pk: int, serializer: Any, status: int = 200) -> Response:
        row: Model = get_object_or_404(rows, pk=pk)
        return Response(serializer(row).data, status)


class UploadView(DeskView):
    def get_parsers(self) -> list[BaseParser]:
        return [MultiPartParser()]


def documented(name: str, summary: str, answer: Any, body: Any = None, **more: Any) -> Any:
    """`answer` is a serializer, or a status with one."""
    answers = answer if isinstance(answer, dict) else {200: answer}
    return extend_schema(
        operation_id=f"desk_{name}",
        summary=summary,
        tags=["desk"],
        request=body,
        responses={**answers, **problems(404, 409)},
        **more,
    )


def whole_list(
    serializer: type[serializers.Serializer], rows: Iterable[object], status: int = 200
) -> Response:
    return Response({"results": serializer(rows, many=True).data, "next": None}, status)


def optional_text(longest: int = 200) -> Text:
    return Text(max_length=longest, required=False, allow_blank=True)


class Minutes(Quantity):
    def __init__(self, least: int = 0, **options: Any) -> None:
        most = LONGEST_SPAN // timedelta(minutes=1)
        super().__init__(min_value=least, max_value=most, required=False, **options)

    def run_validation(self, *data: Any) -> Any:
        minutes = super().run_validation(*data)
        return None if minutes is None else timedelta(minutes=minutes)

    def to_representation(self, value: Any) -> int:
        return int(value / timedelta(minutes=1))


class ModelName(Text):
    def run_validation(self, *data: Any) -> EquipmentModel:
        return model_named(super().run_validation(*data))

    def to_representation(self, value: Any) -> str:
        return value.name


class UnitTag(Text):
    def run_validation(self, *data: Any) -> Unit:
        code = super().run_validation(*data)
        if unit := unit_by_code(code):
            return unit
        raise serializers.ValidationError(_("No unit has the tag %(tag)s.") % {"tag": code[:100]})
