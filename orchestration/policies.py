"""What a developer chooses per step or per workflow: retries, budgets and save points."""

import random
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, get_args

from orchestration.failures import Denied, Invalid, Stale, Unavailable, Unknown

Durability = Literal["sync", "async", "exit"]
Duration = float | timedelta

_FOR_EVER_SECONDS = timedelta(days=365_000).total_seconds()
_NEVER_BY_ACCIDENT = (Invalid, Denied, Stale, Unknown)


def seconds(duration: Duration) -> float:
    """`timedelta.max` and infinity are cut to a time that a date can still hold."""
    length = duration.total_seconds() if isinstance(duration, timedelta) else float(duration)
    return min(length, _FOR_EVER_SECONDS)


def limit(duration: Duration | None) -> float | None:
    return None if duration is None else seconds(duration)


def check_durability(durability: str | None) -> None:
    if durability is not None and durability not in get_args(Durability):
        raise ValueError(f"durability must be 'sync', 'async' or 'exit', not {durability!r}.")


@dataclass(frozen=True)
class Retry:
    """Try a step up to `attempts` times in all while it raises one of `on`.

    Invalid, Denied, Stale and Unknown are retried only if named: `on=Exception` leaves them out.
    """

    attempts: int = 3
    on: type[Exception] | tuple[type[Exception], ...] = Unavailable
    backoff: Duration = 0.5
    factor: float = 2
    # Where the wait stops growing. It never shortens the first.
    max_backoff: Duration = 300
    jitter: bool = True

    def __post_init__(self) -> None:
        if self.attempts < 1 or seconds(self.backoff) < 0 or self.factor < 1:
            raise ValueError("Retry needs attempts >= 1, backoff >= 0 and factor >= 1.")
        if not all(isinstance(kind, type) for kind in self._named()):
            raise TypeError(f"Retry's on= takes an exception class or a tuple, not {self.on!r}.")

    def _named(self) -> tuple[type[Exception], ...]:
        return self.on if isinstance(self.on, tuple) else (self.on,)

    def covers(self, error: Exception) -> bool:
        named = self._named()
        if isinstance(error, _NEVER_BY_ACCIDENT):
            named = tuple(kind for kind in named if issubclass(kind, _NEVER_BY_ACCIDENT))
        return isinstance(error, named)

    def delay(self, failures: int, error: Exception) -> float:
        growth = self.factor ** min(failures - 1, 64)
        first = seconds(self.backoff)
        delay = min(first * growth, max(first, seconds(self.max_backoff)))
        if self.jitter:
            delay *= random.uniform(1, 1.25)
        asked = error.retry_after if isinstance(error, Unavailable) else None
        return max(delay, seconds(asked or 0))


@dataclass(frozen=True)
class Budget:
    """Limits for one run. On reaching one it is held, and a retry grants the same again.

    `seconds` counts time spent executing, not parked. `calls` counts step executions, retries
    included. `attempts` counts those that failed.
    """

    seconds: Duration | None = None
    calls: int | None = None
    attempts: int | None = None

    @property
    def time(self) -> float | None:
        """`seconds` as a number."""
        return limit(self.seconds)
