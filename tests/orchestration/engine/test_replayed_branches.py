"""Branches replay as they ran: in the same order, and cancelled where they were cancelled."""

import asyncio
import time

import pytest
from django.utils import timezone

from orchestration import (
    InMemoryCheckpointStorage,
    effect,
    step,
    workflow,
)
from orchestration.effects import settling
from orchestration.models import Operation
from orchestration.replay import cancellations
from orchestration.testing import adrain, drain
from tests.orchestration.effects.rig import Peer, reaches
from tests.orchestration.engine import finishing

finish = finishing.finish


@step(replay_key=lambda branch: "reserve")
async def reserve_until_cancelled(branch):
    while not branch.cancelling():
        await asyncio.sleep(0.005)


async def test_a_branch_that_a_task_group_cancelled_stays_cancelled(finish):
    charged = []

    @step
    async def charge():
        charged.append(1)

    @step
    async def fraud_check():
        raise ValueError("fraud")

    async def buy():
        await reserve_until_cancelled(asyncio.current_task())
        await charge()

    async def flow(message, ctx):
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(buy())
                group.create_task(fraud_check())
        except* ValueError:
            pass
        before = len(charged)
        await ctx.request_info("Tell the customer?", str)
        return before

    await finish(flow)
    assert charged == []


async def test_an_effect_in_a_cancelled_branch_is_not_sent_by_replay(database):
    sent, at_pause = [], []

    @effect(key=lambda order: f"review:{order['id']}")
    async def charge(order: dict) -> str:
        sent.append(order)
        return "r1"

    @step
    async def fraud_check():
        raise ValueError("fraud")

    async def buy():
        await reserve_until_cancelled(asyncio.current_task())
        await charge({"id": 1})

    @workflow
    async def purchase(message, ctx):
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(buy())
                group.create_task(fraud_check())
        except* ValueError:
            pass
        return await ctx.request_info("Tell the customer?", str, request_id="q")

    handle = await purchase.astart("m")
    await adrain()
    at_pause += sent
    await handle.arespond("q", "yes")
    await adrain()
    assert (at_pause, sent) == ([], [])


async def test_a_caught_wait_for_timeout_replays(finish):
    calls = []

    @step
    async def quote():
        calls.append(1)
        await asyncio.sleep(3600 if len(calls) == 1 else 0)
        return "late quote"

    async def flow(message, ctx):
        try:
            price = await asyncio.wait_for(quote(), 0.1)
        except TimeoutError:
            price = "list price"
        await ctx.request_info("Go on?", str)
        return price

    assert await finish(flow) == "list price"


async def test_the_first_to_finish_is_the_same_on_replay(finish):
    seen = []

    @step
    async def ask(vendor, seconds):
        await asyncio.sleep(seconds)
        return vendor

    async def flow(message, ctx):
        calls = [ask(vendor, 0.04 * (4 - n)) for n, vendor in enumerate("abcd")]
        tasks = [asyncio.create_task(call) for call in calls]
        seen.append([await task for task in asyncio.as_completed(tasks)])
        await ctx.request_info("Go on?", str)
        return seen[-1]

    assert await finish(flow) == seen[0]


async def test_parallel_branches_lose_no_state_update(finish):
    @step
    async def work(seconds):
        await asyncio.sleep(seconds)

    async def flow(message, ctx):
        async def branch(seconds):
            await work(seconds)
            ctx.set_state("done", ctx.get_state("done", 0) + 1)

        await asyncio.gather(branch(0.1), branch(0.05), branch(0))
        await ctx.request_info("Go on?", str)
        return ctx.get_state("done")

    assert await finish(flow) == 3


@step
async def takes(seconds, value=None):
    await asyncio.sleep(seconds)
    return value


async def test_the_loser_of_a_race_does_not_run_again(finish):
    began = []

    @step
    async def never():
        began.append(1)
        await asyncio.Event().wait()

    async def flow(message, ctx):
        calls = never(), ctx.sleep(3600), takes(0.01, "won")
        tasks = [asyncio.create_task(call) for call in calls]
        done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in pending:
            task.cancel()
        return await ctx.request_info([task.result() for task in done], str)

    assert (await finish(flow), began) == ("yes", [1])


async def test_a_timer_that_has_rung_since_does_not_overtake_a_result(monkeypatch):
    @workflow
    async def races(ctx):
        tasks = [asyncio.create_task(call) for call in (ctx.sleep(60), takes(0, "won"))]
        first = await next(asyncio.as_completed(tasks))
        tasks[0].cancel()
        await ctx.request_info("Go on?", str)
        return first

    built = races.build()
    await built.run()
    monkeypatch.setattr("orchestration.context.time", lambda: time.time() + 120)
    assert (await built.run(responses={"auto::0": "yes"})).text == "won"


async def test_updates_after_plain_code_that_runs_in_another_order_are_not_lost(finish):
    rounds = iter([0, 5, 5, 0])

    async def flow(message, ctx):
        async def branch():
            for _ in range(next(rounds)):
                await asyncio.sleep(0)
            ctx.set_state("done", ctx.get_state("done", 0) + 1)

        await asyncio.gather(branch(), branch())
        await ctx.request_info("Go on?", str)
        return ctx.get_state("done")

    assert await finish(flow) == 2


@pytest.mark.parametrize("ending", ["step", "plain code", "timeout"])
async def test_what_the_failure_that_ended_a_run_cancelled_goes_on_when_it_is_resumed(
    ending, monkeypatch
):
    monkeypatch.setattr(cancellations, "GRACE_SECONDS", 3600)
    broken = True

    @step
    async def reserve(number):
        await asyncio.sleep(60 if broken and ending == "timeout" else 0.01)
        return number

    async def check():
        if broken and ending != "timeout":
            raise ValueError

    @workflow
    async def purchase():
        limit = 0.05 if broken and ending == "timeout" else None
        async with asyncio.timeout(limit), asyncio.TaskGroup() as group:
            tasks = [group.create_task(reserve(number)) for number in (1, 2)]
            group.create_task(step(check)() if ending == "step" else check())
        return [task.result() for task in tasks]

    built = purchase.build(checkpoint_storage=InMemoryCheckpointStorage())
    with pytest.raises((ExceptionGroup, TimeoutError)):
        await built.run()
    broken = False
    assert (await asyncio.wait_for(built.resume(), 30)).get_outputs() == [[1, 2]]


async def test_a_call_that_nothing_cancels_any_more_runs(monkeypatch):
    monkeypatch.setattr(cancellations, "GRACE_SECONDS", 0)
    limits = iter([0.01, None])

    @workflow
    async def quotes(ctx):
        try:
            async with asyncio.timeout(next(limits)):
                price = await takes(0.1, "quoted")
        except TimeoutError:
            price = "list price"
        await ctx.request_info("Go on?", str)
        return price

    built = quotes.build()
    await built.run()
    assert (await built.run(responses={"auto::0": "yes"})).text == "quoted"


async def test_a_recorded_call_that_is_never_reached_holds_up_no_other():
    delays = iter([[0, 0.01, 0.02], [0.01, 0.02]])

    @workflow
    async def shrinks(ctx):
        found = await asyncio.gather(*(takes(delay, delay) for delay in next(delays)))
        await ctx.request_info("Go on?", str)
        return found

    built = shrinks.build()
    await built.run()
    assert (await built.run(responses={"auto::0": "yes"})).get_outputs() == [[0.01, 0.02]]


def test_a_cancelled_effect_whose_outcome_is_unknown_is_still_settled(database, monkeypatch):
    monkeypatch.setattr(settling, "UNATTENDED_AFTER", 0)
    peer = Peer()
    peer.script = ["land_late"]
    act = peer.declare({"lookup": True})

    @step
    async def fraud_check():
        while not peer.sends:
            await asyncio.sleep(0.005)
        raise ValueError("fraud")

    @workflow
    async def doubtful(ctx):
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(act({"n": 1}))
                group.create_task(fraud_check())
        except* ValueError:
            pass
        return [await ctx.request_info("Go on?", str, request_id=name) for name in "ab"]

    handle = doubtful.start()
    drain()
    handle.respond("a", "yes")
    drain()
    peer.land()
    Operation.objects.update(next_at=timezone.now())
    reaches("done", work=lambda: (settling.sweep(), drain()))
    assert len(peer.sends) == 1
