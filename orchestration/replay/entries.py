"""The rows of a journal."""

from dataclasses import dataclass, field
from time import time
from typing import Any, Final

import orjson

from orchestration.values.codec import Stored

INPUT: Final = "input"  # the message; its key seeds the run's ids
BEGAN: Final = "began"  # a step that is taking a while
STEP: Final = "step"  # a step's result
FAILURE: Final = "failure"  # a step's exception
RETRY: Final = "retry"  # a failed attempt, and when the next one is due
CANCELLED: Final = "cancelled"  # a call's caller was cancelled; with no key, that is taken back
VALUE: Final = "value"  # a reading of the clock, or a timer's deadline
STATE: Final = "state"
EVENT: Final = "event"
VERSIONS: Final = "versions"
QUESTION: Final = "question"
ANSWER: Final = "answer"
REJECTED: Final = "rejected"  # the answer had the wrong type, so the question is open again
EXPIRED: Final = "expired"
MARK: Final = "mark"  # a manual checkpoint
PAUSE: Final = "pause"
MIGRATED: Final = "migrated"
ERROR: Final = "error"  # what stopped the run
OUTPUT: Final = "output"


def cancelled_key(call: str) -> str:
    return f"{call}/cancelled"


@dataclass(slots=True)
class Entry:
    """`meta["forget"]`, on any kind, lists keys whose earlier entries no longer count."""

    kind: str
    key: str = ""
    value: Stored | None = None
    meta: dict[str, Any] | None = None
    # Whether the run can be restored from just after this entry.
    checkpoint: bool = False
    at: float = field(default_factory=time)
    order: int = 0

    def get(self, name: str, default: Any = None) -> Any:
        return self.meta.get(name, default) if self.meta else default

    @property
    def step(self) -> str:
        """A step's key is its name, its arguments' digest and its occurrence."""
        return self.key.rsplit(":", 2)[0]

    @property
    def error(self) -> tuple[str, str]:
        """The class name and message of the exception that this entry records."""
        error = self.get("error", {"class": "", "message": ""})
        return error["class"].rpartition(":")[2].rpartition(".")[2], error["message"]

    def to_row(self) -> list[Any]:
        meta = self.meta and orjson.dumps(self.meta).decode()
        return [self.kind, self.key, self.value, meta or None, self.checkpoint, self.at]

    @classmethod
    def from_row(cls, row: list[Any]) -> "Entry":
        kind, key, value, meta, checkpoint, at = row
        return cls(kind, key, value, meta and orjson.loads(meta), checkpoint, at)
