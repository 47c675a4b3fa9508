"""The seeded list of faults."""

import math
import random
from itertools import cycle, islice
from typing import NamedTuple

from lendwright.drill.options import Options

ENGINE_POINTS = (
    "run.claimed",
    "journal.before_commit",
    "journal.after_commit",
    "transact.before_commit",
    "transact.after_commit",
    "run.before_park",
    "run.before_finish",
)
EFFECT_POINTS = (
    "effect.after_send",
    "effect.attempt_stored",
    "effect.before_send",
    "effect.reply_before_commit",
    "effect.reply_stored",
    "effect.state_before_commit",
    "effect.state_stored",
    "effect.looked_up",
    "effect.lookup_before_commit",
)
POINTS = EFFECT_POINTS + ENGINE_POINTS
FREEZE_POINTS = (
    "effect.before_send",
    "effect.after_send",
    "effect.attempt_stored",
    "transact.before_commit",
    "run.claimed",
)
# The sample service's names for them.
REPLY_FAULTS = (
    "lose_reply",
    "land_late",
    "error_after",
    "late_reply",
    "garble_reply",
    "lose_request",
    "error_before",
    "wrong_reply",
    "throttle",
)
RESTARTS = ("database", "broker")
KINDS = {
    "kill": "workers killed",
    "freeze": "workers frozen past their lease",
    "database": "PostgreSQL restarts",
    "broker": "Redis restarts",
    "message": "messages lost or repeated",
    "destination": "requests and replies spoiled",
}


class Fault(NamedTuple):
    kind: str
    # A fault point, or the way in which it strikes.
    how: str = ""


class Schedule:
    """Spreads faults evenly over a round, short of its end, so that the last still find work."""

    def __init__(self, faults: list[Fault]) -> None:
        self._faults, self._given = faults, 0

    def due_at(self, progress: float) -> list[Fault]:
        due = self._faults[self._given : math.ceil(len(self._faults) * progress / 0.9)]
        self._given += len(due)
        return due


def faults_for(options: Options) -> list[Fault]:
    """A tenth more than was asked for, since some never meet the moment that they wait for."""
    total = round(options.faults * 1.1)
    shares = [
        ("kill", POINTS, 0.15),
        ("freeze", FREEZE_POINTS, 0.03),
        ("database", ("immediate", "fast"), 0.015),
        ("message", ("lost", "repeated"), 0.1),
        *([("broker", ("",), 0.02)] if options.redis else []),
    ]
    faults = [
        Fault(kind, how)
        for kind, ways, share in shares
        for how in islice(cycle(ways), max(round(total * share), 1))
    ][:total]
    faults += [
        Fault("destination", how) for how in islice(cycle(REPLY_FAULTS), total - len(faults))
    ]
    random.Random(options.seed).shuffle(faults)
    return faults
