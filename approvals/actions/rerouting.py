"""Keeping reviews in step with the policy and with people who come and go."""

import logging
from collections.abc import Callable, Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext as _

from approvals.actions.case import Case, open_case
from approvals.actions.closing import record_lapse
from approvals.directory import directory, name_of
from approvals.entitlement import require_administrator
from approvals.force import expiry, objection
from approvals.models import Proposal, Review, Status
from approvals.models.proposals import OPEN, UNUSED
from approvals.routing import note_route, route
from approvals.rows import current_policy
from orchestration.refusals import Conflict

logger = logging.getLogger(__name__)


def for_each(reviews: QuerySet[Review], act: Callable[[Case], None]) -> None:
    """One transaction each, so that few locks are held and one failure holds up no other."""
    for proposal_id in list(reviews.values_list("pk", flat=True)):
        try:
            with open_case(proposal_id) as case:
                act(case)
        except Exception:
            logger.exception("Could not bring proposal %s up to date", proposal_id)


def refresh(case: Case) -> None:
    """Route an open review again, and let an unused approval lapse if it no longer holds."""
    review = case.review
    if review.status == Status.OPEN:
        case.follow()
        conclude(case)
    elif review.status == Status.APPROVED and review.committed_at is None:
        if why := objection(review, case.policy):
            record_lapse(case, why)
            case.announce()
        else:
            review.expires_at = expiry(review, case.policy)
            case.save()


def conclude(case: Case) -> None:
    """Save a review that was routed anew. The approvals it already had may now be enough."""
    if case.review.status == Status.OPEN:
        case.save()
    else:
        case.log("proposal.approvals_suffice")
        case.save()
        case.announce(case.review.proposal.decisions.latest("created_at"))


def reroute(user_ids: Iterable[Any]) -> None:
    """Call when these people's standing or supervisor has changed. It runs after the commit."""
    ids = list(user_ids)
    # For a join the planner would read every proposal, taking most approvals for unused.
    subject = Subquery(Proposal.objects.filter(pk=OuterRef("pk")).values("subject"))
    affected = Q(makeshift=True) | Q(reviewers__overlap=list(map(str, ids))) | Q(subject__in=ids)
    unsettled = Review.objects.alias(subject=subject).filter(OPEN | UNUSED, affected)
    transaction.on_commit(lambda: for_each(unsettled, refresh))


def apply_new_policy() -> None:
    """Only tidying, since every decision and recheck reads the newest policy for itself."""
    for_each(Review.objects.filter(UNUSED), refresh)
    behind = Review.objects.filter(OPEN, policy_version__lt=current_policy().version)
    for_each(behind.order_by("urgent_at"), refresh)


def reassign(actor: Any, proposal_id: Any, user_ids: Iterable[Any], reason: str = "") -> None:
    """Put these people in the first reviewers' place. A second approver is still needed."""
    require_administrator(actor)
    wanted = {str(pk) for pk in user_ids}
    with open_case(proposal_id) as case:
        review = case.review
        if review.status != Status.OPEN:
            raise Conflict(_("This is no longer awaiting review."))
        people = directory().among(directory().reviewers(), wanted)
        eligible = {str(person.pk) for person in people}.difference(review.proposal.parties)
        if not wanted or wanted != eligible:
            message = _("Choose reviewers who are active and have no part in this request.")
            raise ValidationError({"reviewers": message})
        if set(review.assigned) == wanted:
            return
        note_route(review, case.policy, route(review, case.policy))
        review.assigned = sorted(wanted)
        names = [name_of(person) for person in people]
        case.log("proposal.reassigned", actor, to=review.assigned, names=names, reason=reason)
        refresh(case)
