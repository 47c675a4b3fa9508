"""Any workflow can ask for a decision, with one call."""

import pytest
from django.utils import timezone

import approvals
from approvals import actions, chores
from approvals.models import Proposal
from orchestration import Receipt, RunContext, Stale, Unavailable, effect, get_run, workflow
from orchestration.models import Operation
from orchestration.refusals import Conflict
from orchestration.testing import drain
from tests.approvals.support import change, decide, later, review_of, status

paid, outages = [], []


@effect(key=lambda order: order["number"])
async def pay(order: dict, key: str) -> Receipt:
    if outages:
        raise outages.pop()
    paid.append(order)
    return Receipt("payment-1")


def order_draft(job):
    # What changes from one replay to the next, outside the content, must not publish anew.
    order = {"number": "PO-1", "price": 400}
    return approvals.Draft("order", "PO-1", "Lens", order, job["by"], due_at=timezone.now())


@workflow(name="tests.order")
async def order(job: dict, ctx: RunContext) -> str:
    while True:
        outcome = await approvals.review(order_draft(job))
        if not outcome.approved:
            return f"{outcome.status}: {outcome.comment}"
        if job.get("pause"):
            await ctx.request_info("Ready?", bool, request_id="ready")
        try:
            return (await pay(outcome.content, approval=outcome)).id
        except Stale:
            continue


@workflow(name="tests.opinion")
async def opinion(job: dict) -> bool:
    return (await approvals.review(order_draft(job))).approved


@pytest.fixture
def start(cast):
    paid.clear()
    outages.clear()

    def started(flow=order, **job):
        run = flow.start({"by": cast.owner.pk, **job})
        drain()
        return run

    return started


def newest():
    return Proposal.objects.latest("version")


def result(run):
    drain()
    return get_run(run.id).result(timeout=5)


def test_nothing_is_done_until_it_is_approved_and_then_exactly_that(cast, start):
    run = start()
    assert (status(newest()), paid) == ("open", [])
    decide(cast.supervisor, newest())
    assert result(run) == "payment-1"
    assert paid == [Proposal.objects.get().content]
    assert Operation.objects.get().approval_id == str(newest().pk)
    with pytest.raises(Conflict, match="too late"):
        actions.withdraw(cast.supervisor, newest().pk, comment="No")


def test_a_rejection_reaches_the_workflow_with_its_reason(cast, start):
    run = start()
    decide(cast.supervisor, newest(), "reject", comment="Too dear")
    assert (result(run), paid) == ("rejected: Too dear", [])


def test_an_approval_withdrawn_while_the_run_waits_elsewhere_is_not_acted_on(cast, start):
    run = start(pause=True)
    decide(cast.supervisor, newest())
    drain()
    actions.withdraw(cast.supervisor, newest().pk, comment="Frozen")
    assert (result(run), paid) == ("withdrawn: Frozen", [])


def test_an_approval_that_expires_unused_is_asked_for_again(cast, start, time_machine):
    run = start()
    decide(cast.supervisor, newest())
    time_machine.move_to(later(days=8))
    chores.close_reviews()
    drain()
    assert (newest().version, paid) == (2, [])
    decide(cast.supervisor, newest())
    assert result(run) == "payment-1"


def test_a_run_that_finds_its_approval_stale_can_ask_again(cast, start):
    run = start()
    decide(cast.supervisor, newest())
    change(cast.supervisor, is_active=False)
    drain()
    assert (newest().version, paid) == (2, [])
    decide(cast.admin, newest())
    assert (result(run), len(paid), newest().version) == ("payment-1", 1, 2)


def test_an_approval_can_be_withdrawn_between_attempts_that_did_nothing(cast, start):
    start()
    outages.append(Unavailable("Down", retry_after=3600))
    decide(cast.supervisor, newest())
    drain()
    actions.withdraw(cast.supervisor, newest().pk, comment="Frozen")
    drain()
    assert (status(Proposal.objects.get(version=1)), paid) == ("withdrawn", [])


def test_a_cancelled_runs_proposal_leaves_the_inbox(start):
    start().cancel()
    drain()
    chores.close_reviews()
    assert review_of(newest()).why == "proposal.run_ended"


def test_an_approval_that_a_finished_run_relied_on_never_lapses(cast, start, time_machine):
    run = start(opinion)
    decide(cast.supervisor, newest())
    assert result(run) is True
    with pytest.raises(Conflict, match="too late"):
        actions.withdraw(cast.supervisor, newest().pk, comment="No")
    time_machine.move_to(later(days=8))
    chores.close_reviews()
    assert status(newest()) == "approved"
