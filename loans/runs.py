"""Starting and ending a loan's runs. Each joins the caller's transaction, under the loan's lock.

The workflows call back into this module, so it imports them late.
"""

from typing import Any
from uuid import UUID

import approvals
from loans.booking.intents import booking_key
from loans.locks import sharing
from loans.models import Loan, LoanRequest
from loans.progress import mark
from loans.states import FINISHED, IN_FLIGHT, WAITING, State
from orchestration import get_run, wake
from orchestration.effects import withdraw


def start_request(reference: str, request: LoanRequest) -> None:
    """Sets `run_id`, which the caller saves."""
    from loans.workflows import read_request, request_loan

    flow = read_request if request.text else request_loan
    request.run_id = _start(flow, reference, request=request.pk)


def start_cancellation(loan: Loan) -> None:
    from loans.workflows import cancel_loan

    _start(cancel_loan, loan.reference)


def start_upkeep(loan: Loan, *, services: bool = False) -> None:
    """A change that only awaits its review gives way, so that it does not hold this up."""
    from loans.workflows import keep_up

    change = loan.open_change
    waiting = change if change and change.state in WAITING - {State.NEEDS_INFORMATION} else None
    if waiting:
        end_run(waiting)
    proposal = loan.request.proposal
    wanted = proposal.content["services"] if services and proposal else []
    _start(keep_up, loan.reference, services=wanted)
    if waiting:
        start_request(loan.reference, waiting)
        waiting.save(update_fields=["run_id"])


def _start(flow: Any, reference: str, **job: Any) -> UUID:
    return flow.start({"reference": reference, **job}, lock=reference, reference=reference).id


def close(loan: Loan, request: LoanRequest, why: str, state: State = State.CANCELLED) -> bool:
    """End an unfinished request and its run. False while an attempt is unknown or under way."""
    if not stop_sending(loan, request):
        return False
    if request.state not in FINISHED:
        retire(request, why, state)
    end_run(request)
    return True


def stop_sending(loan: Loan, request: LoanRequest) -> bool:
    """Withdraw the request's operation, if it has one and provably nothing came of it."""
    if request.state not in IN_FLIGHT:
        return True
    assert request.proposal_id and request.run_id
    # This first applies any reply that has just come in, which may move the loan on.
    with sharing(loan):
        withdrawn = withdraw(booking_key(request.proposal_id))
    if not withdrawn:
        wake(request.run_id)
    return withdrawn


def retire(request: LoanRequest, why: str, state: State = State.CANCELLED) -> None:
    void_proposal(request, why)
    mark(request, state, why)


def void_proposal(request: LoanRequest, why: str) -> None:
    if request.proposal_id:
        approvals.void(request.proposal_id, why)


def end_run(request: LoanRequest) -> None:
    if request.run_id:
        get_run(request.run_id).cancel()
