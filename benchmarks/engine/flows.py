"""The benchmarks' workflows, with the engine's defaults throughout."""

import asyncio
from time import perf_counter
from typing import Any

from benchmarks.engine import workloads
from orchestration import RunContext, step, workflow


@step
async def one_step(run: str, number: int) -> dict[str, Any]:
    return workloads.do_step(run, number)


@workflow
async def chain(message: tuple[str, int]) -> int:
    run, steps = message
    return sum([(await one_step(run, number))["number"] for number in range(steps)])


@workflow
async def with_question(run: str, ctx: RunContext) -> int:
    total = sum([(await one_step(run, number))["number"] for number in (0, 1)])
    total += await ctx.request_info("How many?", int, request_id="amount")
    return total + sum([(await one_step(run, number))["number"] for number in (2, 3)])


@workflow
async def census() -> list[int]:
    return workloads.census()


@workflow
async def timed_chain(steps: int) -> list[float]:
    times = []
    for number in range(steps):
        began = perf_counter()
        await one_step("timed", number)
        times.append(perf_counter() - began)
    return times


@workflow
async def only_waits(ctx: RunContext) -> int:
    return await ctx.request_info("How many?", int)


@step
async def slow_call() -> None:
    await asyncio.sleep(10)


@workflow
async def slow() -> None:
    await slow_call()
