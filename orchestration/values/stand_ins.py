"""What a recorded exception holds in place of a value that cannot be stored: how it reads."""

from dataclasses import dataclass
from typing import Any, Self

import orjson

from orchestration.values import tagged

LONGEST = 100_000


def fits(value: Any, room: int = LONGEST) -> bool:
    try:
        return len(orjson.dumps(tagged.pack(value))) <= room
    except (TypeError, ValueError, RecursionError):
        return False


@dataclass(frozen=True, repr=False)
class StandIn:
    """Its texts are escaped, since they may hold halves of surrogate pairs."""

    type_name: str
    as_repr: str
    as_str: str

    @classmethod
    def of(cls, value: Any, room: int = LONGEST) -> Self:
        try:
            whole = repr(value), str(value)
        except Exception:  # Such as a Django model's, which would query from the event loop.
            whole = (object.__repr__(value),) * 2
        # Both ends are kept, which is what pydantic shows of a long input.
        end = max(30, room // 50)
        texts = (t if len(t) <= 2 * end else t[:end] + t[-end:] for t in whole)
        return cls(type(value).__qualname__, *(t.encode("unicode_escape").decode() for t in texts))

    def __repr__(self) -> str:
        return self.as_repr.encode().decode("unicode_escape")

    def __str__(self) -> str:
        return self.as_str.encode().decode("unicode_escape")


def revived(value: Any) -> Any:
    """Text becomes text again, and any other stand-in takes the name of the type it stands for."""
    if not isinstance(value, StandIn):
        return value
    if value.type_name == "str":
        return str(value)
    return type(value.type_name, (StandIn,), {})(value.type_name, value.as_repr, value.as_str)
