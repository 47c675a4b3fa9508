"""Telling apart steps that have one name, such as `orders.fetch` and `users.fetch`.

A run numbers them as it meets them. The number, and not the module, goes into a call's identity,
so a step that moves to another module keeps its results.
"""

from collections.abc import Callable
from itertools import count
from typing import Any

from orchestration.replay.history import History
from orchestration.values.types import path_of

_defined: set[str] = set()


def register(function: Callable[..., Any]) -> str:
    """The function's origin, or "" if it is made inside another and so has no lasting one."""
    if "<" in getattr(function, "__qualname__", "<"):
        return ""
    _defined.add(origin := path_of(function))
    return origin


def number(history: History, name: str, origin: str) -> int:
    known = history.namesakes.setdefault(name, {})
    if origin not in known:
        taken = {held for other, held in known.items() if other in _defined}
        known[origin] = next(free for free in count() if free not in taken) if taken else 0
    return known[origin]
