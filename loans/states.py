"""The business states of a loan, and the one table of moves between them."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class State(models.TextChoices):
    RECEIVED = "received", _("Received")
    NEEDS_INFORMATION = "needs_information", _("Needs information")
    READY_FOR_REVIEW = "ready_for_review", _("Awaiting review")
    APPROVED = "approved", _("Approved")
    COMMITTING = "committing", _("Being booked")
    RECONCILING = "reconciling", _("Checking the booking")
    CONFIRMED = "confirmed", _("Confirmed")
    ON_LOAN = "on_loan", _("On loan")
    RETURNED = "returned", _("Returned")
    REJECTED = "rejected", _("Rejected")
    EXPIRED = "expired", _("Expired")
    CANCELLING = "cancelling", _("Being cancelled")
    CANCELLED = "cancelled", _("Cancelled")


WAITING = frozenset(
    {State.RECEIVED, State.NEEDS_INFORMATION, State.READY_FOR_REVIEW, State.APPROVED}
)
IN_FLIGHT = frozenset({State.COMMITTING, State.RECONCILING})
BOOKED = frozenset({State.CONFIRMED, State.ON_LOAN})
FINISHED = frozenset({State.RETURNED, State.REJECTED, State.EXPIRED, State.CANCELLED})

# A waiting request can end in several ways. It reaches `confirmed` directly on the ledger, where
# the gate and the receipt share a commit, and when a receipt turns up that was given up on.
_FROM_WAITING = {
    State.RECEIVED,
    State.NEEDS_INFORMATION,
    State.CONFIRMED,
    State.EXPIRED,
    State.CANCELLED,
    # After a restore, a destination may hold a booking that we have no record of.
    State.CANCELLING,
}
_FROM_IN_FLIGHT = {*_FROM_WAITING, *IN_FLIGHT, State.ON_LOAN}

MOVES: dict[str, set[State]] = {
    State.RECEIVED: {*_FROM_WAITING, State.READY_FOR_REVIEW, State.APPROVED, State.REJECTED},
    State.NEEDS_INFORMATION: _FROM_WAITING,
    State.READY_FOR_REVIEW: {*_FROM_WAITING, State.APPROVED, State.REJECTED},
    State.APPROVED: {*_FROM_WAITING, State.COMMITTING},
    State.COMMITTING: _FROM_IN_FLIGHT,
    State.RECONCILING: _FROM_IN_FLIGHT,
    State.CONFIRMED: {State.ON_LOAN, State.CANCELLING},
    State.ON_LOAN: {State.RETURNED},
    State.RETURNED: set(),
    State.CANCELLING: {State.CANCELLED},
    # A receipt that contradicts a finding leaves a booking to release.
    State.REJECTED: {State.CANCELLING},
    State.EXPIRED: {State.CANCELLING},
    State.CANCELLED: {State.CANCELLING},
}


class IllegalMove(Exception):
    """A fault in our code: the transaction that tried the move is rolled back."""


def check_move(old: str, new: str) -> None:
    if new != old and new not in MOVES[old]:
        raise IllegalMove(f"A loan cannot go from {old} to {new}")
