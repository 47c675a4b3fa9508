"""Lendwright alone: what must not grow with a run's length or with the number of runs."""

import asyncio
import json
import sys
from collections.abc import Callable
from statistics import fmean, median, quantiles
from time import monotonic, perf_counter, sleep

import psutil
from django.db import connection, transaction

from benchmarks.engine import flows, workloads
from benchmarks.engine.with_lendwright import Lendwright

WAITING_RUNS = 100_000


def count(status: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM orchestration_run WHERE status = %s", [status])
        return cursor.fetchone()[0]


def until(condition: Callable[[], bool], every: float = 0.05) -> None:
    deadline = monotonic() + 600
    while not condition():
        if monotonic() > deadline:
            raise SystemExit("The worker did not get there in ten minutes.")
        sleep(every)


def late_step(ours: Lendwright) -> dict[str, float]:
    """Medians of the 100 steps around each, since a single commit's time is noise."""
    ratios = []
    for _ in range(3):
        run = flows.timed_chain.build(checkpoint_storage=ours.storage).run(10_050)
        times = ours.loop.run_until_complete(run).get_outputs()[0]
        ratios.append(median(times[9950:]) / median(times[50:150]))
    workloads.census()
    return {"late_step": median(ratios)}


def bare_commit() -> dict[str, float]:
    """The floor under a step: one row of the same size, with nothing else."""
    times = []
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE bare (id serial PRIMARY KEY, value text)")
        for _ in range(1000):
            began = perf_counter()
            cursor.execute("INSERT INTO bare (value) VALUES (%s)", ["x" * 200])
            times.append(perf_counter() - began)
        cursor.execute("DROP TABLE bare")
    return {"bare_commit": fmean(times) * 1000}


def park(runs: int) -> None:
    goal = count("waiting") + runs
    for _ in range(runs // 500):
        with transaction.atomic():
            for _ in range(500):
                flows.only_waits.start()
    until(lambda: count("waiting") == goal, 0.5)


def waiting_runs(worker: psutil.Process) -> dict[str, float]:
    """Every run passes through the worker. A first thousand warm it up, and are not counted."""
    park(1000)
    memory, threads = worker.memory_info().rss, worker.num_threads()
    park(WAITING_RUNS)
    grown = {
        "waiting_megabytes": (worker.memory_info().rss - memory) / 1e6,
        "waiting_threads": worker.num_threads() - threads,
    }
    sleep(3)
    return {**grown, "idle_cpu": worker.cpu_percent(5)}


def beside_slow_calls(ours: Lendwright) -> dict[str, float]:
    handles = [flows.slow.start() for _ in range(200)]
    until(lambda: count("running") == 200)
    sleep(1)
    began = perf_counter()
    ours.result(ours.enqueue("new", 5))
    took = perf_counter() - began
    if not all([handle.cancel() for handle in handles]):  # noqa: C419
        raise SystemExit("A slow call ended before the new run did.")
    return {"beside_slow_calls": took * 1000}


def loop_lag(ours: Lendwright) -> dict[str, float]:
    """How late a 1 ms timer fires while 32 runs at a time write to the database."""
    lags = []

    async def tick() -> None:
        while True:
            began = perf_counter()
            await asyncio.sleep(0.001)
            lags.append(perf_counter() - began - 0.001)

    workloads.many_runs(ours, 0.1)
    ticker = ours.loop.create_task(tick())
    workloads.many_runs(ours, 2)
    ticker.cancel()
    ours.loop.run_until_complete(asyncio.wait([ticker]))
    return {"loop_lag": quantiles(lags, n=20)[-1] * 1000}


def limits(ours: Lendwright) -> dict[str, float]:
    found = bare_commit() | late_step(ours)
    with ours.worker():
        (worker,) = psutil.Process().children()
        return found | beside_slow_calls(ours) | waiting_runs(worker)


if __name__ == "__main__":
    print(json.dumps({"limits": limits, "loop_lag": loop_lag}[sys.argv[1]](Lendwright())))
