"""Where a loan stands in words: the reason, who has it, and what happens next."""

from dataclasses import dataclass, replace

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from loans.models import Loan, LoanRequest
from loans.states import State
from orchestration.wording import say

REQUESTER, REVIEWER, DESK = _("Requester"), _("Reviewer"), _("Desk")
ADMINISTRATOR, BORROWER, SYSTEM = _("Administrator"), _("Borrower"), _("Lendwright")
CHECKING = _("We are checking whether the booking was recorded.")


@dataclass(frozen=True)
class Status:
    reason: str
    owner: str
    next_step: str
    tone: str


# State: reason, owner, next step, tone.
_BY_STATE = {
    State.RECEIVED: (
        _("The request is stored."),
        SYSTEM,
        _("We are checking the request."),
        "info",
    ),
    State.NEEDS_INFORMATION: (
        _("The request cannot go on as it is."),
        REQUESTER,
        _("Answer the questions, or change the request."),
        "warning",
    ),
    State.READY_FOR_REVIEW: (
        _("The request passed its checks. Nothing is set aside until it is approved."),
        REVIEWER,
        _("A reviewer approves it, rejects it or asks for changes."),
        "info",
    ),
    State.APPROVED: (
        _("This version is approved, but not booked yet."),
        SYSTEM,
        _("We check it once more and book it. If booking is paused, it waits here."),
        "info",
    ),
    State.COMMITTING: (
        _("The equipment is set aside, but the booking is not confirmed yet."),
        SYSTEM,
        _("We are sending it to the booking service."),
        "info",
    ),
    State.RECONCILING: (
        _("The booking service gave no clear answer, so it may or may not be booked."),
        SYSTEM,
        CHECKING,
        "warning",
    ),
    State.CONFIRMED: (
        _("The booking has its receipt."),
        BORROWER,
        _("Collect the equipment from the desk."),
        "success",
    ),
    State.ON_LOAN: (
        _("The desk has handed the equipment over."),
        BORROWER,
        _("Return the equipment by the due time."),
        "success",
    ),
    State.RETURNED: (_("The equipment is back."), "", _("Nothing more to do."), "neutral"),
    State.REJECTED: (
        _("A reviewer rejected it."),
        "",
        _("Nothing was booked for it. You can make a new request."),
        "danger",
    ),
    State.EXPIRED: (
        _("Its period ended with nothing booked."),
        "",
        _("You can make a new request."),
        "neutral",
    ),
    State.CANCELLING: (
        _("It stays booked until the cancellation is confirmed."),
        SYSTEM,
        _("We are releasing the booking."),
        "warning",
    ),
    State.CANCELLED: (_("Nothing is booked for it."), "", _("Nothing more to do."), "neutral"),
}

# A reason that changes the owner or the next step.
_BY_REASON = {
    "loan.confirm_reading": (REQUESTER, _("Check what we understood, then confirm or correct it.")),
    "loan.unavailable": (REQUESTER, _("Choose other equipment or other dates.")),
    "loan.changes_requested": (REQUESTER, _("Change the request, and it is reviewed again.")),
    "loan.interrupted": (REQUESTER, _("Send the request again if you still need it.")),
    "loan.will_retry": (SYSTEM, _("We will try the booking service again shortly.")),
    "loan.stalled": (ADMINISTRATOR, _("An administrator restores the connection and retries.")),
    "loan.release_unknown": (SYSTEM, _("We are checking whether the cancellation was recorded.")),
    "loan.waits_for_outcome": (SYSTEM, CHECKING),
    "loan.update_unknown": (SYSTEM, _("We are checking whether the update was recorded.")),
    "loan.update_held": (ADMINISTRATOR, _("An administrator settles the update first.")),
    "loan.service_failed": (DESK, _("The desk retries, goes on without it, or releases the loan.")),
    "loan.adjust_failed": (DESK, _("The desk retries, or corrects the outside record by hand.")),
    "loan.release_failed": (
        ADMINISTRATOR,
        _("An administrator retries, or records that it was released some other way."),
    ),
}


def status_of(subject: Loan | LoanRequest) -> Status:
    """Makes no query, so that lists can show it for every row."""
    usual, owner, next_step, tone = _BY_STATE[State(subject.state)]
    reason = say(subject.why, subject.why_data) if subject.why else usual
    if subject.why in _BY_REASON:
        (owner, next_step), tone = _BY_REASON[subject.why], "warning"
    elif subject.why == "loan.needs_person":
        owner = ADMINISTRATOR
        if subject.state == State.CANCELLING:
            next_step = _BY_REASON["loan.release_unknown"][1]
    status = Status(str(reason), str(owner), str(next_step), tone)
    return _of_loan(subject, status) if isinstance(subject, Loan) else status


def _of_loan(loan: Loan, status: Status) -> Status:
    def add(sentence: object) -> str:
        return f"{status.reason} {sentence}"

    ended = loan.ends_at is not None and loan.ends_at <= timezone.now()
    if loan.cancel_why and loan.state in (State.CANCELLING, State.CANCELLED):
        asked = say(loan.cancel_why["code"], loan.cancel_why["data"])
        return replace(status, reason=f"{asked} {status.reason}")
    if loan.cancel_asked_at:
        return replace(status, reason=add(_("The cancellation waits for this outcome.")))
    if loan.state == State.ON_LOAN and loan.receipt_id is None:
        unsure = _("The booking service has not confirmed it, so others may not see it there.")
        status = replace(status, reason=add(unsure), tone="warning")
    if loan.state == State.ON_LOAN and ended:
        overdue = str(_("Return the equipment now, or ask for an extension."))
        return Status(add(_("It is overdue.")), str(BORROWER), overdue, "danger")
    if loan.state == State.CONFIRMED and ended:
        uncollected = _("Its period has ended and the equipment was not collected.")
        return Status(
            str(uncollected), str(DESK), str(_("Cancel the loan to close it.")), "neutral"
        )
    return status
