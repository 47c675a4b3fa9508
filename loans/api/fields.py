"""Fields that take a value of their own JSON type only, and never guess."""

from collections.abc import Container, Mapping
from datetime import date, datetime
from typing import Any

from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from loans.clock import instant
from loans.rules import desk_zone


def refuse_unknown(given: object, known: Container[str]) -> None:
    if isinstance(given, Mapping) and (unknown := [name for name in given if name not in known]):
        message = _("This is not a field that can be sent.")
        raise serializers.ValidationError({name: [message] for name in unknown[:20]})


class Text(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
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


class Moment(serializers.DateTimeField):
    """ISO 8601. Without an offset it is read, and it is always written, in the desk's zone."""

    default_error_messages = {
        "invalid": _("Give a date and a time, such as 2027-03-01T09:00 or 2027-03-01T09:00+04:00.")
    }

    def to_internal_value(self, value: Any) -> datetime:
        # `fromisoformat` reads a bare date as midnight, which would end a loan a day early.
        if not isinstance(value, str) or len(value) <= len(date.min.isoformat()) or "\0" in value:
            self.fail("invalid")
        try:
            moment = datetime.fromisoformat(value.upper())
        except ValueError:
            self.fail("invalid")
        return instant(moment)

    def default_timezone(self) -> Any:
        return desk_zone()
