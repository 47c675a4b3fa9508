"""Every GET through HTTP, and the memory that the exports take."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from benchmarks.desk.client import WARM_UP, stopwatch, summary
from benchmarks.desk.rig import Desk


def reads(desk: Desk) -> dict[str, Any]:
    """Each pass visits every address once, so that none is timed with only itself in the caches."""
    found, client = desk.tool("addresses"), desk.client()
    pages = [read for read in found if not read["is_export"]]
    times: dict[str, list[float]] = defaultdict(list)
    for _ in range(WARM_UP + desk.samples):
        for read in pages:
            with stopwatch(times[read["name"]]):
                status, _body = client.send("GET", read["path"], read["headers"])
            assert status in (200, 204, 302), (read["path"], status)
    return {
        "calls": {
            read["name"]: summary(times[read["name"]][WARM_UP:]) | {"queries": read["queries"]}
            for read in pages
        },
        "exports": {r["name"]: _export(desk, r) for r in found if r["is_export"]},
        "sent": [f"GET {read['path']}" for read in found],
    }


def _export(desk: Desk, read: dict[str, Any]) -> dict[str, float]:
    server, elapsed = desk.roles()["web"][-1], []
    before = peak = server.memory_info().rss
    with ThreadPoolExecutor(1) as thread, stopwatch(elapsed):
        download = thread.submit(desk.client().send, "GET", read["path"], read["headers"])
        while not download.done():
            peak = max(peak, server.memory_info().rss)
            time.sleep(0.005)
    status, body = download.result()
    assert status == 200 and body.endswith(b"\n"), read["path"]
    return {
        "ms": elapsed[0],
        "rows": body.count(b"\n") - 1,
        "megabytes": len(body) / 1e6,
        "memory_added": (peak - before) / 1e6,
    }
