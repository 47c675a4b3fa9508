"""Running started workflows in a test, without a worker process."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from orchestration import registry, statuses
from orchestration.config import engine_config
from orchestration.effects import calls
from orchestration.errors import Stranded
from orchestration.replay.outcomes import Outcome
from orchestration.storage.database import DatabaseCheckpointStorage
from orchestration.workers import presence
from orchestration.workers.claims import Claimer
from orchestration.workers.passes import make_pass

_idle_claimers: list[Claimer] = []
_lock = threading.Lock()


def drain(*, check: bool = True) -> int:
    """Execute due runs with the worker's own code until none is due, and count the passes.

    With `check`, raises the error of the first run that failed or was held.
    """
    with ThreadPoolExecutor(1, "orchestration-drain") as thread:
        return thread.submit(asyncio.run, _drain(check)).result()


async def adrain(*, check: bool = True) -> int:
    return await asyncio.to_thread(drain, check=check)


async def _drain(check: bool) -> int:
    config, storage = engine_config(), DatabaseCheckpointStorage()
    with _lock:
        claimer = _idle_claimers.pop() if _idle_claimers else Claimer("drain", 0)
    # Nothing renews these leases.
    claimer.lease_seconds = 3600
    everything = {"workflows": list(registry.servable()), "grace": 0}
    outcomes: list[Outcome | None] = []
    running: set[asyncio.Task[Outcome | None]] = set()
    try:
        stranded = claimer.line(presence.SORT_STRANDED, everything)
        while True:
            claims = claimer.claim(config.max_runs - len(running))
            for claim in claims or claimer.claim(1, suspects=True):
                running.add(asyncio.create_task(make_pass(claim, storage, config.max_crashes)))
            if not running:
                break
            ended, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            outcomes += [task.result() for task in ended]
        await calls.finish(config.shutdown_seconds)
    finally:
        _idle_claimers.append(claimer)
    for outcome in filter(None, outcomes) if check else ():
        if outcome.error and outcome.move.status in (statuses.FAILED, statuses.HELD):
            raise outcome.error
    if check and stranded:
        raise Stranded(stranded[0])
    return len(outcomes)
