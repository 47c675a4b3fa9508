"""Ending a review without a decision."""

from typing import Any

from django.db import transaction

from approvals import rows
from approvals.actions.case import Case
from approvals.models import Status


@transaction.atomic(savepoint=False)
def void(proposal_id: Any, why_code: str, actor: Any = None) -> None:
    """It can no longer be decided or acted on. The application is not called back."""
    case = Case(*rows.load(proposal_id, lock=True))
    if case.review.is_live:
        case.close(Status.VOID, why_code)
        case.log("proposal.voided", actor, why=why_code)
        case.save()
        case.wake()


@transaction.atomic(savepoint=False)
def lapse(proposal_id: Any, why_code: str) -> None:
    """Record that an approval went stale. The application is not called back."""
    case = Case(*rows.load(proposal_id, lock=True))
    if case.review.status == Status.APPROVED:
        record_lapse(case, why_code)


def record_lapse(case: Case, why: str) -> None:
    case.close(Status.LAPSED, why)
    case.log("proposal.lapsed", why=why)
    case.save()
