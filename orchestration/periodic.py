"""Chores: housekeeping functions that Celery beat has a worker run now and then."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

Function = TypeVar("Function", bound=Callable[[], object])


@dataclass(frozen=True)
class Chore:
    name: str
    every: timedelta
    function: Callable[[], object]


CHORES: dict[str, Chore] = {}


def chore(*, every: timedelta) -> Callable[[Function], Function]:
    """Run a plain def once per period, however many beats and workers there are.

    The function is returned unchanged, and opens its own transactions.
    """

    def register(function: Function) -> Function:
        name = f"{function.__module__}.{function.__qualname__}"
        CHORES[name] = Chore(name, every, function)
        return function

    return register
