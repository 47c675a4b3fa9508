"""A short, stable digest of a call's arguments."""

import dataclasses
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from hashlib import blake2b
from inspect import iscoroutinefunction
from pathlib import PurePath
from types import FunctionType
from typing import Any

import orjson
from pydantic import BaseModel

_OPTIONS = orjson.OPT_SORT_KEYS | orjson.OPT_PASSTHROUGH_DATACLASS
_DEEPEST = 40


def digest(value: Any, opaque: list[Any] | None = None) -> str:
    """Objects with no canonical form count by their class alone.

    Given `opaque`, as for a step's arguments, so do agents, and all of these are added to it.
    """
    try:
        text = orjson.dumps(value, option=_OPTIONS)
    except TypeError:
        text = _text(value, opaque, ())
    return blake2b(text, digest_size=10).hexdigest()


def _text(value: Any, opaque: list[Any] | None, within: tuple[int, ...]) -> bytes:
    if id(value) in within or len(within) > _DEEPEST:
        return b"..."
    within = (*within, id(value))
    name = type(value).__name__.encode()
    if isinstance(value, list | tuple):
        return b"[%b]" % b",".join(_text(item, opaque, within) for item in value)
    if isinstance(value, set | frozenset):
        return b"{%b}" % b",".join(sorted(_text(item, opaque, within) for item in value))
    if (fields := _fields(value)) is not None and (opaque is None or not _is_agent(value)):
        pairs = sorted(_text(pair, opaque, within) for pair in fields.items())
        return b"%b{%b}" % (name, b",".join(pairs))
    if isinstance(value, str | int | float | bytes | Decimal | timedelta | PurePath | range):
        return ascii(value).encode()
    if isinstance(value, BaseException):
        return name + ascii(str(value)).encode()
    if hasattr(value, "_meta") and getattr(value, "pk", None) is not None:
        return name + _text(value.pk, opaque, within)
    if isinstance(value, type) or (isinstance(value, FunctionType) and not value.__closure__):
        name = value.__qualname__.encode()
        if b"<lambda>" not in name:
            return name
    try:
        return orjson.dumps(value, option=_OPTIONS)
    except TypeError:
        if opaque is not None:
            opaque.append(value)
        return b"<%b>" % name


def _fields(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, BaseModel):
        return dict(value)
    if not dataclasses.is_dataclass(value) or isinstance(value, type):
        return None
    return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}


def _is_agent(value: Any) -> bool:
    """A mutable dataclass with an async `run`: its fields are machinery, and change with use."""
    options = getattr(type(value), "__dataclass_params__", None)
    return bool(options and not options.frozen) and iscoroutinefunction(getattr(value, "run", None))
