"""What a reviewer's word means for a loan, in the transaction of the decision."""

from typing import Any

from approvals.models import Proposal, Review
from loans import runs
from loans.cancelling import begin_cancelling
from loans.models import Loan, LoanRequest
from loans.progress import advance, tell
from loans.questions import problem
from loans.states import FINISHED, IN_FLIGHT, State
from orchestration import wake

Status = Review.Status
BEFORE_THE_GATE = {State.READY_FOR_REVIEW, State.APPROVED}


def follow_review(review: Review, decision: Any, loan: Loan | None) -> None:
    # There is no loan while a proposal is being published; the publisher reads the status itself.
    request = loan and _current_request(loan, review.pk)
    if not (loan and request):
        return
    comment = decision.comment if decision else ""
    if request.state not in BEFORE_THE_GATE:
        if review.status == Status.WITHDRAWN:
            _withdraw_after_the_gate(loan, request)
    elif review.status == Status.APPROVED:
        advance(loan, request, State.APPROVED)
    elif review.status == Status.REJECTED:
        advance(loan, request, State.REJECTED, "loan.rejected", comment=comment)
    elif review.status == Status.CHANGES_REQUESTED:
        asked = [problem("", "loan.reviewer_asks", comment=comment)] if comment else []
        advance(loan, request, State.NEEDS_INFORMATION, "loan.changes_requested", questions=asked)
    elif review.status in (Status.WITHDRAWN, Status.LAPSED):
        cause = f"loan.approval_{review.status}"
        advance(loan, request, State.RECEIVED, "loan.review_again", cause=cause)
    assert request.run_id
    wake(request.run_id)


def _current_request(loan: Loan, proposal_id: object) -> LoanRequest | None:
    return next(
        (r for r in (loan.change, loan.request) if r and r.proposal_id == proposal_id), None
    )


def _withdraw_after_the_gate(loan: Loan, request: LoanRequest) -> None:
    if request == loan.change and runs.close(loan, request, "loan.approval_withdrawn"):
        loan.save(update_fields=["updated_at"])
    elif not loan.cancel_asked_at:
        tell(loan, "loan.notice.withdrawn")
        begin_cancelling(loan, "loan.approval_withdrawn")


def may_withdraw(proposal: Proposal) -> bool:
    """Until hand-over. A change to a loan that is out can be withdrawn until its gate."""
    loan = Loan.objects.select_related("request", "change").get(reference=proposal.reference)
    request = _current_request(loan, proposal.pk)
    if request is None or loan.cancel_asked_at or loan.state in FINISHED:
        return False
    if request.state in BEFORE_THE_GATE:
        return True
    return loan.state != State.ON_LOAN and request.state in {State.CONFIRMED, *IN_FLIGHT}
