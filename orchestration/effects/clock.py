"""One clock for every worker: the database's."""

import time
from datetime import datetime, timedelta

from orchestration.fetching import fetch


def now() -> datetime:
    return fetch("SELECT clock_timestamp()")[0][0]


def after(moment: datetime, seconds: float) -> datetime:
    return moment + timedelta(seconds=seconds)


class Stopwatch:
    """Reads both local clocks, because the monotonic one stands still while a machine sleeps."""

    def __init__(self) -> None:
        self._monotonic, self._wall = time.monotonic(), time.time()

    @property
    def seconds(self) -> float:
        return max(time.monotonic() - self._monotonic, time.time() - self._wall)
