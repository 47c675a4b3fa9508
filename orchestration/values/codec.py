"""How values enter and leave the journal.

A stored value is a JSON object with one key, which says how to read it back:

- `j`: plain JSON that fitted the annotation
- `t`: JSON that only the annotation can turn back into the value
- `v`: JSON that describes itself (see `tagged`)
"""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import orjson
from pydantic import TypeAdapter

from orchestration.errors import NotJson, PayloadTooLarge, Undecodable
from orchestration.values import tagged

Adapter = TypeAdapter[Any] | None


@dataclass(frozen=True, slots=True, eq=False)
class Kept:
    """A value of a run that has no store, and so need not be JSON."""

    value: Any


Stored = str | Kept


@dataclass(frozen=True)
class Codec:
    """`limit` is the largest value in bytes; None keeps values as they are, without JSON."""

    limit: int | None

    def encode(self, value: Any, what: str, adapter: Adapter = None) -> tuple[Stored, Any]:
        """The stored form, and the value that a replay will read from it."""
        if self.limit is None:
            return Kept(_snapshot(value)), value
        try:
            form, text, copy = (adapter and _by_annotation(value, adapter)) or _by_tags(value)
        except (TypeError, ValueError, LookupError, RecursionError) as error:
            raise NotJson(
                f"{what} cannot be stored as JSON: {error}. Use JSON values, dataclasses or "
                "pydantic models, or annotate the type; keep anything else outside the run."
            ) from error
        if len(text) > self.limit:
            raise PayloadTooLarge(
                f"{what} is too large: {len(text):,} bytes, over the limit of {self.limit:,}. "
                "Store it elsewhere and pass a reference, or raise max_payload_bytes."
            )
        return f'{{"{form}":{text.decode()}}}', copy


def _by_annotation(value: Any, adapter: TypeAdapter[Any]) -> tuple[str, bytes, Any] | None:
    """None if the annotation would change the value, as a loose or wrong one does."""
    with suppress(ValueError, TypeError):
        plain = tagged.is_plain(value)
        text = orjson.dumps(value) if plain else adapter.dump_json(value, warnings="error")
        copy = adapter.validator.validate_json(text, strict=True)
        if type(copy) is type(value) and copy == value:
            return "j" if plain else "t", text, copy
    return None


def _by_tags(value: Any) -> tuple[str, bytes, Any]:
    packed = tagged.pack(value)
    text = orjson.dumps(packed)
    copy = _read_tags(text)
    if b'"$"' in text and tagged.pack(copy) != packed and copy != value:
        raise ValueError("it changes when it is read back")
    return "v", text, copy


def _read_tags(text: bytes, *, classes: bool = True) -> Any:
    data = orjson.loads(text)
    return tagged.unpack(data, classes=classes) if b'"$"' in text else data


def decode(stored: Stored | None, what: str, adapter: Adapter = None) -> Any:
    if not isinstance(stored, str):
        return stored and _snapshot(stored.value)
    form, text = stored[2:3], stored[5:-1].encode()
    try:
        if form == "v":
            return _read_tags(text)
        if adapter is not None:
            return adapter.validator.validate_json(text, strict=True)
        if form == "t":
            raise LookupError("the annotation that gave its type is gone")
        return orjson.loads(text)
    except Exception as error:
        raise Undecodable(
            f"{what} can no longer be decoded: {error}. Restore its type, or declare a new "
            "version of the workflow with a migration."
        ) from error


def peek(stored: Stored | None, adapter: Adapter = None) -> Any:
    """For onlookers, who may lack the workflow's classes: the value, or else its bare JSON."""
    try:
        return decode(stored, "The value", adapter)
    except Undecodable:
        assert isinstance(stored, str)
        text = stored[5:-1].encode()
        return _read_tags(text, classes=False) if stored[2] == "v" else orjson.loads(text)


def _snapshot(value: Any) -> Any:
    """A copy, so that later changes do not leak into replay. What resists copying is shared."""
    if type(value) is object:
        return value
    try:
        return deepcopy(value)
    except Exception:
        return value
