"""Ending a review without a decision."""

from typing import Any

from django.db import transaction

from approvals import rows
from approvals.actions.case import Case
from approvals.kinds import run_finished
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


def follow_run(case: Case) -> None:
    """Its run has ended. One that finished with an approval in hand has relied on it."""
    review = case.review
    # An application that follows its reviews also ends them.
    if case.kind.on_change or not review.is_live or review.committed_at:
        return
    if review.status == Status.APPROVED and run_finished(review.proposal):
        rows.commit(review.pk)
    else:
        void(review.pk, "proposal.run_ended")


def record_lapse(case: Case, why: str) -> None:
    case.close(Status.LAPSED, why)
    case.log("proposal.lapsed", why=why)
    case.save()
