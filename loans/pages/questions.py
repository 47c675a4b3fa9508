"""What a loan's page shows while a request waits for its author."""

from datetime import datetime
from typing import Any

from django.core import signing
from django.core.exceptions import BadRequest

from loans.models import LoanRequest
from loans.pages.showing import compared
from loans.queries.loans import line_of
from loans.questions import questions_of
from loans.review.suggestions import suggested_ask
from loans.terms import Ask, resolve_items
from orchestration.wording import say

# Things may have changed since, so the same request is worth another try.
WORTH_RESENDING = {"loan.interrupted", "loan.unavailable", "loan.refused"}
SALT = "loan option"


def questions_context(request: LoanRequest) -> dict[str, Any]:
    return {
        "request": request,
        "questions": [
            (asked.text, [(label, signing.dumps(ask, salt=SALT)) for label, ask in asked.options])
            for asked in questions_of(request)
        ],
        "understood": _understood(request),
        "suggestion": _suggestion(request),
        "confirming": request.why == "loan.confirm_reading",
        "resendable": request.why in WORTH_RESENDING,
    }


def chosen_option(signed: str) -> Ask:
    try:
        given = signing.loads(signed, salt=SALT)
    except signing.BadSignature as error:
        raise BadRequest from error
    for name in {"starts_at", "ends_at"} & given.keys():
        given[name] = datetime.fromisoformat(given[name])
    return Ask(**given)


def _understood(request: LoanRequest) -> dict[str, Any] | None:
    """Only until a proposal exists: from then on the terms are the requester's own."""
    if not (request.reading and request.words) or request.proposal_id:
        return None
    words = {
        name: item["words"]
        for item in request.reading["items"]
        for name in [item["model"], *item["fits"]]
    }
    return {
        "reader": say("loan.read", request.reading),
        "lines": [(line_of(item), words.get(item["model"])) for item in request.items],
        "unclear": request.reading["ask"],
    }


def _suggestion(request: LoanRequest) -> list[tuple[str, str, str]] | None:
    ask = suggested_ask(request)
    if ask is None:
        return None
    suggested = LoanRequest(
        items=request.items if ask.items is None else resolve_items(ask.items)[0],
        starts_at=ask.starts_at or request.starts_at,
        ends_at=ask.ends_at or request.ends_at,
        reason=request.reason,
    )
    return compared(request, suggested)
