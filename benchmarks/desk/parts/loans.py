"""Whole loans: requested, approved and confirmed on the ledger, each seen through the API."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

from benchmarks.desk.rig import Desk

CLIENTS = 50
LOOK_EVERY = 0.25
WARM_UP_SECONDS, ROUNDS, ROUND_SECONDS = 5, 3, 10
SOAK_MINUTES, SOAK_CLIENTS = 10, 8


def lend(desk: Desk, seconds: float, clients: int = CLIENTS) -> list[float]:
    """Each client takes one loan after another. Gives the second in which each was confirmed."""

    def keep_lending(number: int) -> None:
        client, who = desk.client(), borrowers[number % len(borrowers)]
        while time.monotonic() < began + seconds:
            reference = client.api(who, "POST", "loans/", next(requests))["reference"]
            loan = client.follow(who, reference, "ready_for_review", LOOK_EVERY)
            client.decide("supervisor", loan)
            assert client.follow(who, reference, "confirmed", LOOK_EVERY)["receipt"]
            confirmed[reference] = time.monotonic() - began

    borrowers = [name.split()[0] for name in desk.credentials if name.startswith("person")]
    confirmed: dict[str, float] = {}
    requests, began = desk.requests, time.monotonic()
    with ThreadPoolExecutor(clients) as threads:
        list(threads.map(keep_lending, range(clients)))
    desk.require_booked_once(list(confirmed))
    return list(confirmed.values())


def throughput(desk: Desk) -> dict[str, Any]:
    """One unbroken run, counted in rounds that follow its warm-up."""
    desk.client()
    before, own = desk.cpu_seconds(), time.process_time()
    moments = lend(desk, WARM_UP_SECONDS + ROUNDS * ROUND_SECONDS)
    spent = {role: seconds - before[role] for role, seconds in desk.cpu_seconds().items()}
    spent["clients"] = time.process_time() - own
    by_round = Counter((moment - WARM_UP_SECONDS) // ROUND_SECONDS for moment in moments)
    rates = [by_round[number] / ROUND_SECONDS for number in range(ROUNDS)]
    return {
        "per_second": median(rates),
        "least": min(rates),
        "most": max(rates),
        "cpu_ms": {role: 1000 * seconds / len(moments) for role, seconds in spent.items()},
    }


def soak(desk: Desk) -> list[dict[str, float]]:
    """A reading after each minute of steady lending."""
    readings = []
    for _ in range(SOAK_MINUTES):
        loans = len(lend(desk, 60, SOAK_CLIENTS))
        [(rows, size)] = desk.sql(
            "SELECT count(*), pg_total_relation_size('pgmq.q_celery') FROM pgmq.q_celery"
        )
        memory = {role: group[-1].memory_info().rss / 1e6 for role, group in desk.roles().items()}
        readings.append(
            {"loans": loans, "queue_rows": rows, "queue_kb": size / 1e3}
            | {role: memory[role] for role in ("worker", "web")}
        )
    return readings
