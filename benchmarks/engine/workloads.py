"""The workloads, timed and checked in one place for every contender.

The peers' environment imports this too, so it uses the standard library alone.
"""

import asyncio
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import randbytes
from secrets import token_hex
from statistics import median
from time import perf_counter, sleep
from typing import Any

AT_ONCE = 32
ANSWER = 1000

ran: Counter[tuple[str, int]] = Counter()


def do_step(run: str, number: int) -> dict[str, Any]:
    """About 200 bytes of JSON."""
    ran[run, number] += 1
    return {"run": run, "number": number, "text": randbytes(75).hex()}


def census() -> list[int]:
    """How many steps have run in this process since the last census, and how often at most."""
    counts = [len(ran), max(ran.values(), default=0)]
    ran.clear()
    return counts


class Contender:
    """`chain` runs `steps` steps and returns the sum of their numbers.

    `ask` runs two steps and returns once the run waits; `answer` has it run two more, and returns
    the sum of all four and the answer. `enqueue` gives a chain to a worker process.
    """

    def __init__(self, at_once: int = AT_ONCE) -> None:
        self.at_once = at_once
        self.loop = asyncio.new_event_loop()
        self.threads = ThreadPoolExecutor(at_once)

    chain: Callable[[str, int], Any]
    ask: Callable[[str], Any]
    answer: Callable[[str], Any]
    enqueue: Callable[[str, int], Any]
    result: Callable[[Any], int]
    worker_census: Callable[[], list[int]]
    worker_command: list[str]

    def each(self, function: Callable[..., Any], runs: list[str], *args: Any) -> list[Any]:
        if not asyncio.iscoroutinefunction(function):
            return list(self.threads.map(lambda run: function(run, *args), runs))
        return self.loop.run_until_complete(
            _lanes(lambda run: function(run, *args), runs, self.at_once)
        )

    @contextmanager
    def worker(self) -> Iterator[None]:
        process = subprocess.Popen([sys.executable, "-m", *self.worker_command], stdout=sys.stderr)
        try:
            self.worker_census()
            yield
        finally:
            process.terminate()
            process.wait()


async def _lanes(
    function: Callable[[str], Awaitable[Any]], runs: list[str], count: int
) -> list[Any]:
    waiting, results = iter(runs), []

    async def lane() -> None:
        for run in waiting:
            results.append(await function(run))

    await asyncio.gather(*(lane() for _ in range(count)))
    return results


def names(count: int) -> list[str]:
    return [token_hex(8) for _ in range(count)]


def check(outputs: Iterable[int], expected: list[int], counted: list[int], steps: int) -> None:
    if list(outputs) != expected or counted != [steps, 1]:
        raise SystemExit(f"Wrong outputs, or not {steps} steps once each: {counted}")


def long_run(contender: Contender, scale: float) -> float:
    steps, began = int(1000 * scale), perf_counter()
    outputs = contender.each(contender.chain, names(1), steps)
    took = perf_counter() - began
    check(outputs, [sum(range(steps))], census(), steps)
    return took / steps * 1000


def many_runs(contender: Contender, scale: float) -> float:
    runs, began = names(int(500 * scale)), perf_counter()
    outputs = contender.each(contender.chain, runs, 5)
    took = perf_counter() - began
    check(outputs, [10] * len(runs), census(), 5 * len(runs))
    return len(runs) / took


def questions(contender: Contender, scale: float) -> float:
    runs, began = names(int(300 * scale)), perf_counter()
    contender.each(contender.ask, runs)
    before_any_answer = len(ran)
    outputs = contender.each(contender.answer, runs)
    took = perf_counter() - began
    check([before_any_answer], [2 * len(runs)], census(), 4 * len(runs))
    check(outputs, [6 + ANSWER] * len(runs), [0, 1], 0)
    return len(runs) / took


def queued(contender: Contender, scale: float) -> float:
    runs, began = names(int(500 * scale)), perf_counter()
    handles = [contender.enqueue(run, 5) for run in runs]
    outputs = [contender.result(handle) for handle in handles]
    took = perf_counter() - began
    check(outputs, [10] * len(runs), contender.worker_census(), 5 * len(runs))
    return len(runs) / took


def idle(contender: Contender, scale: float) -> float:
    times, outputs = [], []
    for run in names(max(1, int(7 * scale))):
        # Long enough for a worker to fall back to its resting pace.
        sleep(0.3)
        began = perf_counter()
        outputs.append(contender.result(contender.enqueue(run, 5)))
        times.append(perf_counter() - began)
    check(outputs, [10] * len(times), contender.worker_census(), 5 * len(times))
    return median(times) * 1000


IN_PROCESS = {workload.__name__: workload for workload in (long_run, many_runs, questions)}
ON_WORKER = {workload.__name__: workload for workload in (queued, idle)}


def stored_bytes(contender: Contender, url: str) -> float:
    """Growth of all tables, with their indexes and TOAST, over one run of 2,000 steps."""
    import psycopg

    query = "SELECT sum(pg_total_relation_size(relid))::float FROM pg_stat_user_tables"
    with psycopg.connect(url, autocommit=True) as database:
        # Or the run would fill space that earlier workloads left free.
        database.execute("VACUUM FULL")
        (before,) = database.execute(query).fetchall()[0]
        long_run(contender, 2)
        (after,) = database.execute(query).fetchall()[0]
    return (after - before) / 2000


def main(contender: Contender, url: str, repeats: str, *wanted: str) -> None:
    """Prints each wanted workload's samples as JSON, after an untimed tenth of it."""
    samples = {}

    def measure(workloads: dict[str, Callable[[Contender, float], float]]) -> None:
        for name in filter(workloads.__contains__, wanted):
            workloads[name](contender, 0.1)
            samples[name] = [workloads[name](contender, 1) for _ in range(int(repeats))]

    measure(IN_PROCESS)
    if "stored_bytes" in wanted:
        samples["stored_bytes"] = [stored_bytes(contender, url)]
    if ON_WORKER.keys() & wanted:
        with contender.worker():
            measure(ON_WORKER)
    print(json.dumps(samples), flush=True)
