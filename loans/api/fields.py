"""A time as the API reads and writes it."""

from datetime import date, datetime
from typing import Any

from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from loans.clock import instant
from loans.rules import desk_zone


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
