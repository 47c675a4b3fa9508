"""Fields that take a value of their own JSON type only, and never guess."""

from collections.abc import Container, Mapping
from typing import Any
from uuid import UUID

from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers


def refuse_unknown(given: object, known: Container[str]) -> None:
    if isinstance(given, Mapping) and (unknown := [name for name in given if name not in known]):
        message = _("This is not a field that can be sent.")
        raise serializers.ValidationError({name: [message] for name in unknown[:20]})


class Text(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        # As the schema counts it: before any space around it is trimmed.
        if self.max_length and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return super().to_internal_value(data)


class Quantity(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Flag(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid", input=data)
        return data


class Identifier(serializers.UUIDField):
    def to_internal_value(self, data: Any) -> UUID:
        if not isinstance(data, str):
            self.fail("invalid", value=data)
        return super().to_internal_value(data)


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "number"}]})
class TextOrNumber(serializers.CharField):
    """For an id or a value that another system may hold as either. It is kept as text."""
