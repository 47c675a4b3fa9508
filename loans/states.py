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
