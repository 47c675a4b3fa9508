"""Calling a developer's functions the way they were written, and carrying values as JSON."""

import inspect
import json
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from orchestration.effects.values import Receipt

DETAIL_LIMIT = 2000


class Function:
    """Passes only as many arguments as the function takes, so trailing ones are optional."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.is_async = inspect.iscoroutinefunction(function)
        parameters = inspect.signature(function).parameters.values()
        self._names = [
            p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
        ]
        self._takes_any = any(p.kind == p.VAR_POSITIONAL for p in parameters)
        self._keywords = {p.name for p in parameters if p.kind == p.KEYWORD_ONLY}

    def __call__(self, **arguments: Any) -> Any:
        named = {name: arguments.pop(name) for name in self._keywords & arguments.keys()}
        values = list(arguments.values())
        return self.function(*(values if self._takes_any else values[: len(self._names)]), **named)

    @cached_property
    def first_type(self) -> TypeAdapter[Any] | None:
        """Reads stored JSON as the first parameter's annotation, if it has a usable one."""
        try:
            hint = get_type_hints(self.function).get(self._names[0]) if self._names else None
        except NameError:
            return None
        # A TypedDict is its JSON already.
        if hint is None or (isinstance(hint, type) and issubclass(hint, dict)):
            return None
        return TypeAdapter(hint)

    def decode(self, stored: Any) -> Any:
        return self.first_type.validate_python(stored) if self.first_type else stored


def to_json(value: Any, like: Any = None) -> Any:
    """The same in every process: whatever is a set, in `like` if that is given, is sorted."""
    return _sets_sorted(to_jsonable_python(value), value if like is None else like)


def _sets_sorted(plain: Any, typed: Any) -> Any:
    if isinstance(plain, dict):
        if isinstance(typed, Mapping):
            parts = {str(name): part for name, part in typed.items()}
        else:
            parts = {name: getattr(typed, name, None) for name in plain}
        return {name: _sets_sorted(part, parts.get(name)) for name, part in plain.items()}
    if isinstance(plain, list) and isinstance(typed, set | frozenset):
        return sorted(plain, key=partial(json.dumps, sort_keys=True))
    if isinstance(plain, list) and isinstance(typed, list | tuple) and len(typed) == len(plain):
        return list(map(_sets_sorted, plain, typed))
    return plain


def storable(value: Any) -> Any:
    """What a destination said, as JSON that PostgreSQL takes. Odd bytes must not lose a receipt."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode().replace("\x00", "\ufffd")
    if isinstance(value, dict):
        return {storable(str(name)): storable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item) for item in value]
    if value is None or isinstance(value, int):
        return value
    plain = to_jsonable_python(value, fallback=str, bytes_mode="base64")
    if isinstance(plain, float):
        return plain if plain - plain == 0 else str(plain)
    return storable(plain)


def as_detail(said: object) -> str:
    return storable(str(said)[:DETAIL_LIMIT])


def as_receipt(answer: Any, key: str) -> Receipt:
    """A receipt, an id, an object with an `id`, or nothing: then the key stands in for the id."""
    if isinstance(answer, Receipt):
        return Receipt(storable(str(answer.id)), storable(answer.data))
    plain = storable(answer)
    if isinstance(plain, dict):
        return Receipt(str(plain.get("id", key)), plain)
    return Receipt(key if plain is None or plain is True else str(plain))
