"""JSON for values that no annotation describes: what JSON lacks carries a `$` tag."""

import dataclasses
import math
from base64 import b64decode
from collections import Counter, OrderedDict, defaultdict
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from types import CoroutineType
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import orjson
from pydantic import BaseModel

from orchestration.values.types import adapter_for, class_name, find_class

_FROM_TEXT: dict[str, Any] = {
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "datetime": datetime.fromisoformat,
    "UUID": UUID,
    "Decimal": Decimal,
    "int": int,
    # Written only for what an exception carries.
    "bytes": b64decode,
}
_AS_TEXT = (date, time, datetime, UUID, Decimal, int)
_MAPPINGS: dict[str, Any] = {"Counter": Counter, "OrderedDict": OrderedDict}
_FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, dict, set, Decimal, Counter)}
_BASES: dict[type, Any] = {dict: dict, list: list, str: str.__str__, int: int, float: float}


def is_plain(value: Any) -> bool:
    """Whether JSON gives this very value back."""
    kind = type(value)
    if kind is str or kind is bool or value is None:
        return True
    if kind is dict:
        for key, item in value.items():
            if type(key) is not str or not (type(item) is str or is_plain(item)):
                return False
        return True
    if kind is list:
        return all(map(is_plain, value))
    return (kind is int and -(2**63) <= value < 2**63) or (kind is float and math.isfinite(value))


def pack(value: Any) -> Any:
    """Raises TypeError for a value with no JSON form."""
    kind = type(value)
    if kind is list:
        return [pack(item) for item in value]
    if kind is dict:
        if "$" not in value and all(type(key) is str for key in value):
            return {key: pack(item) for key, item in value.items()}
        return {"$": "dict", "v": [[pack(key), pack(item)] for key, item in value.items()]}
    if is_plain(value):
        return value
    if kind is tuple:
        return {"$": "tuple", "v": pack(list(value))}
    if kind is datetime and isinstance(value.tzinfo, ZoneInfo):
        return {"$": "zoned", "v": [value.isoformat(), value.tzinfo.key]}
    if kind in _AS_TEXT:
        return {"$": kind.__name__, "v": str(value)}
    if kind is timedelta:
        return {"$": "timedelta", "v": [value.days, value.seconds, value.microseconds]}
    if kind in _MAPPINGS.values():
        return {"$": kind.__name__, "v": pack(dict(value))}
    if kind is defaultdict and value.default_factory in _FACTORIES.values():
        return {"$": "defaultdict", "v": [value.default_factory.__name__, pack(dict(value))]}
    if not isinstance(value, Enum):
        # Other subclasses of JSON's own types come back as those types, as from `json.loads`.
        for base, plain in _BASES.items():
            if kind is not base and isinstance(value, base):
                return pack(plain(value))
    try:
        return {"$": class_name(kind), "v": pack(_contents(value))}
    except TypeError:
        if (text := _by_its_own_schema(value)) is None:
            raise
        return {"$": "typed", "v": [class_name(kind), text]}


def _by_its_own_schema(value: Any) -> str | None:
    """A data class can say how to read fields, such as sets and bytes, that have no tag."""
    if _is_data_class(type(value)) and (adapter := adapter_for(type(value))):
        with suppress(ValueError):
            text = adapter.dump_json(value, warnings="error")
            if adapter.validate_json(text) == value:
                return text.decode()
    return None


def _is_data_class(cls: type) -> bool:
    return issubclass(cls, BaseModel) or dataclasses.is_dataclass(cls)


def _contents(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()
    if isinstance(value, CoroutineType):
        raise TypeError(f"the call of {value.__qualname__} was not awaited")
    shown = repr(value) if isinstance(value, float) else f"a {type(value).__qualname__}"
    raise TypeError(f"{shown} is not JSON-serialisable")


def unpack(data: Any, *, classes: bool = True) -> Any:
    """With `classes=False`, instances come back as their fields, for display."""
    if type(data) is list:
        return [unpack(item, classes=classes) for item in data]
    if type(data) is not dict:
        return data
    if "$" not in data:
        return {key: unpack(item, classes=classes) for key, item in data.items()}
    tag, inner = data["$"], unpack(data["v"], classes=classes)
    match tag:
        case "dict":
            return dict(inner)
        case "tuple":
            return tuple(inner)
        case "defaultdict":
            return defaultdict(_FACTORIES[inner[0]], inner[1])
        case "timedelta":
            return timedelta(*inner)
        case "zoned":
            return datetime.fromisoformat(inner[0]).astimezone(ZoneInfo(inner[1]))
        case "typed":
            return _validated(find_class(inner[0]), inner[1]) if classes else orjson.loads(inner[1])
        case _ if tag in _MAPPINGS:
            return _MAPPINGS[tag](inner)
        case _ if tag in _FROM_TEXT:
            return _FROM_TEXT[tag](inner)
    return _instance(find_class(tag), inner) if classes else inner


def _validated(cls: type, text: str) -> Any:
    if not _is_data_class(cls) or (adapter := adapter_for(cls)) is None:
        raise TypeError(f"{cls.__qualname__} is no longer a data class")
    return adapter.validate_json(text)


def _instance(cls: Any, contents: Any) -> Any:
    """Builds data classes only, so that a stored name cannot call arbitrary code."""
    if issubclass(cls, Enum):
        return cls(contents)
    if issubclass(cls, BaseModel):
        if cls.__pydantic_root_model__:
            return cls(contents["root"])
        return cls.model_validate(contents, by_name=True, by_alias=False)
    if issubclass(cls, tuple) and hasattr(cls, "_asdict"):
        return cls(**contents)
    if not _is_data_class(cls):
        raise TypeError(f"{cls.__qualname__} is no longer a data class")
    later = {field.name for field in dataclasses.fields(cls) if not field.init}
    made = cls(**{name: item for name, item in contents.items() if name not in later})
    for name in later & contents.keys():
        object.__setattr__(made, name, contents[name])
    return made
