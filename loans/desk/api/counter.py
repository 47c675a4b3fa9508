"""Handing over, swapping, taking back and scanning."""

from typing import Any

from django.http import Http404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api.fields import Text
from loans.actions.custody import hand_over, swap, take_back
from loans.api.shapes import LoanSerializer, shown
from loans.desk.api.base import DeskView, documented, optional_text, whole_list
from loans.desk.api.shapes import CustodySerializer, DeskLoanSerializer, DowntimeSerializer
from loans.desk.queries.counter import lines_of, loan_by_reference, unit_by_code, whereabouts
from loans.models import Custody
from loans.terms import MAX_QUANTITY, MAX_REASON


def _tags(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=Text(max_length=100), min_length=1, max_length=MAX_QUANTITY, **options
    )


class HandOverSerializer(serializers.Serializer):
    tags = _tags(required=False, help_text="Left out: every unit that is still at the desk.")
    reason = optional_text(MAX_REASON)


class HandOver(DeskView):
    @documented("hand_over", "Hand over a loan's units", LoanSerializer, HandOverSerializer)
    def post(self, request: Request, reference: str) -> Response:
        return Response(
            shown(hand_over(self.actor, reference, **self.valid(HandOverSerializer)))[0]
        )


class SwapSerializer(serializers.Serializer):
    old_tag = Text(max_length=100)
    new_tag = Text(max_length=100, required=False, help_text="Left out: any free unit.")


class Swap(DeskView):
    @documented("swap", "Swap in another unit of the same model", LoanSerializer, SwapSerializer)
    def post(self, request: Request, reference: str) -> Response:
        return Response(shown(swap(self.actor, reference, **self.valid(SwapSerializer)))[0])


class LoanUnitSerializer(serializers.Serializer):
    tag = serializers.CharField(source="unit.tag")
    model = serializers.CharField(source="unit.model.name")
    standing = serializers.ChoiceField(["waiting", "out", *Custody.Condition.values])
    obstacle = serializers.ChoiceField(["out_elsewhere", "out_of_service"], allow_blank=True)


class LoanUnits(DeskView):
    @documented("loan_units", "A loan's units, a pool's included", LoanUnitSerializer(many=True))
    def get(self, request: Request, reference: str) -> Response:
        return whole_list(LoanUnitSerializer, lines_of(loan_by_reference(reference)))


class ReturnSerializer(serializers.Serializer):
    tags = _tags()
    condition = serializers.ChoiceField(Custody.Condition.choices, required=False)
    note = optional_text(MAX_REASON)


class Returns(DeskView):
    @documented("take_back", "Take units back", CustodySerializer(many=True), ReturnSerializer)
    def post(self, request: Request) -> Response:
        return whole_list(CustodySerializer, take_back(self.actor, **self.valid(ReturnSerializer)))


class CodeSerializer(serializers.Serializer):
    code = Text(max_length=500, help_text="A tag, or the address in a label's QR code.")


class WhereaboutsSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="unit.pk")
    tag = serializers.CharField(source="unit.tag")
    model = serializers.CharField(source="unit.model.name")
    custody = CustodySerializer(allow_null=True)
    downtimes = DowntimeSerializer(many=True)
    bookings = DeskLoanSerializer(many=True)


class Scan(DeskView):
    @documented("scan", "Where a unit is", WhereaboutsSerializer, parameters=[CodeSerializer])
    def get(self, request: Request) -> Response:
        unit = unit_by_code(**self.valid(CodeSerializer, request.query_params))
        if unit is None:
            raise Http404
        return Response(WhereaboutsSerializer(whereabouts(unit)).data)
