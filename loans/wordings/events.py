"""What happened to a loan: its reasons, its timeline and its notices."""

from collections.abc import Callable, Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _


def _if(name: str, given: object, otherwise: object) -> Callable[[Mapping[str, Any]], object]:
    return lambda data: given if data.get(name) else otherwise


def _read(data: Mapping[str, Any]) -> object:
    if data.get("fell_back"):
        return _("The language model gave no usable answer, so the built-in reader read it.")
    if data.get("reader") == "model":
        return _("The language model read the request.")
    return _("The built-in reader read the request.")


EVENTS = {
    "requested": _("The request was made."),
    "read": _read,
    "confirm_reading": _("The request has been read and awaits confirmation."),
    "unclear": _("Some of the request is missing or unclear."),
    "unavailable": _("The equipment is not available for that period."),
    "against_rules": _("The request does not fit the desk's rules."),
    "not_entitled": _("The borrower or the requester may no longer borrow."),
    "refused": _("The booking service refused the booking."),
    "interrupted": _("An administrator stopped work on this request. Nothing was booked for it."),
    "period_ended": _("Its period ended with nothing booked."),
    "revised": _("The request was edited or answered."),
    "replaced": _("The request was edited or cancelled."),
    "change_asked": _("A change was asked for."),
    "change_dropped": _("The change was withdrawn."),
    "changes_requested": _("The reviewer asked for changes."),
    "rejected": _if(
        "comment", _("A reviewer rejected it: %(comment)s"), _("A reviewer rejected it.")
    ),
    "review_again": _("It needs a new review. %(cause)s"),
    "approval_withdrawn": _("The approval was withdrawn."),
    "approval_lapsed": _("The approval is no longer in force."),
    "other_reviewers": _("The equipment that is free now needs other reviewers."),
    "needs_exception": _("The borrower now needs an exception for this equipment."),
    "will_retry": _("The booking service could not be reached. It has not received this."),
    "stalled": _("The booking service is down or does not let us in. It has not received this."),
    "needs_person": _("The booking service's answer is unknown. An administrator has to find out."),
    "waits_for_outcome": _(
        "An earlier version may or may not be booked. This one waits for that outcome."
    ),
    "update_unknown": _("An update of the booking got no clear answer."),
    "update_held": _("An update of the booking cannot be settled without a person."),
    "release_unknown": _("The booking service gave no clear answer, so it may still be booked."),
    "confirmed": _("The loan is booked, with receipt %(receipt)s."),
    "changed": _("The change is booked, with receipt %(receipt)s."),
    "arranged": _("%(service)s is arranged, with receipt %(receipt)s."),
    "adjusted": _("The outside record now matches the desk's."),
    "released": _if("service", _("%(service)s was released."), _("The booking was released.")),
    "service_failed": _("The equipment is booked, but this could not be arranged: %(services)s."),
    "service_released": _("%(service)s could not be arranged, so the loan is called off."),
    "release_failed": _if(
        "services",
        _("A release was refused, so this is still booked: %(services)s."),
        _("The release did not go through, so the booking still stands."),
    ),
    "adjust_failed": _("An outside record refused a swap or a return, and still holds the unit."),
    "recovery_retry": _("It is being tried again: %(reason)s"),
    "recovery_waive": _("It was settled by hand: %(reason)s"),
    "recovery_release": _("The loan is to be released: %(reason)s"),
    "late_receipt": _("A receipt arrived for a booking that had been found not to exist."),
    "clash": _("Receipt %(receipt)s arrived late and clashes with what has been booked since."),
    "cancel_asked": _if(
        "reason", _("Cancellation was asked for: %(reason)s"), _("Cancellation was asked for.")
    ),
    "no_show": _("The equipment was not collected in time."),
    "borrower_left": _("The borrower's account was deactivated."),
    "cancelled": _("The loan is cancelled."),
    "handed_over": _("Handed over: %(units)s."),
    "handed_over_unconfirmed": _("Handed over without a confirmed booking: %(units)s. %(reason)s"),
    "swapped": _("%(new)s takes the place of %(old)s."),
    "taken_back_good": _("Taken back: %(units)s."),
    "taken_back_damaged": _("Taken back damaged, and out of service: %(units)s."),
    "taken_back_lost": _("Marked lost: %(units)s."),
    "returned": _("Nothing is out any more, so the loan is closed."),
    "person_deactivated": _("%(name)s was deactivated."),
}

NOTICES = {
    "notice.on_behalf": _("%(by)s asked for loan %(loan)s on your behalf."),
    "notice.needs_information": _("Request %(loan)s needs your answer."),
    "notice.confirmed": _("Loan %(loan)s is confirmed."),
    "notice.changed": _("The change to loan %(loan)s is confirmed."),
    "notice.withdrawn": _("Loan %(loan)s is being cancelled, since it has lost its approval."),
    "notice.cancelled": _("Loan %(loan)s is cancelled."),
    "notice.expired": _("A request on %(loan)s expired before it was booked."),
    "notice.due_soon": _("Loan %(loan)s is due back by %(due_at)s."),
    "notice.overdue": _("Loan %(loan)s was due back by %(due_at)s. Please return it now."),
    "notice.needs_recovery": _("A destination refused part of loan %(loan)s. It needs a decision."),
    "notice.threatened": _("%(tag)s may not be ready for loan %(loan)s. Swap in another unit."),
    "notice.clash": _("A late receipt for loan %(loan)s clashes with another booking."),
}
