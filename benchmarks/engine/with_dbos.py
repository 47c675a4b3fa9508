"""DBOS as a contender, with threads and with asyncio, since either may be the faster."""

import asyncio
import os
import sys
import threading
from concurrent.futures import Future
from typing import Any

from dbos import DBOS, DBOSClient, SetWorkflowID

from benchmarks.engine import workloads

QUEUE = "benchmark"
POLL_SECONDS = 0.01
# As often as Lendwright's own `result()` looks at first.
RESULT_POLL_SECONDS = 0.002

asked: dict[str, Future[None]] = {}


@DBOS.step()
def one_step(run: str, number: int) -> dict[str, Any]:
    return workloads.do_step(run, number)


@DBOS.step()
async def one_async_step(run: str, number: int) -> dict[str, Any]:
    return workloads.do_step(run, number)


@DBOS.workflow(name="chain_threads")
def chain(run: str, steps: int) -> int:
    return sum(one_step(run, number)["number"] for number in range(steps))


@DBOS.workflow(name="chain_asyncio")
async def async_chain(run: str, steps: int) -> int:
    return sum([(await one_async_step(run, number))["number"] for number in range(steps)])


@DBOS.workflow()
def with_question(run: str) -> int:
    total = sum(one_step(run, number)["number"] for number in (0, 1))
    asked[run].set_result(None)
    total += DBOS.recv(timeout_seconds=600)
    return total + sum(one_step(run, number)["number"] for number in (2, 3))


@DBOS.workflow()
async def async_with_question(run: str) -> int:
    total = sum([(await one_async_step(run, number))["number"] for number in (0, 1)])
    asked[run].set_result(None)
    total += await DBOS.recv_async(timeout_seconds=600)
    return total + sum([(await one_async_step(run, number))["number"] for number in (2, 3)])


@DBOS.workflow(name="census")
def census() -> list[int]:
    return workloads.census()


def launch(url: str, *, takes_queued_work: bool) -> None:
    DBOS(
        config={
            "name": "benchmark",
            "system_database_url": url,
            "sys_db_pool_size": workloads.AT_ONCE + 4,
            "max_executor_threads": 400,
            "application_version": "1",
            "executor_id": "worker" if takes_queued_work else "caller",
            "enable_otlp": False,
            "log_level": "ERROR",
        }
    )
    DBOS.listen_queues([QUEUE] if takes_queued_work else [])
    DBOS.launch()
    DBOS.register_queue(
        QUEUE, polling_interval_sec=POLL_SECONDS, worker_concurrency=workloads.AT_ONCE
    )


class WithThreads(workloads.Contender):
    queued_name = "chain_threads"

    def __init__(self, url: str, at_once: int) -> None:
        super().__init__(at_once)
        launch(url, takes_queued_work=False)
        self.client = DBOSClient(system_database_url=url)
        self.worker_command = ["benchmarks.engine.with_dbos", "worker", url]
        self.waiting: dict[str, Any] = {}

    def chain(self, run: str, steps: int) -> Any:
        return chain(run, steps)

    def ask(self, run: str) -> Any:
        asked[run] = Future()
        with SetWorkflowID(run):
            self.waiting[run] = DBOS.start_workflow(with_question, run)
        asked[run].result()

    def answer(self, run: str) -> Any:
        DBOS.send(run, workloads.ANSWER)
        return self.waiting.pop(run).get_result()

    def enqueue(self, run: str, steps: int) -> Any:
        options = {"queue_name": QUEUE, "workflow_name": self.queued_name}
        return self.client.enqueue(options, run, steps)

    def result(self, handle: Any) -> Any:
        return handle.get_result(polling_interval_sec=RESULT_POLL_SECONDS)

    def worker_census(self) -> list[int]:
        return self.result(self.client.enqueue({"queue_name": QUEUE, "workflow_name": "census"}))


class WithAsyncio(WithThreads):
    queued_name = "chain_asyncio"

    async def chain(self, run: str, steps: int) -> int:
        return await async_chain(run, steps)

    async def ask(self, run: str) -> None:
        asked[run] = Future()
        with SetWorkflowID(run):
            self.waiting[run] = await DBOS.start_workflow_async(async_with_question, run)
        await asyncio.wrap_future(asked[run])

    async def answer(self, run: str) -> int:
        await DBOS.send_async(run, workloads.ANSWER)
        return await self.waiting.pop(run).get_result()


if __name__ == "__main__":
    _, variant, url, *arguments = sys.argv
    if variant == "worker":
        launch(url, takes_queued_work=True)
        threading.Event().wait()
    at_once, style = variant.split()
    contender = {"threads": WithThreads, "tasks": WithAsyncio}[style](url, int(at_once))
    workloads.main(contender, url, *arguments)
    # Its background threads would keep the process alive.
    os._exit(0)
