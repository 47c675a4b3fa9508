"""The workflows of the conformance suite. A worker process loads this module too."""

import asyncio
import time
from dataclasses import dataclass
from datetime import date
from uuid import uuid4

from pydantic import BaseModel

from orchestration import (
    Budget,
    Content,
    Invalid,
    QuestionExpired,
    Retry,
    RunContext,
    StepTimeout,
    Unavailable,
    WorkflowEvent,
    get_run_context,
    step,
    workflow,
)
from tests.orchestration.engine.tally import Tally


class Verdict(BaseModel):
    approved: bool
    by: str = ""


@dataclass
class Quote:
    day: date
    prices: tuple[int, ...]


@step
async def work(tally: Tally, name: str, seconds: float = 0) -> str:
    tally.hit(name)
    await asyncio.sleep(seconds)
    tally.hit(f"{name} finished")
    return name.upper()


@step
async def fails(tally: Tally, name: str, times: int, after: str = "") -> str:
    if after:
        await tally.reached(after)
    if tally.hit(name) <= times:
        raise Invalid(f"{name} broke", data={"part": name})
    return f"{name} mended"


@workflow
async def reviewed(tally: Tally, ctx: RunContext) -> str:
    draft = await work(tally, "draft")
    verdict = await ctx.request_info({"draft": draft}, Verdict, request_id="review")
    return f"{await work(tally, 'send')} {verdict.by}" if verdict.approved else "dropped"


@workflow
async def typed(tally: Tally, ctx) -> list:
    @step
    async def annotated() -> Quote:
        return Quote(date(2027, 3, 1), (1, 2))

    @step
    def unannotated():
        return {"quote": Quote(date(2027, 3, 2), (3,)), 7: Verdict(approved=True)}

    shown = repr([await annotated(), await unannotated()])
    note = await ctx.request_info(shown, Content)
    return [shown, note.text]


async def _branch(tally, name, delay):
    first = await work(tally, name, delay)
    answer = await get_run_context().request_info(f"{first}?", str)
    return first + answer


@workflow
async def asks_in_gather(tally: Tally) -> list[str]:
    return await asyncio.gather(_branch(tally, "a", 0.06), _branch(tally, "b", 0))


@workflow
async def asks_in_group(tally: Tally) -> list[str]:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(_branch(tally, *spec)) for spec in [("a", 0.06), ("b", 0)]]
    return [task.result() for task in tasks]


@workflow
async def asks_twins(tally: Tally, ctx) -> list[str]:
    async def branch(name, after):
        await fails(tally, name, 0, after)
        tally.hit(f"{name} asks")
        return name + await ctx.request_info("Agreed?", str)

    return await asyncio.gather(branch("a", after="b asks"), branch("b", after=""))


@workflow
async def asks_after_plain_code(tally: Tally, ctx) -> list[str]:
    async def branch(name, delay):
        await asyncio.sleep(delay)
        return await ctx.request_info(name, str)

    return await asyncio.gather(branch("a", 0.06), branch("b", 0))


@workflow
async def asks_through_a_semaphore(tally: Tally, ctx) -> list[str]:
    one_at_a_time = asyncio.Semaphore()

    async def branch(name):
        async with one_at_a_time:
            return await ctx.request_info(name, str)

    return await asyncio.gather(branch("a"), branch("b"))


@workflow
async def leaves_a_task(tally: Tally, ctx) -> str:
    async def background():
        try:
            await asyncio.sleep(3600)
        finally:
            tally.hit("cancelled")

    task = asyncio.create_task(background())
    try:
        _, answer = await asyncio.gather(work(tally, "slow", 0.06), ctx.request_info("?", str))
    except Exception:
        tally.hit("signal seen")
    task.cancel()
    return answer


@workflow
async def asks_in_a_step(tally: Tally) -> str:
    @step
    async def consult(ctx: RunContext, topic: str) -> str:
        return await work(tally, "inner") + await ctx.request_info(topic, str)

    first = await consult("first")
    return first + await work(tally, "inner") + await get_run_context().request_info("second", str)


@workflow
async def asks_in_a_loop(tally: Tally, ctx) -> list[str]:
    answers = []
    while "yes" not in answers:
        answers.append(await ctx.request_info("Good?", str, request_id="review"))
    return answers


@workflow
async def payload_changes_once(tally: Tally, ctx) -> str:
    price = min(tally.hit("pass"), 2)
    return f"{price} {await ctx.request_info({'price': price}, str)}"


@workflow
async def payload_always_changes(tally: Tally, ctx) -> str:
    return await ctx.request_info(str(uuid4()), str)


@workflow
async def catches(tally: Tally, ctx) -> str:
    try:
        outcome = await fails(tally, "caught", 1)
    except Invalid as error:
        outcome = f"{error} {error.data}"
    await ctx.request_info("Go on?", bool)
    return f"{outcome}, {await fails(tally, 'uncaught', 1)}"


@workflow
async def fails_in_gather(tally: Tally) -> list[str]:
    both = [fails(tally, name, 1, after="slow") for name in ("bad", "worse")]
    return await asyncio.gather(work(tally, "slow", 0.1), *both)


@workflow
async def fails_in_group(tally: Tally) -> list[str]:
    async with asyncio.TaskGroup() as group:
        slow = group.create_task(work(tally, "slow", 0.1))
        bad = [group.create_task(fails(tally, name, 1, after="slow")) for name in ("bad", "worse")]
    return [task.result() for task in (slow, *bad)]


@workflow
async def counts(tally: Tally, ctx) -> dict:
    @step
    async def remember(ctx) -> None:
        ctx.set_state("count", ctx.get_state("count") + 10)
        ctx.get_state("notes").append("from the step")

    ctx.set_state("count", ctx.get_state("count", 0) + 1)
    ctx.set_state("notes", ["from the body"])
    if tally.hit("pass") == 1:
        ctx.set_state("once", "kept")
    await remember()
    await ctx.request_info("Go on?", bool)
    return {key: ctx.get_state(key) for key in ("count", "notes", "once")}


@workflow
async def streams(tally: Tally, ctx) -> str:
    @step
    async def until_watched() -> str:
        await tally.reached("executor_invoked")
        await ctx.add_event(WorkflowEvent("intermediate", data="half way"))
        await tally.reached("intermediate")
        return "seen"

    return await until_watched()


@workflow
async def inner(tally: Tally, ctx) -> str:
    ctx.set_state("who", "inner")
    return await work(tally, "inner") + await ctx.request_info("Inner?", str)


@workflow
async def outer(tally: Tally, ctx) -> list[str]:
    ctx.set_state("who", "outer")
    called = await inner(tally)
    as_agent = await inner.build().as_agent().run(tally)
    return [called, as_agent.text, ctx.get_state("who")]


@workflow
async def keyed(tally: Tally, ctx) -> list[str]:
    class Opaque:
        def __init__(self, name):
            self.name = name

    @step(replay_key=lambda thing: thing.name)
    async def use(thing) -> str:
        await asyncio.sleep(0.03 if thing.name == "a" else 0)
        return thing.name * tally.hit(thing.name)

    names = "ab" if tally.hit("pass") == 1 else "ba"
    results = dict(zip(names, await asyncio.gather(*(use(Opaque(n)) for n in names)), strict=True))
    await ctx.request_info("Go on?", bool)
    return [results["a"], results["b"]]


@workflow
async def misbehaves(message: tuple[Tally, str]) -> str:
    tally, how = message
    mended = tally["mended"]

    @step(replay_key=lambda n: "same" if how == "duplicate" and not mended else str(n))
    async def culprit(n):
        return {"object": object(), "large": "x" * 2_000_000}.get(how, n) if not mended else n

    first = await work(tally, "first")
    return f"{first} {await culprit(1)} {await culprit(2)}"


@workflow
async def retries(tally: Tally) -> list[str]:
    @step(retry=Retry(3, on=Exception, backoff=0.01))
    async def flaky(name: str, error: str, times: int) -> str:
        if tally.hit(name) <= times:
            raise {"down": Unavailable, "invalid": Invalid}[error](name)
        return "fine"

    calls = flaky("recovers", "down", 2), flaky("stays", "down", 9), flaky("bad", "invalid", 1)
    return [repr(result) for result in await asyncio.gather(*calls, return_exceptions=True)]


@workflow
async def hangs(tally: Tally) -> list[str]:
    @step(timeout=0.05)
    async def forever() -> None:
        await asyncio.Event().wait()

    @step(timeout=0.05)
    def blocked() -> None:
        while not tally["released"]:
            time.sleep(0.01)

    outcomes = []
    for hung in (forever, blocked):
        try:
            await hung()
        except StepTimeout as error:
            outcomes.append(str(error))
    tally.hit("released")
    return outcomes


@workflow
async def tells_the_time(tally: Tally, ctx) -> float:
    began, name = ctx.now(), ctx.uuid()
    await ctx.sleep(0.05)
    slept = (ctx.now() - began).total_seconds()
    await ctx.request_info([began, name, slept], bool)
    assert name != ctx.uuid()
    return slept


@workflow
async def gives_up(tally: Tally, ctx) -> str:
    async def impatient():
        try:
            return await ctx.request_info("Quick?", str, request_id="quick", timeout=0.02)
        except QuestionExpired:
            tally.hit("expired")
            return "expired"

    outcome, _ = await asyncio.gather(impatient(), fails(tally, "slow", 0, after="expired"))
    return outcome + await ctx.request_info("Slow?", str, request_id="slow")


@workflow(budget=Budget(calls=2))
async def few_calls(tally: Tally) -> list[str]:
    return [await work(tally, name) for name in "abc"]


@workflow(budget=Budget(attempts=2))
async def few_attempts(tally: Tally) -> str:
    @step(retry=Retry(9, backoff=0))
    async def flaky() -> str:
        if tally.hit("try") <= 3:
            raise Unavailable("down")
        return "fine"

    return await flaky()


@workflow(budget=Budget(seconds=0.3))
async def little_time(tally: Tally) -> str:
    return await work(tally, "a") + await work(tally, "b", 0 if tally["mended"] else 3600)


async def _three_steps(tally, ctx):
    await work(tally, "a")
    await ctx.checkpoint("by hand")
    return await work(tally, "b") + await work(tally, "c")


@workflow(durability="sync")
async def saves_sync(tally: Tally, ctx) -> str:
    return await _three_steps(tally, ctx)


@workflow(durability="async")
async def saves_async(tally: Tally, ctx) -> str:
    return await _three_steps(tally, ctx)


@workflow(durability="exit")
async def saves_on_exit(tally: Tally, ctx) -> str:
    return await _three_steps(tally, ctx)
