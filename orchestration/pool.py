"""Calling the ORM from async code that is not tied to a run."""

import asyncio
import contextvars
from collections.abc import Callable
from typing import Any, TypeVar

from orchestration.replay import threads

Result = TypeVar("Result")


async def in_pool(function: Callable[..., Result], *args: Any) -> Result:
    """Call a plain def on the ORM's threads. It runs to its end even if the caller is cancelled."""
    work = contextvars.Context().run(asyncio.create_task, threads.transactions.run(function, *args))
    return await asyncio.shield(work)
