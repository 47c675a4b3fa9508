"""Reads."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth import get_user_model
from django.db.models import Prefetch, Q, QuerySet, prefetch_related_objects
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.directory import directory, name_of
from approvals.entitlement import is_party, is_reviewer
from approvals.models import Decision, PolicyVersion, Proposal, Review, StandIn
from approvals.models.proposals import OPEN
from approvals.rows import current_policy
from orchestration.prepared import AnyOf, prepared


def principals_of(user: Any) -> list[tuple[str, datetime]]:
    """The people whom the user stands in for now, and since when."""
    current = _standing_in(user.pk, timezone.now())
    return [(str(pk), since) for pk, since in current] if current and is_reviewer(user.pk) else []


@prepared
def _standing_in(deputy_id: Any, now: datetime) -> QuerySet[StandIn, tuple[Any, datetime]]:
    current = StandIn.objects.filter(starts_at__lte=now, ends_at__gt=now, ended_at=None)
    return current.filter(deputy=deputy_id).values_list("principal_id", "starts_at")


def concerning(user: Any) -> QuerySet[Review]:
    """Reviews routed to the user, decided by them, or that fall to them as a stand-in."""
    mine = Q(reviewers__contains=[str(user.pk)])
    for principal, since in principals_of(user):
        mine |= Q(reviewers__contains=[principal]) & (OPEN | Q(closed_at__gte=since))
    return Review.objects.filter(mine)


def may_see(user: Any, reference: str) -> bool:
    """Whether the user is a reviewer who reviews, or has reviewed, any version."""
    return is_reviewer(user.pk) and concerning(user).filter(proposal__reference=reference).exists()


def sees_as_reviewer(user: Any, review: Review) -> bool:
    if directory().is_administrator(user):
        return True
    if str(user.pk) in review.reviewers:
        return is_reviewer(user.pk)
    return may_see(user, review.proposal.reference)


def visible_review(user: Any, proposal_id: Any) -> Review:
    """For its reviewers, the people in it and administrators. To anyone else it does not exist."""
    review = next(iter(_with_people(proposal_id)), None)
    if review is None or not (is_party(user, review) or sees_as_reviewer(user, review)):
        raise Http404(_("There is no such proposal."))
    return review


@prepared
def _with_people(proposal_id: Any) -> QuerySet[Review]:
    reviews = Review.objects.select_related("proposal__requester", "proposal__subject")
    return reviews.filter(pk=proposal_id)


@prepared
def newest_version(reference: str) -> QuerySet[Proposal, int]:
    versions = Proposal.objects.filter(reference=reference).values_list("version", flat=True)
    return versions.order_by("-version")[:1]


def people_by_id(ids: Iterable[Any]) -> dict[str, Any]:
    people = get_user_model()._default_manager.filter(pk__in=set(ids))
    return {str(person.pk): person for person in sorted(people, key=name_of)}


def reviewers_of(proposal: Proposal) -> list[Any]:
    """The people it is waiting on; nobody once it is decided, or while nobody is eligible."""
    return list(people_by_id(proposal.review.waiting_on).values())


def decisions_of(proposal: Proposal | UUID) -> QuerySet[Decision]:
    """Oldest first."""
    return _signed_decisions().filter(proposal=proposal)


def _signed_decisions() -> QuerySet[Decision]:
    return Decision.objects.select_related("actor", "on_behalf_of").order_by("created_at")


def versions_of(*references: str) -> list[Proposal]:
    """Oldest first, each with its review and decisions."""
    versions = _versions(list(references))
    prefetch_related_objects(versions, Prefetch("decisions", _signed_decisions()))
    return versions


@prepared
def _versions(references: list[str]) -> QuerySet[Proposal]:
    versions = Proposal.objects.filter(AnyOf("reference", references))
    return versions.select_related("review").order_by("version")


def without_reviewer() -> QuerySet[Any]:
    """People with no eligible supervisor and no fallback reviewer other than themselves.

    Their requests go to the administrators, if there is another one.
    """
    people = directory()
    unsupervised = people.people().exclude(pk__in=people.supervised())
    fallback = people.among(people.reviewers(), current_policy().fallback_reviewers)
    if len(fallback) > 1:
        return unsupervised.none()
    return unsupervised.filter(pk=fallback[0].pk) if fallback else unsupervised


def stuck_reviews() -> QuerySet[Review]:
    """Open, and either nobody can decide it or it has waited past the time for escalation."""
    hours = current_policy().escalate_after_hours or 72
    overdue = Q(opened_at__lte=timezone.now() - timedelta(hours=hours))
    return Review.objects.filter(OPEN, overdue | Q(waiting_on=[]))


def stand_ins_seen_by(user: Any) -> QuerySet[StandIn]:
    stand_ins = StandIn.objects.select_related("principal", "deputy")
    if directory().is_administrator(user):
        return stand_ins
    return stand_ins.filter(Q(principal=user) | Q(deputy=user))


def decided_by(user: Any, ids: Sequence[UUID]) -> list[Proposal]:
    """Those of these proposals that the user has decided, in the order given."""
    decided = Decision.objects.filter(actor=user, proposal__in=ids).values("proposal")
    found = Proposal.objects.filter(pk__in=decided).select_related("review", "subject")
    return sorted(found, key=lambda proposal: ids.index(proposal.pk)) if ids else []


def policy_versions() -> QuerySet[PolicyVersion]:
    return PolicyVersion.objects.select_related("author").order_by("-version")
