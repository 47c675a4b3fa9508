"""Watch a workflow's events while it runs.

Run it with `python examples/streaming.py`.
"""

import asyncio

from orchestration import RunContext, WorkflowEvent, step, workflow

SHELVES = {"cameras": 12, "tripods": 7, "microphones": 9}


@step
async def count_shelf(shelf: str) -> int:
    await asyncio.sleep(0.05)
    return SHELVES[shelf]


@workflow
async def stocktake(shelves: list[str], ctx: RunContext) -> str:
    total = 0
    for shelf in shelves:
        total += await count_shelf(shelf)
        await ctx.add_event(WorkflowEvent("intermediate", data=f"{total} so far"))
    return f"{total} items on {len(shelves)} shelves"


async def main() -> None:
    stream = stocktake.build().run(list(SHELVES), stream=True)
    async for event in stream:
        if event.type == "executor_completed":
            print(f"{event.executor_id} gave {event.data}")
        elif event.type == "intermediate":
            print(event.data)
    result = await stream.get_final_response()
    print(result.text)


if __name__ == "__main__":
    asyncio.run(main())
