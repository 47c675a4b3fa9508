"""Sentences for operations and stops. Requesters read them, so they quote no payload."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from orchestration.models import Stop
from orchestration.wording import Wording, register


def _about_a_stop(sentence: Any) -> Wording:
    def say(data: Mapping[str, Any]) -> str:
        label = Stop.Kind(data["kind"]).label
        stop = f"{label} ({data['name']})" if data["name"] else label
        return sentence % {"stop": stop, "reason": data["reason"]}

    return say


register(
    {
        "operation.pending": _("Waiting to send to %(destination)s. Nothing is recorded there."),
        "operation.sending": _("Sending to %(destination)s, attempt %(attempt)s."),
        "operation.resent": _(
            "Sent to %(destination)s again under the same key, attempt %(attempt)s."
        ),
        "operation.stalled": _("%(destination)s is not accepting it. Nothing is recorded there."),
        "operation.unknown": _(
            "No clear reply from %(destination)s. Checking whether it was recorded."
        ),
        "operation.needs_review": _(
            "An administrator has been asked to check whether %(destination)s recorded it."
        ),
        "operation.unconfirmed": _(
            "No clear reply from %(destination)s. It will not be sent again."
        ),
        "operation.absent": _("A look-up proved that %(destination)s did not record it."),
        "operation.done": _("Recorded at %(destination)s."),
        "operation.failed": _("Not carried out at %(destination)s."),
        "operation.closed": _("Withdrawn before %(destination)s recorded anything."),
        "operation.found.happened": _("An administrator found that %(destination)s recorded it."),
        "operation.found.did_not_happen": _(
            "An administrator found that %(destination)s did not record it."
        ),
        "operation.contradicted": _(
            "A late receipt shows that %(destination)s did record it after all."
        ),
        "operation.retried": _("An administrator had it sent to %(destination)s again."),
        "operation.clash": _("The records at %(destination)s need an administrator's attention."),
        "operation.acknowledged": _("An administrator dealt with the clash at %(destination)s."),
        "operation.clash.two_receipts": _(
            "There are receipts with different ids. Check whether %(destination)s holds it twice."
        ),
        "operation.clash.sent_again": _(
            "It was sent again before the first receipt came."
            " Check whether %(destination)s holds it twice."
        ),
        "operation.clash.not_undone": _(
            "It could not be undone, and still stands at %(destination)s."
        ),
        "operation.why.queued": _("Waiting for its turn at the destination."),
        "operation.why.sending": _("Waiting for the destination's reply."),
        "operation.why.stopped": _("An administrator has stopped sending to the destination."),
        "operation.why.unavailable": _("The destination was unavailable. It will be tried again."),
        "operation.why.absent": _("The last attempt had no effect. It will be sent again."),
        "operation.why.ruled_out": _(
            "An administrator found that it did not happen. It will be sent again."
        ),
        "operation.why.down": _("The destination keeps failing. Sending resumes when it is back."),
        "operation.why.denied": _("The destination denied access. Correct that, then try again."),
        "operation.why.given_up": _("The destination was unavailable or denied access."),
        "operation.why.refused": _("The destination refused it."),
        "operation.why.guard": _("It no longer passed the checks that come before each attempt."),
        "operation.why.not_approved": _("What was to be sent is not what was approved."),
        "operation.why.checking": _("Checking whether the destination recorded it."),
        "operation.why.unconfirmed": _("The outcome is unknown, and it will not be sent again."),
        "operation.why.mismatch": _(
            "The destination holds something different, or holds it twice."
        ),
        "operation.why.sender_silent": _(
            "The worker that was sending has not reported, and may still send."
        ),
        "operation.why.no_answer": _(
            "The destination has given no clear answer. Checking goes on."
        ),
        "operation.why.resend_refused": _(
            "A repeat was refused, which says nothing about the earlier attempt."
        ),
        "operation.why.key_lapsed": _(
            "The destination may have forgotten the key, so a repeat is not safe."
        ),
        "operation.why.not_found": _("It was not found, but the request may still be on its way."),
        "operation.why.no_promise": _("The destination cannot be asked, and a repeat is not safe."),
        "stop.set": _about_a_stop(_("Stop set: %(stop)s. Reason: %(reason)s")),
        "stop.lifted": _about_a_stop(_("Stop lifted: %(stop)s. Reason: %(reason)s")),
    }
)
