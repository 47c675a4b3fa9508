"""Ask people to approve one exact version of something. Names load on first use."""

from importlib import import_module
from typing import Any

_HOMES = {
    "drafts": ["Draft"],
    "kinds": ["Kind", "register"],
    "actions.publishing": ["publish"],
    "actions.closing": ["void", "lapse"],
    "force": ["Outcome", "require_in_force", "mark_committed"],
    "waiting": ["review", "decision"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    return value
