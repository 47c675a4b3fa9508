"""The few statements that every publication, decision and recheck runs."""

from collections.abc import Collection
from typing import Any

from django.db.models import Expression, QuerySet, TextField
from django.db.models.expressions import RawSQL
from django.utils import timezone

from approvals.models import Proposal, Review
from approvals.policy import Policy, parse
from orchestration.fetching import fetch
from orchestration.prepared import prepared

_POLICY = """(
    SELECT (rules || jsonb_build_object('version', version))::text
    FROM approvals_policyversion ORDER BY version DESC LIMIT 1
)"""


def _with_policy(*, lock: bool) -> QuerySet[Any]:
    policy: Expression = RawSQL(_POLICY, [], TextField())
    reviews = Review.objects.select_related("proposal").annotate(policy=policy)
    return reviews.select_for_update(no_key=True, of=["self"]) if lock else reviews


@prepared
def _review(proposal_id: Any, *, lock: bool) -> QuerySet[Any]:
    return _with_policy(lock=lock).filter(pk=proposal_id)


@prepared
def _latest(reference: str) -> QuerySet[Any]:
    versions = _with_policy(lock=True).filter(proposal__reference=reference)
    return versions.order_by("-proposal__version")[:1]


def load(proposal_id: Any, *, lock: bool = False) -> tuple[Review, Policy]:
    """A review with its proposal, and the policy in force."""
    for review in _review(proposal_id, lock=lock):
        return review, parse(review.policy)
    raise Review.DoesNotExist(proposal_id)


def lock_latest(reference: str) -> tuple[Review | None, Policy]:
    for review in _latest(reference):
        return review, parse(review.policy)
    return None, current_policy()


def current_policy() -> Policy:
    return parse(fetch(f"SELECT {_POLICY}")[0][0])


@prepared
def _identity(proposal_id: Any) -> QuerySet[Proposal, tuple[str, str]]:
    return Proposal.objects.filter(pk=proposal_id).values_list("kind", "reference")


def identify(proposal_id: Any) -> tuple[str, str]:
    """Its kind and reference, which the application's lock needs before the proposal's."""
    for identity in _identity(proposal_id):
        return identity
    raise Review.DoesNotExist(proposal_id)


def stand_ins(principals: Collection[str]) -> list[tuple[str, str]]:
    """(deputy, principal) for each stand-in in force now."""
    sql = """
        SELECT deputy_id::text, principal_id::text FROM approvals_standin
        WHERE ends_at > %s AND starts_at <= %s AND ended_at IS NULL
          AND principal_id::text = ANY(%s) ORDER BY id
    """
    now = timezone.now()
    return fetch(sql, [now, now, list(principals)]) if principals else []


def commit(proposal_id: Any) -> None:
    sql = """
        UPDATE approvals_review SET committed_at = %s
        WHERE proposal_id = %s AND status = 'approved' AND committed_at IS NULL RETURNING 1
    """
    fetch(sql, [timezone.now(), proposal_id])


def stop_asking(proposal_id: Any) -> None:
    """Nobody needs a mail, or an unread notice, about a review that has closed."""
    sql = """
        UPDATE approvals_notice SET read_at = %s, mail_due = false WHERE id IN (
            SELECT id FROM approvals_notice WHERE asks_about = %s AND read_at IS NULL
            FOR UPDATE SKIP LOCKED
        ) RETURNING 1
    """
    fetch(sql, [timezone.now(), proposal_id])
