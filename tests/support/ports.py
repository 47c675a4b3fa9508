"""Ports for servers that bind later, or again after a restart."""

import fcntl
import os
import socket
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

# Below the range from which the system gives out ports to whoever asks for any.
_candidates = iter(range(21_000, 32_000))


@cache
def _claims():
    """A process holds the lock on byte N for as long as port N is its own."""
    return Path(tempfile.gettempdir(), f"lendwright-test-ports-{os.geteuid()}").open("a")


def free_port():
    """A port that no other test gets while this process lives."""
    for port in _candidates:
        with suppress(OSError):
            fcntl.lockf(_claims(), fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            socket.create_server(("127.0.0.1", port)).close()
            return port
    raise RuntimeError("No port is free.")
