"""Calling a loan off, whoever or whatever asks for it."""

from typing import Any

from django.utils import timezone

from loans import runs
from loans.booking.doubts import doubt_about
from loans.claims import hold
from loans.models import Loan, Person
from loans.progress import move, note, tell
from loans.recovery.strays import strays_of
from loans.states import State
from orchestration import wake


def begin_cancelling(loan: Loan, why: str, actor: Person | None = None, **data: Any) -> None:
    """At once if nothing was or may have been booked; else the destinations must confirm it."""
    note(loan, why, actor, **data)
    loan.cancel_asked_at = timezone.now()
    loan.cancel_why = {"code": why, "data": data}
    asked = ["cancel_asked_at", "cancel_why"]
    if loan.open_change:
        runs.close(loan, loan.open_change, why)
    # Closing the change may have brought its receipt, and with it the state.
    if loan.state in (State.CONFIRMED, State.CANCELLING):
        move(loan, State.CANCELLING, doubt_about(loan), saving=asked)
        # Its run may be waiting to retry a linked service, which the gate now refuses.
        wake(*filter(None, [loan.request.run_id]))
    # Closing may bring a refusal instead, which ends the loan by itself.
    elif not runs.close(loan, loan.request, why) or loan.state == State.CANCELLED:
        loan.save(update_fields=[*asked, "updated_at"])
    elif strays_of(loan).exists():
        move(loan, State.CANCELLING, saving=asked)
    else:
        loan.unit_ids = []
        move(loan, State.CANCELLED, saving=[*asked, "unit_ids"])
        hold(loan)
        note(loan, "loan.cancelled")
        told = {loan.borrower_id, loan.requester_id} - {actor and actor.pk}
        tell(loan, "loan.notice.cancelled", to=told)
        return
    runs.start_cancellation(loan)
