"""What a drill can be asked to do, and the short times that its desk runs on."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# Seconds. A late reply misses the timeout; a late request lands well within the settling time.
LEASE = 2
TIMEOUT = 1.5
LATE = 2
SETTLES_WITHIN = 4

_LOOKUP = {"lookup": True}
_SETTLES = {"settles_within": SETTLES_WITHIN}
_DEDUPLICATES = {"deduplicates_for": 3600}
PROMISES: dict[str, dict[str, Any]] = {
    "none": {},
    "settles": _SETTLES,
    "dedup": _DEDUPLICATES,
    "settles+dedup": _SETTLES | _DEDUPLICATES,
    "lookup": _LOOKUP,
    "lookup+dedup": _LOOKUP | _DEDUPLICATES,
    "lookup+settles": _LOOKUP | _SETTLES,
    "all": _LOOKUP | _SETTLES | _DEDUPLICATES,
}


@dataclass(frozen=True)
class Options:
    loans: int
    faults: int
    seed: int
    promises: list[str]
    workers: int
    beats: int
    redis: bool
    blind_retry: bool
    keep: bool


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--loans", type=_between(1, 100_000), default=160, help="loans in all (160)")
    add("--faults", type=_between(0, 100_000), default=100, help="faults in all (100)")
    add("--seed", type=int, default=1, help="chooses the loans and the faults (1)")
    add(
        "--promises",
        nargs="+",
        choices=PROMISES,
        default=list(PROMISES),
        help="what the destination promises, one round for each (every combination)",
    )
    add("--workers", type=_between(1, 8), default=2, help="worker processes (2)")
    add("--beats", type=_between(1, 4), default=1, help="beat processes (1)")
    add("--redis", action="store_true", help="use a scratch Redis as the broker, and restart it")
    add(
        "--blind-retry",
        action="store_true",
        help="the control: resend whatever is unknown, which must make the drill fail",
    )
    add("--keep", action="store_true", help="keep the scratch folder, with its logs and data")


def _between(least: int, most: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not least <= int(text) <= most:
            raise ArgumentTypeError(f"give a number from {least} to {most}")
        return int(text)

    return whole_number
