"""Workflows for the tests of workers. A worker process loads this module too."""

import asyncio
import os
import signal
import sys

from orchestration import QuestionExpired, Retry, Unavailable, step, workflow
from tests.orchestration.engine.flows import work
from tests.orchestration.engine.tally import Tally


@step
async def until_released(tally: Tally) -> int:
    attempt = tally.hit("held")
    await tally.reached("released")
    return attempt


@workflow
async def long_job(tally: Tally) -> list:
    return [await work(tally, "before"), await until_released(tally), await work(tally, "after")]


@step
async def poison(tally: Tally) -> None:
    await tally.reached("on record")
    tally.hit("poison")
    if not tally["defused"]:
        os.kill(os.getpid(), signal.SIGKILL)


@workflow
async def kills_its_worker(tally: Tally) -> None:
    await poison(tally)


@workflow(max_concurrent=2)
async def capped(tally: Tally) -> int:
    return await until_released(tally)


@workflow
async def quick(message: tuple[Tally, str]) -> str:
    return await work(*message)


@workflow
async def naps(message: tuple[Tally, float], ctx) -> str:
    tally, seconds = message
    tally.hit("pass")
    await ctx.sleep(seconds)
    return await work(tally, "awake")


@step(retry=Retry(2, backoff=3600))
async def down_at_first(tally: Tally) -> int:
    if tally.hit("try") == 1:
        raise Unavailable
    return tally["try"]


@workflow
async def backs_off(tally: Tally) -> int:
    return await down_at_first(tally)


@workflow
async def has_a_deadline(tally: Tally, ctx) -> str:
    try:
        return await ctx.request_info("Soon?", str, timeout=3600)
    except QuestionExpired:
        return "expired"


@workflow
async def exits(tally: Tally) -> None:
    async def leave():
        sys.exit(1)

    await asyncio.gather(leave(), work(tally, "beside"))
