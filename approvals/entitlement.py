"""Who may see, decide and withdraw."""

from collections.abc import Collection
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from approvals import rows
from approvals.directory import directory
from approvals.models import Review
from approvals.seats import Route


def require_administrator(user: Any) -> None:
    if not directory().is_administrator(user):
        raise PermissionDenied(_("Only an administrator may do this."))


def is_reviewer(user_id: Any) -> bool:
    return bool(list(directory().reviewers_among([user_id])))


def require_reviewer(user: Any) -> None:
    if not (directory().is_administrator(user) or is_reviewer(user.pk)):
        raise PermissionDenied(_("This is for people who review requests."))


def is_party(user: Any, review: Review) -> bool:
    return str(user.pk) in review.proposal.parties


def speaks_for(user: Any, review: Review, people: Collection[str]) -> str | None:
    """Which of `people` the user is, or stands in for. A stand-in's own stand-in has no say."""
    me = str(user.pk)
    if is_party(user, review):
        return None
    if me in people:
        return me
    principals = [principal for deputy, principal in rows.stand_ins(people) if deputy == me]
    return principals[0] if principals and is_reviewer(me) else None


def decides_as(user: Any, review: Review, found: Route) -> str | None:
    """In whose name the user may decide an open review now, if in anyone's."""
    has_approved = any(actor == str(user.pk) for actor, _principal in review.approvals)
    return None if has_approved else speaks_for(user, review, found.waiting_on)


def has_a_say_in_approval(user: Any, review: Review) -> bool:
    """Whether the user may take back its approval."""
    approvers = {person for approval in review.approvals for person in approval}
    people = review.reviewers if review.automatic else approvers
    if directory().is_administrator(user):
        return True
    return speaks_for(user, review, people) is not None and is_reviewer(user.pk)
