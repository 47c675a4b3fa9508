"""A loan as the API shows it."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from loans.api.fields import Moment
from loans.models import Loan, LoanRequest
from loans.queries.loans import labelled_units
from loans.questions import questions_of
from loans.states import State
from loans.status import status_of
from orchestration.models import AuditEntry
from orchestration.wording import say


class LoanItemSerializer(serializers.Serializer):
    model = serializers.CharField()
    title = serializers.CharField()
    quantity = serializers.IntegerField()
    tag = serializers.CharField(required=False)


class LoanProposalSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    version = serializers.IntegerField()
    digest = serializers.CharField()


class LoanReceiptSerializer(serializers.Serializer):
    id = serializers.CharField(source="external_id", help_text="The destination's own id.")


class LoanStatusSerializer(serializers.Serializer):
    reason = serializers.CharField()
    owner = serializers.CharField()


class OptionSerializer(serializers.Serializer):
    text = serializers.CharField()
    answer = serializers.DictField(help_text="A body for `answers/` that takes this option.")


class LoanQuestionSerializer(serializers.Serializer):
    field = serializers.CharField()
    text = serializers.CharField()
    options = serializers.SerializerMethodField()

    @extend_schema_field(OptionSerializer(many=True))
    def get_options(self, question: Any) -> list[dict[str, Any]]:
        return [{"text": text, "answer": answer} for text, answer in question.options]


class LoanSuggestionSerializer(serializers.Serializer):
    """Null where the reviewer suggests no change."""

    items = serializers.ListField(child=serializers.DictField(), allow_null=True)
    starts_at = Moment(allow_null=True)
    ends_at = Moment(allow_null=True)


class TermsSerializer(serializers.Serializer):
    """Reads a dict from `_terms`, which is what a loan and its pending change have in common."""

    state = serializers.ChoiceField(State.choices)
    items = LoanItemSerializer(many=True)
    starts_at = Moment(allow_null=True)
    ends_at = Moment(allow_null=True)
    reason = serializers.CharField()
    status = LoanStatusSerializer()
    next_step = serializers.CharField()
    proposal = LoanProposalSerializer(allow_null=True)
    questions = LoanQuestionSerializer(many=True)
    reader = serializers.CharField(allow_null=True, help_text="`builtin` or `model`, for words.")


class LoanSerializer(TermsSerializer):
    reference = serializers.CharField()
    borrower = serializers.CharField()
    requester = serializers.CharField()
    units = serializers.ListField(child=serializers.CharField(), help_text="Tags set aside or out.")
    receipt = LoanReceiptSerializer(allow_null=True)
    change = TermsSerializer(allow_null=True)
    created_at = Moment()


class LoanEventSerializer(serializers.Serializer):
    at = Moment()
    code = serializers.CharField()
    text = serializers.SerializerMethodField()
    actor = serializers.CharField(source="actor.username", allow_null=True)

    def get_text(self, entry: AuditEntry) -> str:
        return say(entry.code, entry.data)


# Building a serializer's fields costs more than the loan's query, and reading needs no state.
_LOAN = LoanSerializer()


def shown(*loans: Loan) -> list[dict[str, Any]]:
    tags = labelled_units(loans)
    return [
        _LOAN.to_representation(
            {
                **_terms(loan, loan.request),
                "reference": loan.reference,
                "borrower": loan.borrower.username,
                "requester": loan.requester.username,
                "units": [tags[unit_id] for unit_id in loan.unit_ids if unit_id in tags],
                "receipt": loan.receipt,
                "change": loan.change and _terms(loan.change, loan.change),
                "created_at": loan.created_at,
            }
        )
        for loan in loans
    ]


def _terms(subject: Loan | LoanRequest, request: LoanRequest) -> dict[str, Any]:
    status = status_of(subject)
    asking = subject.state == State.NEEDS_INFORMATION
    return {
        "state": subject.state,
        "items": subject.items,
        "starts_at": subject.starts_at,
        "ends_at": subject.ends_at,
        "reason": subject.reason,
        "status": status,
        "next_step": status.next_step,
        "proposal": request.proposal,
        "questions": questions_of(request) if asking else [],
        "reader": request.reading["reader"] if request.reading and request.words else None,
    }
