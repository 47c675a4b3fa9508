"""Putting a new version up for review."""

from typing import Any

from django.contrib.auth import get_user_model
from django.db import transaction

from approvals import rows
from approvals.actions.case import Case
from approvals.drafts import Draft
from approvals.models import Decision, Proposal, Review, Status, Verdict
from approvals.routing import note_route, route
from orchestration.models.saving import flush

SUPERSEDED = "proposal.superseded"


@transaction.atomic(savepoint=False)
def publish(draft: Draft, run_id: Any = None) -> Proposal:
    """Store the next version, in the caller's transaction, which holds the kind's lock."""
    earlier, policy = rows.lock_latest(draft.reference)
    proposal = _proposal(draft, run_id, earlier.proposal.version + 1 if earlier else 1)
    review = Review(proposal=proposal, urgent_at=draft.due_at or proposal.created_at)
    case = Case(review, policy)
    case.log("proposal.published")
    if earlier and earlier.is_live and earlier.committed_at is None:
        _supersede(Case(earlier, policy), proposal)
    if policy.approves(draft.facets) and not _was_refused(proposal):
        # A decision copies from its proposal's row, so they cannot share a statement.
        proposal.save()
        flush()
        _approve_by_policy(case, earlier)
    else:
        case.new_rows.insert(0, proposal)
        case.follow()
        case.save()
    return proposal


def _proposal(draft: Draft, run_id: Any, version: int) -> Proposal:
    # Parties are compared as text, so each id is put in its one spelling.
    as_key = get_user_model()._meta.pk.to_python
    requester_id = as_key(draft.requester_id)
    subject_id = requester_id if draft.for_id is None else as_key(draft.for_id)
    parties = {requester_id, subject_id, *map(as_key, draft.parties)} - {None}
    return Proposal(
        kind=draft.kind,
        reference=draft.reference,
        version=version,
        title=draft.title,
        content=draft.content,
        digest=draft.digest,
        requester_id=requester_id,
        subject_id=subject_id,
        parties=sorted({str(party) for party in parties}),
        due_at=draft.due_at,
        facets=draft.facets,
        provenance=draft.provenance,
        evidence=draft.evidence,
        run_id=run_id,
    )


def _supersede(earlier: Case, proposal: Proposal) -> None:
    earlier.close(Status.VOID, SUPERSEDED)
    earlier.log("proposal.voided", why=SUPERSEDED)
    earlier.save()
    if str(earlier.review.proposal.run_id) != str(proposal.run_id):
        earlier.wake()


def _was_refused(proposal: Proposal) -> bool:
    """Sending it in again must not be a way round a person who said no."""
    if proposal.version == 1:
        return False
    by_people = Decision.objects.filter(proposal__reference=proposal.reference, actor__isnull=False)
    last = by_people.order_by("proposal__version", "created_at").last()
    return last is not None and last.verdict != Verdict.APPROVE


def _approve_by_policy(case: Case, earlier: Review | None) -> None:
    review, proposal = case.review, case.review.proposal
    if earlier:
        review.conditions = _standing_conditions(proposal)
    decision = Decision(
        proposal=proposal,
        digest=proposal.digest,
        verdict=Verdict.APPROVE,
        policy_version=case.policy.version,
        conditions=review.conditions,
    )
    # Those who would have reviewed it can see it, and withdraw the approval.
    note_route(review, case.policy, route(review, case.policy))
    review.automatic = True
    case.new_rows.append(decision)
    case.log("proposal.approved_by_policy", manual=True, policy=case.policy.version)
    case.approve()
    case.save()
    if on_change := case.kind.on_change:
        on_change(review, decision, None)


def _standing_conditions(proposal: Proposal) -> dict[str, str]:
    """What a reviewer attached to the version in use is not shed by an automatic approval."""
    used = Review.objects.filter(proposal__reference=proposal.reference, status=Status.APPROVED)
    conditions = used.order_by("proposal__version").values_list("conditions", flat=True).last()
    return {name: value for name, value in (conditions or {}).items() if name != "valid_until"}
