"""Carry on from a checkpoint after a failure, without repeating the steps that finished.

Run it with `python examples/steps_and_checkpoints.py`. With `DatabaseCheckpointStorage()` in place
of the memory store, the second half could run in another process, on another day.
"""

import asyncio

from orchestration import InMemoryCheckpointStorage, Unavailable, step, workflow

printer_faults = ["The printer is out of labels."]


@step
async def assign_tag(model: str) -> str:
    print(f"Assigning a tag to the {model}")
    return "CAM-042"


@step
async def print_label(tag: str) -> str:
    if printer_faults:
        raise Unavailable(printer_faults.pop())
    return f"Printed {tag}"


@workflow
async def register_item(model: str) -> str:
    return await print_label(await assign_tag(model))


async def main() -> None:
    storage = InMemoryCheckpointStorage()
    try:
        await register_item.build(checkpoint_storage=storage).run("EOS 90D")
    except Unavailable as error:
        print(error)

    checkpoints = await storage.list_checkpoints(workflow_name="register_item")
    print("Checkpoints:", ", ".join(checkpoint.label for checkpoint in checkpoints))

    fresh = register_item.build(checkpoint_storage=storage)
    result = await fresh.run(checkpoint_id=checkpoints[-1].checkpoint_id)
    print("Skipped:", *(e.executor_id for e in result if e.type == "executor_bypassed"))
    print(result.text)


if __name__ == "__main__":
    asyncio.run(main())
