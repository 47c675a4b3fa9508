"""Asking for a loan, following it, changing it and cancelling it."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.response import Response

from approvals.api.base import ApiView, Cursor, problems
from loans.access import visible_loan, visible_loans
from loans.actions import recovery, requests
from loans.api import bodies
from loans.api.keys import IDEMPOTENCY_KEY, idempotency_key
from loans.api.shapes import LoanEventSerializer, LoanSerializer, LoanSuggestionSerializer, shown
from loans.models import Loan
from loans.queries import loans as queries
from loans.review.suggestions import suggested_ask
from loans.terms import Ask


def _documented(name: str, summary: str, body: Any = None) -> Any:
    """For a call that acts on one loan and answers with it."""
    responses = {200: LoanSerializer, **problems(404, 409)}
    return extend_schema(
        operation_id=f"loans_{name}", summary=summary, request=body, responses=responses
    )


def _answer(loan: Loan, status: int = 200) -> Response:
    return Response(shown(loan)[0], status)


class Loans(ApiView):
    @extend_schema(
        operation_id="loans_list",
        summary="List your loans, newest first; the desk sees everyone's",
        parameters=[bodies.LoanFilterSerializer],
        responses={200: LoanSerializer(many=True), **problems()},
    )
    def get(self, request: Any) -> Response:
        wanted = self.valid(bodies.LoanFilterSerializer, request.query_params)
        loans = visible_loans(request.user)
        if "state" in wanted:
            loans = loans.filter(state=wanted["state"])
        if "borrower" in wanted:
            loans = loans.filter(borrower__username__iexact=wanted["borrower"])
        pages = self.pagination_class()
        ids = [row["pk"] for row in pages.paginate_queryset(loans.values("pk"), request, self)]
        return pages.get_paginated_response(shown(*queries.newest_in_brief(ids)))

    @extend_schema(
        operation_id="loans_create",
        summary="Ask for a loan, by its fields or in plain words",
        parameters=[IDEMPOTENCY_KEY],
        request=bodies.NewLoanSerializer,
        responses={201: LoanSerializer, **problems(422, 503)},
    )
    def post(self, request: Any) -> Response:
        body = self.valid(bodies.NewLoanSerializer)
        loan = requests.submit(
            request.user,
            bodies.ask_from(body),
            key=idempotency_key(request),
            borrower=body.get("borrower"),
            walk_up=body.get("walk_up", False),
        )
        response = _answer(loan, 201)
        response["Location"] = f"{request.path}{loan.reference}/"
        return response


class OneLoan(ApiView):
    @extend_schema(
        operation_id="loans_retrieve",
        summary="Show a loan",
        responses={200: LoanSerializer, **problems(404)},
    )
    def get(self, request: Any, reference: str) -> Response:
        return _answer(queries.loan_in_brief(request.user, reference))

    @_documented("change", "Edit a request, or ask to change a booking", bodies.AskSerializer)
    def patch(self, request: Any, reference: str) -> Response:
        ask = bodies.ask_from(self.valid(bodies.AskSerializer))
        return _answer(requests.revise(request.user, reference, ask))


class Answers(ApiView):
    @_documented("answer", "Answer the loan's questions, or confirm it", bodies.AnswerSerializer)
    def post(self, request: Any, reference: str) -> Response:
        body = self.valid(bodies.AnswerSerializer)
        ask, confirm = bodies.ask_from(body), body.get("confirm", False)
        return _answer(requests.answer(request.user, reference, ask, confirm=confirm))


class Suggestion(ApiView):
    @extend_schema(
        operation_id="loans_suggestion",
        summary="Show the values that a reviewer suggests",
        responses={200: LoanSuggestionSerializer, **problems(404)},
    )
    def get(self, request: Any, reference: str) -> Response:
        suggested = suggested_ask(queries.loan_in_full(request.user, reference).latest)
        return Response(LoanSuggestionSerializer(suggested or Ask()).data)

    @_documented("accept_suggestion", "Take the reviewer's suggested values as a new version")
    def post(self, request: Any, reference: str) -> Response:
        return _answer(requests.accept_suggestion(request.user, reference))


class Change(ApiView):
    @_documented("drop_change", "Give up a waiting change and keep the booking")
    def delete(self, request: Any, reference: str) -> Response:
        return _answer(requests.drop_change(request.user, reference))


class Cancellation(ApiView):
    @_documented("cancel", "Cancel a request or a booking", bodies.CancellationSerializer)
    def post(self, request: Any, reference: str) -> Response:
        reason = self.valid(bodies.CancellationSerializer).get("reason", "")
        return _answer(requests.cancel(request.user, reference, reason))


class Recovery(ApiView):
    @_documented("recover", "Choose what follows a refusal (desk)", bodies.RecoverySerializer)
    def post(self, request: Any, reference: str) -> Response:
        body = self.valid(bodies.RecoverySerializer)
        return _answer(recovery.recover(request.user, reference, body["choice"], body["reason"]))


class OldestFirst(Cursor):
    ordering = "pk"


class Timeline(ApiView):
    pagination_class = OldestFirst

    @extend_schema(
        operation_id="loans_timeline",
        summary="Tell what happened to a loan, oldest first",
        responses={200: LoanEventSerializer(many=True), **problems(404)},
    )
    def get(self, request: Any, reference: str) -> Response:
        loan = visible_loan(request.user, reference)
        return self.page(queries.timeline(loan.reference), LoanEventSerializer)
