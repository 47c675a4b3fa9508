"""Running a function to its end with no store, in memory, on PostgreSQL and as a worker does."""

import pytest

from orchestration import (
    DatabaseCheckpointStorage,
    InMemoryCheckpointStorage,
    workflow,
)
from orchestration.testing import adrain


@pytest.fixture(params=["none", "memory", "database", "worker"])
def finish(request):
    """Runs a function to its end, answering "yes" to every question."""
    mode = request.param
    if mode in ("database", "worker"):
        request.getfixturevalue("database")

    async def on_worker(function):
        handle = await workflow(function, name=request.node.name).astart("m")
        await adrain()
        while pending := await handle.apending_requests():
            for question in pending:
                await handle.arespond(question.request_id, "yes")
            await adrain()
        return await handle.aresult(1)

    async def in_process(function):
        stores = {"memory": InMemoryCheckpointStorage, "database": DatabaseCheckpointStorage}
        built = workflow(function).build(checkpoint_storage=stores.get(mode, lambda: None)())
        result = await built.run("m")
        while pending := result.get_request_info_events():
            result = await built.run(responses={q.request_id: "yes" for q in pending})
        return result.get_outputs()[0]

    return on_worker if mode == "worker" else in_process
