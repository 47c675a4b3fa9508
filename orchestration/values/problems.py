"""Recording pydantic's ValidationError, which only pydantic can build.

It has to read the same on replay, since a workflow often passes its text to a step or a question.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

_MOST_PROBLEMS = 200


def arguments(error: ValidationError, fits: Callable[[Any], bool]) -> list[Any]:
    """The title, the problems and, if they fit and the error shows them, the problems' inputs."""
    found = error.errors()[:_MOST_PROBLEMS]
    problems = [
        [e["type"], e["msg"], e["loc"], _context(e.get("ctx", {}), fits) if "url" in e else None]
        for e in found
    ]
    inputs = [problem["input"] for problem in found]
    return [error.title, problems, inputs if "input_value=" in str(error) and fits(inputs) else []]


def _context(context: dict[str, Any], fits: Callable[[Any], bool]) -> dict[str, Any]:
    return {name: value if fits(value) else str(value) for name, value in context.items()}


def rebuild(title: str, problems: list[Any], inputs: list[Any]) -> ValidationError:
    own: list[InitErrorDetails] = []
    custom: list[InitErrorDetails] = []
    for index, (kind, message, place, context) in enumerate(problems):
        given = inputs[index] if inputs else None
        custom.append({"type": PydanticCustomError(kind, message), "loc": place, "input": given})
        as_first_raised: InitErrorDetails = {"type": kind, "loc": place, "input": given}
        if context:
            as_first_raised["ctx"] = context
        own.append(custom[-1] if context is None else as_first_raised)
    # pydantic words some problems by whether it was reading JSON, and does not say which it was.
    for source in ("python", "json"):
        with suppress(KeyError, TypeError):
            error = ValidationError.from_exception_data(title, own, source, hide_input=not inputs)
            if [e["msg"] for e in error.errors()] == [problem[1] for problem in problems]:
                return error
    return ValidationError.from_exception_data(title, custom, hide_input=not inputs)
