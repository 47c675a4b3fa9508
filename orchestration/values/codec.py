"""How values enter and leave the journal.

A stored value is a JSON object with one key, which says how to read it back:

- `j`: plain JSON that fitted the annotation
- `t`: JSON that only the annotation can turn back into the value
- `v`: JSON that describes itself (see `tagged`)

If it holds pydantic models with fields that were not set, an `unset` key comes first.
"""

import json
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import orjson
from pydantic import TypeAdapter

from orchestration.errors import NotJson, PayloadTooLarge, Undecodable
from orchestration.values import tagged, unset

Adapter = TypeAdapter[Any] | None

_UNSET = '{"unset":'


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
        if (form == "t" or (form == "v" and b'"$"' in text)) and (fields := unset.find(value)):
            unset.restore(copy, fields)
            return f'{_UNSET}{orjson.dumps(fields).decode()},"{form}":{text.decode()}}}', copy
        return f'{{"{form}":{text.decode()}}}', copy


def _by_annotation(value: Any, adapter: TypeAdapter[Any]) -> tuple[str, bytes, Any] | None:
    """None if the annotation would change the value, as a loose or wrong one does."""
    try:
        plain = tagged.is_plain(value)
        text = orjson.dumps(value) if plain else adapter.dump_json(value, warnings="error")
        copy = adapter.validator.validate_json(text, strict=True)
        unchanged = type(copy) is type(value) and copy == value
    except (ValueError, TypeError):
        return None
    if unchanged and not plain and _has_a_zone(value):
        # pydantic keeps only the offset, which is wrong across a change of the clocks.
        with suppress(TypeError, ValueError, LookupError):
            return _by_tags(value)
    return ("j" if plain else "t", text, copy) if unchanged else None


def _has_a_zone(value: Any) -> bool:
    if isinstance(value, datetime):
        return isinstance(value.tzinfo, ZoneInfo)
    return any(type(part) not in (str, int) and _has_a_zone(part) for _, part in unset.parts(value))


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


def _split(stored: str) -> tuple[str, bytes, unset.Unset | None]:
    fields, start = None, 0
    if stored.startswith(_UNSET):
        fields, start = json.JSONDecoder().raw_decode(stored, len(_UNSET))
    return stored[start + 2 : start + 3], stored[start + 5 : -1].encode(), fields


def decode(stored: Stored | None, what: str, adapter: Adapter = None) -> Any:
    if not isinstance(stored, str):
        return stored and _snapshot(stored.value)
    form, text, fields = _split(stored)
    try:
        if form == "v":
            value = _read_tags(text)
        elif adapter is not None:
            value = adapter.validator.validate_json(text, strict=True)
        elif form == "t":
            raise LookupError("the annotation that gave its type is gone")
        else:
            value = orjson.loads(text)
        if fields:
            unset.restore(value, fields)
        return value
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
        form, text, _ = _split(stored)
        return _read_tags(text, classes=False) if form == "v" else orjson.loads(text)


def _snapshot(value: Any) -> Any:
    """A copy, so that later changes do not leak into replay. What resists copying is shared."""
    if type(value) is object:
        return value
    try:
        return deepcopy(value)
    except Exception:
        return value
