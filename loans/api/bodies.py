"""What callers send. Only types are checked here: the actions judge what the values mean."""

from dataclasses import fields
from typing import Any

from rest_framework import serializers

from approvals.api.fields import Flag, Quantity, Text, refuse_unknown
from loans.api.fields import Moment
from loans.models import Person
from loans.queries.people import person_named
from loans.states import State
from loans.terms import MAX_ITEMS, MAX_QUANTITY, MAX_REASON, MAX_TEXT, Ask


def ask_from(body: dict[str, Any]) -> Ask:
    return Ask(**{field.name: body.get(field.name) for field in fields(Ask)})


class AskedItemSerializer(serializers.Serializer):
    model = Text(required=False, allow_null=True, help_text="A model's name, as imported.")
    tag = Text(required=False, allow_null=True, help_text="One particular unit.")
    kit = Text(required=False, allow_null=True, help_text="A kit's name.")
    quantity = Quantity(required=False, min_value=1, max_value=MAX_QUANTITY)

    def to_internal_value(self, data: Any) -> Any:
        # A misspelt quantity must not pass for one unit. `title` lets a loan's items be sent back.
        refuse_unknown(data, {*self.fields, "title"})
        return super().to_internal_value(data)


class AskSerializer(serializers.Serializer):
    items = serializers.ListField(child=AskedItemSerializer(), required=False, max_length=MAX_ITEMS)
    starts_at = Moment(required=False)
    ends_at = Moment(required=False)
    reason = Text(required=False, allow_blank=True, max_length=MAX_REASON)
    text = Text(required=False, max_length=MAX_TEXT, help_text="The request in plain words.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A misspelt field must not pass for an edit that changed nothing.
        if not attrs:
            refuse_unknown(self.initial_data, self.fields)
        return attrs


class NewLoanSerializer(AskSerializer):
    borrower = Text(required=False, max_length=254, help_text="A username, to ask on their behalf.")
    walk_up = Flag(required=False, help_text="The borrower is at the counter.")

    def validate_borrower(self, name: str) -> Person:
        return person_named(name)


class AnswerSerializer(AskSerializer):
    confirm = Flag(required=False, help_text="The request is right as it stands.")


class CancellationSerializer(serializers.Serializer):
    reason = Text(required=False, allow_blank=True, max_length=MAX_REASON)


class RecoverySerializer(serializers.Serializer):
    choice = serializers.ChoiceField(["retry", "waive", "release"])
    reason = Text(max_length=MAX_REASON)


class LoanFilterSerializer(serializers.Serializer):
    state = serializers.ChoiceField(State.values, required=False)
    borrower = Text(required=False, help_text="A username.")
