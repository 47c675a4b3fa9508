from datetime import time
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from loans.actions.rules import save_rules
from loans.desk.api.base import DeskView, Minutes, documented, optional_text
from loans.rules import current_rules


class OpenDaySerializer(serializers.Serializer):
    weekday = serializers.IntegerField(min_value=0, max_value=6, help_text="0 is Monday.")
    opens = serializers.RegexField(r"^([01][0-9]|2[0-3]):[0-5][0-9]$")
    closes = serializers.RegexField(r"^([01][0-9]|2[0-3]):[0-5][0-9]$")


@extend_schema_field(OpenDaySerializer(many=True))
class Week(serializers.Field):
    def to_internal_value(self, data: Any) -> dict[int, list[time]]:
        days = serializers.ListField(child=OpenDaySerializer(), max_length=7).run_validation(data)
        return {
            day["weekday"]: [time.fromisoformat(day[limit]) for limit in ("opens", "closes")]
            for day in days
        }

    def to_representation(self, hours: dict[str, list[str]]) -> list[dict[str, Any]]:
        return [
            {"weekday": int(day), "opens": opens, "closes": closes}
            for day, (opens, closes) in sorted(hours.items())
        ]


class RulesSerializer(serializers.Serializer):
    time_zone = optional_text(64)
    opening_hours = Week(required=False, help_text="Empty: always open. A day left out is closed.")
    closed_days = serializers.ListField(
        child=serializers.DateField(), max_length=5000, required=False
    )
    notice_minutes = Minutes(source="notice")
    turnaround_minutes = Minutes(source="turnaround")
    longest_loan_minutes = Minutes(1, source="longest_loan", allow_null=True)
    latest_return = serializers.DateField(required=False, allow_null=True)
    no_show_grace_minutes = Minutes(1, source="no_show_grace", allow_null=True)
    reminder_lead_minutes = Minutes(source="reminder_lead")


class Rules(DeskView):
    @documented("rules_retrieve", "The desk's rules", RulesSerializer)
    def get(self, request: Request) -> Response:
        return Response(RulesSerializer(current_rules()).data)

    @documented("rules_update", "Change the desk's rules", RulesSerializer, RulesSerializer)
    def patch(self, request: Request) -> Response:
        return Response(RulesSerializer(save_rules(self.actor, **self.valid(RulesSerializer))).data)
