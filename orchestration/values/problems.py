"""Recording pydantic's ValidationError, which only pydantic can build.

It has to read the same on replay, since a workflow often passes its text to a step or a question.
"""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from orchestration.values.stand_ins import LONGEST, StandIn, fits, revived

_MOST_PROBLEMS = 200


def arguments(error: ValidationError) -> list[Any]:
    """The title, as many problems as fit, and their inputs unless the error hides them."""
    found, shows_inputs = error.errors()[:_MOST_PROBLEMS], "input_value=" in str(error)
    while True:
        problems = [[e["type"], e["msg"], e["loc"], _context(e)] for e in found]
        room = LONGEST // (len(found) + 1)
        given = [e["input"] for e in found if shows_inputs]
        inputs = [value if fits(value, room) else StandIn.of(value, room) for value in given]
        if fits(problems) and fits(inputs):
            return [error.title, problems, inputs]
        found = found[: len(found) // 2]


def _context(problem: ErrorDetails) -> dict[str, Any] | None:
    """None for a problem of the application's own kind, which has no page in pydantic's docs."""
    if "url" not in problem:
        return None
    return {
        name: part if fits(part) else str(part) for name, part in problem.get("ctx", {}).items()
    }


def rebuild(title: str, problems: list[Any], inputs: list[Any]) -> ValidationError:
    own: list[InitErrorDetails] = []
    custom: list[InitErrorDetails] = []
    for index, (kind, message, place, context) in enumerate(problems):
        given = revived(inputs[index]) if inputs else None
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
