"""Where a read's time goes, measured in this process. It stays useful on a busy machine."""

import statistics
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from django.db import connection

from benchmarks.desk.reads import Read, discover


@dataclass
class Cost:
    python_ms: float = 0
    database_ms: float = 0
    queries: list[tuple[float, str]] = field(default_factory=list)

    @property
    def total_ms(self) -> float:
        return self.python_ms + self.database_ms


def cost_of(read: Read) -> Cost:
    """CPU time, of this thread and of its database session, which must be on this machine."""
    cost = Cost()
    connection.ensure_connection()
    session = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")

    def database_ms() -> float:
        return int(session.read_text().split()[0]) / 1e6

    def note(execute: Callable[..., Any], sql: str, parameters: Any, *rest: Any) -> Any:
        began = time.perf_counter()
        result = execute(sql, parameters, *rest)
        cost.queries.append((1000 * (time.perf_counter() - began), f"{sql} -- {parameters}"))
        return result

    before, began = database_ms(), time.thread_time()
    with connection.execute_wrapper(note):
        read.in_process()
    cost.python_ms = 1000 * (time.thread_time() - began)
    cost.database_ms = database_ms() - before
    return cost


def addresses() -> list[dict[str, Any]]:
    """What a client in another process needs, to time the reads through HTTP."""
    return [
        asdict(read)
        | {"headers": read.headers(), "is_export": read.is_export}
        | {"queries": None if read.is_export else len(cost_of(read).queries)}
        for read in discover()
    ]


def report(only: str, repeats: int, sql: bool) -> None:
    reads = discover(only)
    costs = {
        read: sorted(
            (cost_of(read) for _ in range(1 if read.is_export else repeats)),
            key=lambda cost: cost.total_ms,
        )
        for read in reads
    }
    print(" CPU ms  Python  database  queries")
    for read in sorted(costs, key=lambda read: -statistics.mean(c.total_ms for c in costs[read])):
        cost = costs[read][len(costs[read]) // 2]
        figures = f"{cost.total_ms:7.1f} {cost.python_ms:7.1f} {cost.database_ms:9.1f}"
        print(f"{figures} {len(cost.queries):8}  {read.name}  ({read.role}) {read.path[:50]}")
        for milliseconds, text in cost.queries if sql else ():
            print(f"{milliseconds:25.1f}  {text}")
