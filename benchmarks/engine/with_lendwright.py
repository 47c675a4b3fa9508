"""Lendwright as a contender. Its worker is `lendwright worker`, on the environment's broker."""

import sys

from benchmarks.engine import flows, workloads
from orchestration import DatabaseCheckpointStorage, FunctionalWorkflow, RunHandle


class Lendwright(workloads.Contender):
    worker_command = ["lendwright", "worker"]

    def __init__(self) -> None:
        super().__init__()
        self.storage = DatabaseCheckpointStorage()
        self.waiting: dict[str, FunctionalWorkflow] = {}

    async def chain(self, run: str, steps: int) -> int:
        result = await flows.chain.build(checkpoint_storage=self.storage).run((run, steps))
        return result.get_outputs()[0]

    async def ask(self, run: str) -> None:
        self.waiting[run] = flows.with_question.build(checkpoint_storage=self.storage)
        await self.waiting[run].run(run)

    async def answer(self, run: str) -> int:
        result = await self.waiting.pop(run).run(responses={"amount": workloads.ANSWER})
        return result.get_outputs()[0]

    def enqueue(self, run: str, steps: int) -> RunHandle:
        return flows.chain.start((run, steps))

    def result(self, handle: RunHandle) -> int:
        return handle.result(60)

    def worker_census(self) -> list[int]:
        return flows.census.start().result(60)


if __name__ == "__main__":
    _, variant, *arguments = sys.argv
    workloads.main(Lendwright(), *arguments)
