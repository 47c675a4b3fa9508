"""Named fault points at commit boundaries. They do nothing until a test or the drill arms them."""

from collections.abc import Callable
from typing import Any

Hook = Callable[..., None]

_hook: Hook | None = None


def install(hook: Hook | None) -> None:
    """Have `hook(name, **details)` called at every point in this process; None disarms.

    The hook runs on the thread that reached the point, and may raise, block or end the process.
    """
    global _hook
    _hook = hook


def point(name: str, **details: Any) -> None:
    if _hook is not None:
        _hook(name, **details)
