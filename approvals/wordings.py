"""The sentences of approvals' audit entries, notices and reasons."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

import approvals.console.wordings  # noqa: F401
from approvals.conditions import describe
from approvals.dates import when
from orchestration.wording import register, say

Data = Mapping[str, Any]


def _explained(sentence: str | Promise) -> Callable[[Data], str]:
    """The sentence, followed by whichever reason, comment and conditions came with it."""

    def word(data: Data) -> str:
        values = {**data, "names": ", ".join(data.get("names", ()))}
        parts = [str(sentence) % values]
        if why := data.get("why"):
            parts.append(say(why, {}))
        if text := data.get("comment") or data.get("reason") or data.get("note"):
            parts.append(_("“%(comment)s”") % {"comment": text})
        if conditions := describe(data.get("conditions", {})):
            parts.append(_("Conditions: %(conditions)s") % {"conditions": " ".join(conditions)})
        return " ".join(parts)

    return word


def _appointed(data: Data) -> str:
    times = {name: when(datetime.fromisoformat(data[name])) for name in ("starts_at", "ends_at")}
    sentence = _("%(deputy)s stands in for %(principal)s from %(starts_at)s until %(ends_at)s.")
    return sentence % {**data, **times}


EVENTS = {
    "proposal.published": _("Version %(version)s was sent for review."),
    "proposal.approved": _("Version %(version)s was approved."),
    "proposal.approved_in_part": _("Version %(version)s was approved and needs another approver."),
    "proposal.approved_by_policy": _(
        "Version %(version)s was approved automatically under policy version %(policy)s."
    ),
    "proposal.approvals_suffice": _("Version %(version)s now has all the approvals it needs."),
    "proposal.rejected": _("Version %(version)s was rejected."),
    "proposal.changes_requested": _("Changes to version %(version)s were requested."),
    "proposal.withdrawn": _("The approval of version %(version)s was withdrawn."),
    "proposal.lapsed": _("The approval of version %(version)s lapsed."),
    "proposal.voided": _("Version %(version)s is no longer current."),
    "proposal.reassigned": _("The review of version %(version)s was passed to %(names)s."),
    "proposal.escalated": _("The review of version %(version)s waited too long and was escalated."),
    "policy.changed": _("Version %(version)s of the approval policy came into force."),
    "notice.review": _("“%(title)s” was sent to you for review."),
    "notice.review_again": _("A new version of “%(title)s” was sent to you for review."),
    "notice.reminder": _("A reminder to review “%(title)s”."),
    "notice.escalated": _("“%(title)s” has waited too long, and you can now decide it."),
    "notice.approved": _("“%(title)s” was approved."),
    "notice.rejected": _("“%(title)s” was rejected."),
    "notice.changes_requested": _("The reviewer asks for changes to “%(title)s”."),
    "notice.withdrawn": _("The approval of “%(title)s” was withdrawn."),
}

register({code: _explained(sentence) for code, sentence in EVENTS.items()})
register(
    {
        "stand_in.appointed": _appointed,
        "stand_in.ended": _("%(deputy)s no longer stands in for %(principal)s."),
        "proposal.awaiting_review": _("Waiting for a reviewer's decision."),
        "proposal.superseded": _("A newer version replaced it."),
        "proposal.expired": _("The approval ran out before it was used."),
        "proposal.policy_changed": _("The approval policy has changed since it was approved."),
        "proposal.approver_not_entitled": _("Its approver is no longer entitled to approve it."),
        "proposal.run_ended": _("The work that asked for it has ended."),
        "proposal.is_open": _("It has not been approved yet."),
        "proposal.is_rejected": _("It was rejected."),
        "proposal.is_changes_requested": _("The reviewer asked for changes."),
        "proposal.is_withdrawn": _("The approval was withdrawn."),
        "proposal.is_lapsed": _("The approval lapsed."),
        "proposal.is_void": _("It is no longer current."),
    }
)
