"""Turning a request into the proposal that a supervisor decides on."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any

from django.db.models import Q, QuerySet
from typing_extensions import TypedDict

import approvals
from loans.allocation import Allocation
from loans.checks import Findings, at_counter, examine, models_of
from loans.locks import lock_loan, request_of
from loans.models import EquipmentModel, LinkedService, Loan, LoanRequest
from loans.progress import advance, ask_requester, note, tell
from loans.states import BOOKED, IN_FLIGHT, State
from loans.terms import quantities, still_wanted
from orchestration.models.saving import together
from orchestration.prepared import AnyOf, prepared

KIND = "loan"
PROPOSED = {State.READY_FOR_REVIEW, State.APPROVED, *IN_FLIGHT}


class Service(TypedDict):
    name: str
    destination: str
    alternatives: list[str]
    recovery: str


@together()
def propose(reference: str, request_id: int) -> str | None:
    """The id of the request's proposal, published now if need be; None if it cannot have one."""
    loan = lock_loan(reference)
    request = request_of(loan, request_id)
    if request.state != State.RECEIVED:
        return str(request.proposal_id) if request.state in PROPOSED else None

    models = models_of(request.items)
    found = examine(loan, request, models)
    if found.why:
        turn_down(loan, request, found.why, found.problems, found.data)
        return None

    # No run is named: a request can move to another one, so `follow_review` does the waking.
    proposal = approvals.publish(_draft(loan, request, models, found))
    request.proposal = proposal
    # Policy may have approved it as it was published.
    approved = proposal.review.status == "approved"
    state = State.APPROVED if approved else State.READY_FOR_REVIEW
    why = request.why if request.why == "loan.review_again" else ""
    advance(loan, request, state, why, saving=["proposal"], **request.why_data)
    return str(proposal.pk)


def turn_down(
    loan: Loan, request: LoanRequest, why: str, problems: Sequence[Any], data: dict[str, Any]
) -> None:
    """A request that failed its checks goes back to its author, unless its time has passed."""
    if why == "loan.period_ended":
        advance(loan, request, State.EXPIRED, why)
        note(loan, why)
        tell(loan, "loan.notice.expired")
    else:
        ask_requester(loan, request, why, problems, **data)


def _draft(
    loan: Loan, request: LoanRequest, models: Sequence[EquipmentModel], found: Findings
) -> approvals.Draft:
    assert request.starts_at and request.ends_at
    services = linked_services(models)
    return approvals.Draft(
        kind=KIND,
        reference=loan.reference,
        title=", ".join(f"{item['quantity']} × {item['title']}" for item in found.items),
        content={
            "borrower": loan.borrower_id,
            "items": found.items,
            "starts_at": request.starts_at.astimezone(UTC).isoformat(),
            "ends_at": request.ends_at.astimezone(UTC).isoformat(),
            "reason": request.reason,
            "words": request.words,
            "services": services,
            "exceptions": found.barred,
            "changes_booking": loan.state in BOOKED,
        },
        requester_id=loan.requester_id,
        parties=sorted({loan.borrower_id, request.author_id}),
        for_id=loan.borrower_id,
        due_at=loan.ends_at if loan.state == State.ON_LOAN else request.starts_at,
        facets={
            **where_from(models, found.allocation),
            "hours": (request.ends_at - request.starts_at).total_seconds() / 3600,
            "narrows": _only_narrows(loan, request, services),
            "exception": bool(found.barred),
            "walk_up": loan.state not in BOOKED and at_counter(request),
        },
        provenance=request.reading["versions"] if request.reading else {},
        evidence={"free_units": [unit.tag for unit in found.allocation.units]},
    )


def where_from(models: Sequence[EquipmentModel], allocation: Allocation) -> dict[str, list[str]]:
    """The facets that can differ by the time of booking. No group covers a blank location."""
    return {
        "categories": sorted({model.category.name for model in models}),
        "locations": sorted({unit.location for unit in allocation.units}),
    }


def linked_services(models: Sequence[EquipmentModel]) -> list[Service]:
    """One per destination, since a loan has one booking at each."""
    by_destination: dict[str, LinkedService] = {}
    for service in _services_for([model.category_id for model in models]):
        by_destination.setdefault(service.destination, service)
    return [
        {
            "name": service.name,
            "destination": service.destination,
            "alternatives": [name for name in service.alternatives if name not in by_destination],
            "recovery": service.recovery,
        }
        for service in by_destination.values()
    ]


@prepared
def _services_for(category_ids: list[int]) -> QuerySet[LinkedService]:
    wanted = Q(category=None) | Q(AnyOf("category", category_ids))
    return LinkedService.objects.filter(wanted).order_by("pk")


def _only_narrows(loan: Loan, request: LoanRequest, services: Sequence[Service]) -> bool:
    if loan.state not in BOOKED:
        return False
    assert request.starts_at and request.ends_at and loan.starts_at and loan.ends_at
    assert loan.request.proposal

    def tagged(items: Sequence[Any]) -> set[int]:
        return {item["unit_id"] for item in items if "unit_id" in item}

    return (
        loan.starts_at <= request.starts_at
        and request.ends_at <= loan.ends_at
        and request.reason == loan.reason
        and quantities(request.items) <= quantities(still_wanted(loan.request))
        and tagged(request.items) <= tagged(loan.items)
        and all(service in loan.request.proposal.content["services"] for service in services)
    )
