"""Recording an exception, so that a replay can raise it again without running the step."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pydantic
from django.core.exceptions import ValidationError

from orchestration.errors import Undecodable
from orchestration.values import problems, tagged
from orchestration.values.stand_ins import StandIn, fits, revived
from orchestration.values.types import class_name, find_class

_LONGEST_TEXT = 20_000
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
        with suppress(ValueError):
            attributes[name] = _packed(value)
    data = {"class": class_name(type(error)), "message": clean(error), "attributes": attributes}
    if lost := vars(error).keys() - attributes.keys():
        data["lost"] = sorted(lost)
    if isinstance(error.__cause__, Exception) and depth < _MOST_CAUSES:
        data["cause"] = record(error.__cause__, depth + 1)
    if isinstance(error, BaseExceptionGroup):
        members = [record(inner, depth) for inner in error.exceptions]
        return {**data, "args": [clean(error.message)], "members": members}
    return {**data, "args": [_packed_or_shown(argument) for argument in _arguments(error)]}


def _packed(value: Any) -> Any:
    if type(value) is bytes and fits(text := b64encode(value).decode()):
        return {"$": "bytes", "v": text}
    if not fits(value):
        raise ValueError("it is not JSON, or is too long to keep")
    return tagged.pack(value)


def _packed_or_shown(value: Any) -> Any:
    try:
        return _packed(value)
    except ValueError:
        return tagged.pack(StandIn.of(value))


def _arguments(error: BaseException) -> list[Any]:
    if isinstance(error, pydantic.ValidationError):
        return problems.arguments(error)
    if isinstance(error, ValidationError):
        return [error.message_dict if hasattr(error, "error_dict") else error.messages]
    if isinstance(error, OSError) and error.filename:
        second = [None, str(error.filename2)] if error.filename2 else []
        return [*error.args, str(error.filename), *second]
    return list(error.args)


def restore(data: dict[str, Any], what: str) -> Exception:
    try:
        cls = find_class(data["class"])
        if not issubclass(cls, Exception):
            raise TypeError(f"{cls.__qualname__} is no longer an exception")
        arguments = list(map(revived, tagged.unpack(data["args"])))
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
