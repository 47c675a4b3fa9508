"""Durable async Python workflows. Names load on first use, so importing needs no Django set-up."""

from importlib import import_module
from typing import Any

_HOMES = {
    "failures": ["Failure", "Unavailable", "Invalid", "Denied", "Stale", "Unknown"],
    "periodic": ["chore"],
    "effects": ["effect", "Destination", "Receipt", "Mismatch", "Withdrawn"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    return value
