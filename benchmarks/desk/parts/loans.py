"""Whole loans: requested, approved and confirmed on the ledger, each seen through the API."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

from benchmarks.desk.rig import Desk

CLIENTS = 24
LOOK_EVERY = 0.1
ROUNDS, ROUND_SECONDS = 3, 10
SOAK_MINUTES, SOAK_CLIENTS = 10, 3


def lend(desk: Desk, seconds: float, clients: int = CLIENTS) -> tuple[int, float]:
    """How many loans the clients completed, one after another, and in how many seconds."""

    def keep_lending(number: int) -> list[str]:
        client, references = desk.client(), []
        who = borrowers[number % len(borrowers)]
        while time.monotonic() < began + seconds:
            reference = client.api(who, "POST", "loans/", next(requests))["reference"]
            client.decide(
                "supervisor", client.follow(who, reference, "ready_for_review", LOOK_EVERY)
            )
            assert client.follow(who, reference, "confirmed", LOOK_EVERY)["receipt"]
            references.append(reference)
        return references

    requests, began = desk.requests, time.monotonic()
    borrowers = [name.split()[0] for name in desk.credentials if name.startswith("person")]
    with ThreadPoolExecutor(clients) as threads:
        references = [each for some in threads.map(keep_lending, range(clients)) for each in some]
    elapsed = time.monotonic() - began
    desk.require_booked_once(references)
    return len(references), elapsed


def throughput(desk: Desk) -> dict[str, Any]:
    lend(desk, 3)
    before, own = desk.cpu_seconds(), time.process_time()
    rounds = [lend(desk, ROUND_SECONDS) for _ in range(ROUNDS)]
    spent = {role: seconds - before[role] for role, seconds in desk.cpu_seconds().items()}
    spent["clients"] = time.process_time() - own
    rates, total = [loans / seconds for loans, seconds in rounds], sum(n for n, _ in rounds)
    return {
        "per_second": median(rates),
        "least": min(rates),
        "most": max(rates),
        "cpu_ms": {role: 1000 * seconds / total for role, seconds in spent.items()},
    }


def soak(desk: Desk) -> list[dict[str, float]]:
    """A reading after each minute of steady lending."""
    readings = []
    for _ in range(SOAK_MINUTES):
        loans, _seconds = lend(desk, 60, SOAK_CLIENTS)
        [(rows, size)] = desk.sql(
            "SELECT count(*), pg_total_relation_size('pgmq.q_celery') FROM pgmq.q_celery"
        )
        memory = {role: group[-1].memory_info().rss / 1e6 for role, group in desk.roles().items()}
        readings.append(
            {"loans": loans, "queue_rows": rows, "queue_kb": size / 1e3}
            | {role: memory[role] for role in ("worker", "web")}
        )
    return readings
