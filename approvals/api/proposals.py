"""The inbox, proposals and decisions."""

from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from approvals import actions, queries
from approvals.api import serializers as shapes
from approvals.api.base import ApiView, Cursor, problems
from approvals.dossier import Dossier, clashes_among
from approvals.entitlement import require_administrator
from approvals.inbox import URGENT_FIRST, Inbox
from approvals.models import Decision

TAGS = ["approvals"]


class UrgentFirst(Cursor):
    ordering = URGENT_FIRST


class NewestFirst(Cursor):
    ordering = ("-created_at", "-pk")


@extend_schema(tags=TAGS)
class InboxView(ApiView):
    @extend_schema(
        operation_id="inbox_counts",
        summary="Count your queues",
        responses={200: shapes.InboxCountsSerializer, **problems()},
    )
    def get(self, request: Request) -> Response:
        return Response(Inbox(request.user).counts())


@extend_schema(tags=TAGS)
class ProposalsView(ApiView):
    pagination_class: type[Cursor] = UrgentFirst

    @extend_schema(
        operation_id="proposals_list",
        summary="List one of your queues",
        description="Most urgent first; `decided` lists your latest decisions first.",
        parameters=[shapes.InboxQuerySerializer],
        responses={200: shapes.ReviewSerializer(many=True), **problems()},
    )
    def get(self, request: Request) -> Response:
        query = self.valid(shapes.InboxQuerySerializer, request.query_params)
        inbox, queue = Inbox(request.user, query["q"], query.get("due_within")), query["queue"]
        if queue != "decided":
            return self.page(inbox.waiting(queue), shapes.ReviewSerializer)
        pages = NewestFirst()
        decisions = pages.paginate_queryset(inbox.decided(), request, self)
        reviews = [decision.proposal.review for decision in decisions]
        return pages.get_paginated_response(shapes.ReviewSerializer(reviews, many=True).data)


@extend_schema(tags=TAGS)
class ProposalView(ApiView):
    @extend_schema(
        operation_id="proposals_retrieve",
        summary="Read a proposal, with its evidence and what changed",
        responses={200: shapes.DossierSerializer, **problems(404)},
    )
    def get(self, request: Request, id: UUID) -> Response:
        return _dossier(request, id)


def _dossier(request: Request, proposal_id: UUID) -> Response:
    review = queries.visible_review(request.user, proposal_id)
    return Response(shapes.DossierSerializer(Dossier(request.user, review)).data)


@extend_schema(tags=TAGS)
class DecisionsView(ApiView):
    pagination_class = NewestFirst

    @extend_schema(
        operation_id="proposals_decisions_list",
        summary="List a version's decisions",
        responses={200: shapes.DecisionSerializer(many=True), **problems(404)},
    )
    def get(self, request: Request, id: UUID) -> Response:
        proposal = queries.visible_review(request.user, id).proposal
        return self.page(queries.decisions_of(proposal), shapes.DecisionSerializer)

    @extend_schema(
        operation_id="proposals_decide",
        summary="Approve, reject or ask for changes",
        description="409 if it is not the current version or digest, or is already decided. "
        "An exact repeat answers with the first decision.",
        request=shapes.NewDecisionSerializer,
        responses={201: shapes.DecisionSerializer, **problems(404, 409)},
    )
    def post(self, request: Request, id: UUID) -> Response:
        decision = actions.decide(request.user, id, **self.valid(shapes.NewDecisionSerializer))
        return Response(self.shown(shapes.DecisionSerializer, decision), status=201)


@extend_schema(tags=TAGS)
class WithdrawView(ApiView):
    @extend_schema(
        operation_id="proposals_withdraw",
        summary="Withdraw an approval",
        request=shapes.WithdrawalSerializer,
        responses={201: shapes.DecisionSerializer, **problems(404, 409)},
    )
    def post(self, request: Request, id: UUID) -> Response:
        decision = actions.withdraw(request.user, id, **self.valid(shapes.WithdrawalSerializer))
        return Response(self.shown(shapes.DecisionSerializer, decision), status=201)


@extend_schema(tags=TAGS)
class ReassignView(ApiView):
    @extend_schema(
        operation_id="proposals_reassign",
        summary="Pass a review to other people (administrators)",
        request=shapes.ReassignmentSerializer,
        responses={200: shapes.DossierSerializer, **problems(404, 409)},
    )
    def post(self, request: Request, id: UUID) -> Response:
        require_administrator(request.user)
        body = self.valid(shapes.ReassignmentSerializer)
        actions.reassign(request.user, id, body["reviewers"], body["reason"])
        return _dossier(request, id)


def _clashes(user: Any, ids: Any) -> list[str]:
    return clashes_among([review.proposal for review in Inbox(user).waiting().filter(pk__in=ids)])


@extend_schema(tags=TAGS)
class ClashesView(ApiView):
    @extend_schema(
        operation_id="proposals_clashes",
        summary="Say why these waiting proposals could not all be carried out",
        parameters=[shapes.ClashQuerySerializer],
        responses={200: shapes.ClashesSerializer, **problems()},
    )
    def get(self, request: Request) -> Response:
        ids = self.valid(shapes.ClashQuerySerializer, request.query_params)["id"]
        return Response({"clashes": _clashes(request.user, ids)})


@extend_schema(tags=TAGS)
class BulkView(ApiView):
    @extend_schema(
        operation_id="proposals_decide_several",
        summary="Decide several proposals, each on its own digest",
        request=shapes.BulkDecisionSerializer,
        responses={200: shapes.BulkResultSerializer, **problems()},
    )
    def post(self, request: Request) -> Response:
        body = self.valid(shapes.BulkDecisionSerializer)
        digests = {seen["id"]: seen["digest"] for seen in body.pop("proposals")}
        clashes = _clashes(request.user, list(digests)) if body["verdict"] == "approve" else []
        decided = actions.decide_many(request.user, digests, **body)
        results = [{"id": pk, **_item(result)} for pk, result in decided.items()]
        return Response(shapes.BulkResultSerializer({"results": results, "clashes": clashes}).data)


def _item(result: Decision | Exception) -> dict[str, Any]:
    if isinstance(result, Decision):
        return {"status": 201, "detail": "", "decision": result}
    status = 403 if isinstance(result, PermissionDenied) else getattr(result, "status", 404)
    return {"status": status, "detail": str(result), "decision": None}
