"""What the service promises, and how it is told to misbehave."""

import random
from dataclasses import asdict, dataclass, field
from typing import Any

# Each applies to one write. Those in the first group strike after the write has been accepted.
FAULTS = {
    "lose_reply": "Accepted; the reply was lost",
    "lose_reply_and_key": "Accepted; the reply was lost, and look-ups of this key will fail",
    "error_after": "Accepted; answered 500",
    "garble_reply": "Accepted; the reply was garbled",
    "wrong_reply": "Accepted; answered with someone else's booking",
    "late_reply": "Accepted; answered late",
    "hold_reply": "Accepted; the reply was held until released",
    "land_late": "The connection dropped; the request landed later",
    "hold_request": "The connection dropped; the request landed when released",
    "lose_request": "The request was lost",
    "error_before": "Answered 500 without accepting",
    "refuse": "Refused with 422",
    "deny": "Refused with 403",
    "throttle": "Answered 429",
}


@dataclass
class Switches:
    lookup: bool = True
    listing: bool = True
    deduplicates_for: float = 0
    down: bool = False
    # Faults for the coming writes, in order; "" lets one pass.
    next: list[str] = field(default_factory=list)
    # The chance of each fault for any other write.
    rates: dict[str, float] = field(default_factory=dict)
    seed: int = 0
    late_seconds: float = 2
    retry_after: int = 1
    token: str = ""

    def __post_init__(self) -> None:
        self._dice = random.Random(self.seed)

    def update(self, changes: dict[str, Any]) -> None:
        for name, value in changes.items():
            if name not in self.__dataclass_fields__:
                raise ValueError(f"There is no switch called {name}.")
            kind = type(getattr(self, name))
            if not isinstance(value, (int, float) if kind in (int, float) else kind):
                raise ValueError(f"{name} takes a {kind.__name__}.")
        rates = changes.get("rates", {})
        if unknown := {*map(str, changes.get("next", [])), *rates} - {"", *FAULTS}:
            raise ValueError(f"There is no fault called {min(unknown)}.")
        if not all(isinstance(rate, int | float) and 0 <= rate <= 1 for rate in rates.values()):
            raise ValueError("A rate is a number from 0 to 1.")
        vars(self).update(changes)
        if "seed" in changes:
            self._dice.seed(self.seed)

    def draw(self) -> str:
        if self.next:
            return self.next.pop(0)
        roll = self._dice.random()
        for fault, rate in sorted(self.rates.items()):
            roll -= rate
            if roll < 0:
                return fault
        return ""

    def as_json(self) -> dict[str, Any]:
        return asdict(self)
