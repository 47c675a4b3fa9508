"""ORM reads from async code."""

from collections.abc import Callable
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from django.db import connection

from orchestration import get_run_context

T = TypeVar("T")


async def query(function: Callable[..., T], *args: Any) -> T:
    """Runs `function` on a thread whose connection then goes back to the pool."""
    if context := get_run_context():
        return await context.read(function, *args)

    def run() -> T:
        try:
            return function(*args)
        finally:
            connection.close()

    return await sync_to_async(run, thread_sensitive=False)()
