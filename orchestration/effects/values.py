"""What senders, look-ups and workflows hand to each other. Importable without Django."""

from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True)
class Destination:
    """An outside system, what it promises, and how hard it may be pressed. Times are seconds."""

    name: str
    # It can say whether a key has been acted on.
    lookup: bool = False
    # A request takes effect within this time of its sender giving up, or never.
    settles_within: float | None = None
    # A repeated key has no second effect for this long.
    deduplicates_for: float | None = None
    timeout: float = 10
    # Calls in progress, and calls a second, across all workers.
    concurrency: int = 8
    rate: float | None = None
    # Fruitless attempts after which an operation is shown as stalled.
    attempts: int = 5

    def __post_init__(self) -> None:
        for name in ("deduplicates_for", "timeout", "concurrency", "rate", "attempts"):
            value = getattr(self, name)
            if value is not None and not value > 0:
                raise ValueError(f"Destination {self.name!r}: {name} must be more than zero.")
        if self.settles_within is not None and not self.settles_within >= 0:
            raise ValueError(f"Destination {self.name!r}: settles_within cannot be negative.")

    @property
    def proves_absence(self) -> bool:
        return self.lookup and self.settles_within is not None

    @property
    def resend_window(self) -> float:
        """How long after the first attempt a repeat may leave and still be recognised.

        The repeat must arrive before the key is forgotten, on a clock that is not ours.
        """
        if self.deduplicates_for is None:
            return 0
        return max(0, self.deduplicates_for * 0.9 - self.timeout - (self.settles_within or 0))


@dataclass(frozen=True)
class Receipt:
    """The destination's word that it acted: its own id, and whatever else it said."""

    id: str
    data: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Done:
    """An operation that took effect, as its compensation receives it. Values are JSON."""

    key: str
    intent: Any
    payload: Any
    receipt: Receipt


class Approval(Protocol):
    """Authority for one exact intent, such as the outcome of `approvals.review`."""

    @property
    def id(self) -> Any: ...

    @property
    def content(self) -> Any: ...

    def require_in_force(self) -> Any: ...


class Mismatch(Exception):
    """A look-up found something other than what was sent, or found it twice."""

    def __init__(self, evidence: Any = "") -> None:
        super().__init__(evidence)
        self.evidence = evidence


class Withdrawn(Exception):
    """The operation was closed before it took effect, or has been undone."""


class EffectMisused(Exception):
    """The calling code breaks a rule that keeps an action from happening twice."""
