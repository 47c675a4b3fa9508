"""Recording an exception, so that a replay can raise it again without running the step."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pydantic
from django.core.exceptions import ValidationError

from orchestration.errors import Undecodable
from orchestration.values import problems, tagged
from orchestration.values.types import class_name, find_class

_LONGEST_TEXT = 20_000
_LONGEST_ATTRIBUTE = 100_000
_MOST_CAUSES = 3


def clean(text: object, limit: int = _LONGEST_TEXT) -> str:
    """Text that PostgreSQL and JSON both accept."""
    return str(text)[:limit].replace("\0", "\\0").encode(errors="backslashreplace").decode()


def summary(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return clean("; ".join(map(summary, error.exceptions)), 2000)
    return clean(f"{type(error).__name__}: {error}", 2000)


def record(error: BaseException, depth: int = 0) -> dict[str, Any]:
    """Attributes with no JSON form, such as an HTTP response, are left out."""
    attributes = {}
    for name, value in vars(error).items():
        with suppress(TypeError, ValueError, RecursionError):
            attributes[name] = _packed(value)
    data = {"class": class_name(type(error)), "message": clean(error), "attributes": attributes}
    if lost := vars(error).keys() - attributes.keys():
        data["lost"] = sorted(lost)
    if isinstance(error.__cause__, Exception) and depth < _MOST_CAUSES:
        data["cause"] = record(error.__cause__, depth + 1)
    if isinstance(error, BaseExceptionGroup):
        members = [record(inner, depth) for inner in error.exceptions]
        return {**data, "args": [clean(error.message)], "members": members}
    try:
        return {**data, "args": [_packed(argument) for argument in _arguments(error)]}
    except (TypeError, ValueError, RecursionError):
        return {**data, "args": [data["message"]]}


def _packed(value: Any) -> Any:
    is_bytes = type(value) is bytes
    packed = {"$": "bytes", "v": b64encode(value).decode()} if is_bytes else tagged.pack(value)
    if len(ascii(packed)) > _LONGEST_ATTRIBUTE:
        raise ValueError("too long to keep")
    str(value).encode()
    return packed


def _fits(value: Any) -> bool:
    try:
        _packed(value)
    except (TypeError, ValueError, RecursionError):
        return False
    return True


def _arguments(error: BaseException) -> list[Any]:
    if isinstance(error, pydantic.ValidationError):
        return problems.arguments(error, _fits)
    if isinstance(error, ValidationError):
        return [error.message_dict if hasattr(error, "error_dict") else error.messages]
    if isinstance(error, OSError) and error.filename:
        return [*error.args, str(error.filename)]
    return list(error.args)


def restore(data: dict[str, Any], what: str) -> Exception:
    try:
        cls = find_class(data["class"])
        if not issubclass(cls, Exception):
            raise TypeError(f"{cls.__qualname__} is no longer an exception")
        arguments = tagged.unpack(data["args"])
        if "members" in data:
            error = cls(*arguments, [restore(member, what) for member in data["members"]])
        else:
            error = _construct(cls, arguments)
        vars(error).update(tagged.unpack(data["attributes"]))
    except (LookupError, TypeError, ValueError) as cause:
        raise Undecodable(
            f"{what} can no longer be raised: {cause}. Restore its class, or declare a new "
            "version of the workflow with a migration."
        ) from cause
    if "cause" in data:
        # A library's inner exception may belong to a module that only the step imports.
        with suppress(Undecodable):
            error.__cause__ = restore(data["cause"], what)
    return error


def _construct(cls: Any, arguments: list[Any]) -> Exception:
    if cls is pydantic.ValidationError:
        return problems.rebuild(*arguments)
    if cls.__module__ == "builtins" or cls is ValidationError:
        with suppress(TypeError):
            return cls(*arguments)
    # A class's own __init__ may take other arguments than those it passes on as `args`.
    error = cls.__new__(cls, *arguments)
    error.args = tuple(arguments)
    return error


def causes(error: BaseException | None, known: Any) -> Iterator[BaseException]:
    """The error and what led to it, going no further back than an error whose id is `known`."""
    seen: set[int] = set()
    stack = [error]
    while stack:
        if (error := stack.pop()) is None or id(error) in seen:
            continue
        seen.add(id(error))
        yield error
        if isinstance(error, BaseExceptionGroup):
            stack.extend(error.exceptions)
        stack.append(error.__cause__ or (None if id(error) in known else error.__context__))
