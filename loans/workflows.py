"""A loan's workflows. Start here: each reads top to bottom, and one runs at a time per loan."""

import asyncio
from typing import Any

from typing_extensions import TypedDict

import approvals
import loans.review.kind  # noqa: F401
from loans import drafting
from loans.booking import intents, outcomes, upkeep
from loans.booking.effects import carry_out
from loans.booking.intents import Intent
from loans.locks import lock_loan
from loans.review import proposals
from orchestration import Failure, RunContext, Stale, Withdrawn, step, workflow


class Job(TypedDict, total=False):
    reference: str
    request: int
    services: list[dict[str, Any]]


@workflow(name="loan.read", version="1")
async def read_request(job: Job, ctx: RunContext) -> None:
    """Read a request in plain words, and show its author what was understood."""
    request = job["request"]
    reading = await drafting.read_words(request)
    ctx.record_versions(**reading.versions)
    stock, standing, rules = await asyncio.gather(
        drafting.check_availability(request, reading),
        drafting.check_standing(request, reading),
        drafting.check_rules(request, reading),
    )
    await drafting.present(job["reference"], request, reading, stock, [*standing, *rules])


@workflow(name="loan.request", version="1")
async def request_loan(job: Job, ctx: RunContext) -> None:
    """Validate, publish a proposal, await the decision, pass the gate, book."""
    reference, request = job["reference"], job["request"]
    tried = set()
    while proposal := await propose(reference, request):
        assert proposal not in tried, "A version that came to nothing is never offered again"
        tried.add(proposal)
        outcome = await approvals.decision(proposal)
        destination, sent = await ctx.read(intents.system_of_record, reference, proposal)
        if not (outcome.approved or sent):
            # A lapsed or withdrawn approval is proposed again; any other verdict ends the loop.
            continue
        intent = intents.to_book(reference, request, proposal, destination)
        try:
            await carry_out(intent)
        except Withdrawn:
            return
        except Failure as refusal:
            await turn_back(intent, refusal.kind, str(refusal), refusal.data)
            continue
        if outcome.content["services"] or outcome.content["changes_booking"]:
            await arrange(reference, outcome.content["services"])
        return


@workflow(name="loan.upkeep", version="1")
async def keep_up(job: Job) -> None:
    """Tell outside records of a swap or an early return, or try a linked service again."""
    await arrange(job["reference"], job["services"])


@workflow(name="loan.cancel", version="1")
async def cancel_loan(job: Job) -> None:
    """Release what was booked, last first. The last receipt makes the loan cancelled."""
    await carry_out_each(await releases(job["reference"]))


async def arrange(reference: str, services: list[dict[str, Any]]) -> None:
    """Arrange each linked service, where the approval allows; else follow its recovery."""
    for service in services:
        ways = await ways_to_arrange(reference, service)
        if ways is None:
            continue
        refused = True
        for intent in ways:
            try:
                await carry_out(intent)
                break
            except (Failure, Withdrawn) as refusal:
                refused = refused and not isinstance(refusal, Stale | Withdrawn)
        else:
            await recover_from(reference, service, refused=refused)
    await carry_out_each(await adjustments(reference))


async def carry_out_each(wanted: list[Intent]) -> None:
    for intent in wanted:
        try:
            await carry_out(intent)
        except (Failure, Withdrawn):
            await report_refusal(intent)


@step(atomic=True)
def turn_back(intent: Intent, failure: str, detail: str, data: dict[str, Any]) -> None:
    outcomes.turn_back(lock_loan(intent["reference"]), intent, failure, detail, data)


propose = step(atomic=True)(proposals.propose)
ways_to_arrange = step(atomic=True)(upkeep.ways_to_arrange)
recover_from = step(atomic=True)(upkeep.recover_from)
adjustments = step(atomic=True)(upkeep.adjustments)
releases = step(atomic=True)(upkeep.releases)
report_refusal = step(atomic=True)(upkeep.report_refusal)
