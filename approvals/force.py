"""Whether an approval still holds at the moment of acting on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from approvals import rows
from approvals.conditions import time_of
from approvals.models import Review, Status
from approvals.policy import Policy, fingerprint
from approvals.routing import route
from orchestration.failures import Stale
from orchestration.wording import say


@dataclass(frozen=True)
class Outcome:
    """How a review ended. Pass an approved one to an effect as `approval=`."""

    id: UUID
    status: str
    content: dict[str, Any]
    digest: str
    comment: str
    conditions: dict[str, str]
    version: int
    why: str
    facets: dict[str, Any]

    @classmethod
    def of(cls, review: Review) -> "Outcome":
        proposal = review.proposal
        return cls(
            proposal.pk,
            str(review.status),
            proposal.content,
            proposal.digest,
            review.comment,
            review.conditions,
            proposal.version,
            review.why,
            proposal.facets,
        )

    @property
    def approved(self) -> bool:
        return self.status == Status.APPROVED

    def require_in_force(self) -> None:
        """Call in the transaction that acts: if that commits, the approval counts as used."""
        with transaction.atomic(savepoint=False):
            review, policy = rows.load(self.id, lock=True)
            why = objection(review, policy)
            if not why and review.committed_at is None:
                mark_committed(self.id)
        # Raised out here, since leaving the block by an error would doom the caller's transaction.
        _refuse(why)

    def covers(self, facets: Mapping[str, Any]) -> bool:
        """Whether the policy would call for nobody else, had these facets had these values."""
        changed = {**self.facets, **facets}
        if changed == self.facets:
            return True
        review, policy = rows.load(self.id)
        if policy.approves(changed):
            return True
        asked = [] if review.automatic else policy.demands(self.facets)
        return set(policy.demands(changed)) <= set(asked)


def expiry(review: Review, policy: Policy) -> datetime:
    """A later policy can shorten an approval's life, never lengthen it."""
    assert review.closed_at is not None
    limits = [review.expires_at, time_of(review.conditions, "valid_until")]
    lasts = timedelta(hours=policy.approval_lasts_hours)
    return min([review.closed_at + lasts, *filter(None, limits)])


def objection(review: Review, policy: Policy) -> str:
    """The code of the reason why this is no approval in force, or "" if it is one."""
    if review.status != Status.APPROVED:
        return review.why or f"proposal.is_{review.status}"
    if expiry(review, policy) <= timezone.now():
        return "proposal.expired"
    facets = review.proposal.facets
    if review.automatic:
        return "" if policy.approves(facets) else "proposal.policy_changed"
    if route(review, policy).satisfied:
        return ""
    unchanged = review.demands == fingerprint(policy.demands(facets))
    return "proposal.approver_not_entitled" if unchanged else "proposal.policy_changed"


def _refuse(why: str) -> None:
    if why:
        raise Stale(say(why, {}), data={"why": why})


def require_in_force(proposal_id: Any) -> Outcome:
    """Lock the proposal for the caller's transaction, or raise `Stale`. Writes nothing."""
    review, policy = rows.load(proposal_id, lock=True)
    _refuse(objection(review, policy))
    return Outcome.of(review)


def mark_committed(proposal_id: Any) -> None:
    """The approval has been acted on: it no longer expires, and no later version voids it."""
    rows.commit(proposal_id)
