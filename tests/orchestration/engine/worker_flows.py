"""Workflows for tests that kill, freeze and stop real worker processes."""

import asyncio
import os
import signal

from orchestration import step, workflow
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
    await asyncio.sleep(0.3)
    tally.hit("poison")
    os.kill(os.getpid(), signal.SIGKILL)


@workflow
async def kills_its_worker(tally: Tally) -> None:
    await poison(tally)
