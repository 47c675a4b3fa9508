"""What several of the desk's endpoints answer with."""

from rest_framework import serializers

from loans.api.fields import Moment
from loans.api.shapes import LoanItemSerializer
from loans.models import Custody, Downtime
from loans.states import State


class DeskLoanSerializer(serializers.Serializer):
    reference = serializers.CharField()
    state = serializers.ChoiceField(State.choices)
    borrower = serializers.CharField(source="borrower.username")
    items = LoanItemSerializer(many=True)
    starts_at = Moment(allow_null=True)
    ends_at = Moment(allow_null=True)


class CustodySerializer(serializers.Serializer):
    tag = serializers.CharField(source="unit.tag")
    loan = serializers.CharField(source="loan.reference", allow_null=True)
    holder = serializers.SerializerMethodField(help_text="A username, or the name in an import.")
    out_at = Moment()
    due_at = Moment(allow_null=True)
    back_at = Moment(allow_null=True)
    condition = serializers.CharField(allow_blank=True)

    def get_holder(self, custody: Custody) -> str:
        return custody.holder.username if custody.holder else custody.holder_name


class DowntimeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    tag = serializers.CharField(source="unit.tag")
    cause = serializers.ChoiceField(Downtime.Cause.choices)
    starts_at = Moment(source="period.lower", allow_null=True)
    ends_at = Moment(source="period.upper", allow_null=True)
    note = serializers.CharField(allow_blank=True)
