"""Django's connection for callers outside a request, where nothing else looks after it."""

import select
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections


@contextmanager
def borrowed_connection() -> Iterator[None]:
    """Replaces one that died while idle, and gives a pooled one back if a thread took it here."""
    database = connections[DEFAULT_DB_ALIAS]
    raw = database.connection
    if raw and not database.in_atomic_block and was_hung_up_on(raw) and not database.is_usable():
        database.close()
    gives_back = (
        database.connection is None
        and threading.current_thread() is not threading.main_thread()
        and database.settings_dict["OPTIONS"].get("pool")
    )
    try:
        yield
    finally:
        if gives_back:
            database.close()


def was_hung_up_on(raw: Any) -> bool:
    """An idle connection seldom hears anything but the server's goodbye."""
    if raw.closed:
        return True
    waiting = select.poll()
    waiting.register(raw.fileno(), select.POLLIN)
    return bool(waiting.poll(0))
