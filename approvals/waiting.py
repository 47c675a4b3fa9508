"""The calls that a workflow makes."""

from dataclasses import replace
from typing import Any

from approvals import rows
from approvals.actions.publishing import publish
from approvals.drafts import Draft
from approvals.force import Outcome
from approvals.kinds import kind_named
from approvals.models import Proposal, Review, Status, Verdict
from orchestration import RunContext, get_run_context, step


async def review(draft: Draft) -> Outcome:
    """Publish a draft and wait until it is decided. Nothing runs, or is held, meanwhile.

    An approval that lapses before it is used is asked for again, as the next version.
    """
    run_id = _context().run_id

    # Replay knows the step by the digest alone, so a due time or evidence may differ each time.
    @step(name="approvals.publish", atomic=True)
    def publish_once(digest: str) -> str:
        kind_named(draft.kind).lock(draft.reference)
        return str(publish(draft, run_id).pk)

    while True:
        outcome = await _wait(_as_the_run_knows_it, await publish_once(draft.digest))
        if outcome.status != Status.LAPSED:
            return outcome


async def decision(proposal_id: Any) -> Outcome:
    """Wait until a proposal that this run published is decided. Every replay reads it afresh."""
    return await _wait(_as_it_stands, proposal_id)


def _context() -> RunContext:
    ctx = get_run_context()
    if ctx is None:
        raise RuntimeError("A decision can be awaited only inside a workflow.")
    return ctx


async def _wait(read: Any, proposal_id: Any) -> Outcome:
    ctx = _context()
    outcome: Outcome = await ctx.read(read, proposal_id)
    if outcome.status == Status.OPEN:
        await ctx.park("proposal.awaiting_review")
    return outcome


def _as_it_stands(proposal_id: Any) -> Outcome:
    return Outcome.of(rows.load(proposal_id)[0])


def _as_the_run_knows_it(proposal_id: Any) -> Outcome:
    """A run that has acted on an approval must replay the same way, to settle what it began.

    No new action can follow from this: `require_in_force` still refuses.
    """
    found = rows.load(proposal_id)[0]
    outcome = Outcome.of(found)
    if found.status != Status.APPROVED and _was_acted_on(found):
        approval = found.proposal.decisions.filter(verdict=Verdict.APPROVE).latest("created_at")
        return replace(outcome, status=Status.APPROVED.value, comment=approval.comment, why="")
    return outcome


def _was_acted_on(found: Review) -> bool:
    if found.committed_at:
        return True
    proposal = found.proposal
    later = Proposal.objects.filter(
        reference=proposal.reference, version__gt=proposal.version, run_id=proposal.run_id
    )
    return found.status == Status.VOID and found.expires_at is not None and later.exists()
