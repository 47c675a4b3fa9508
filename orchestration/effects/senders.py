"""Naming the process that sends, so that another can later tell that it is gone.

Every doubt counts as "still there": a wrong "gone" could lead to a second send.
"""

import os
import socket
import sys
import uuid
from pathlib import Path

LINUX = sys.platform == "linux"


def this_process() -> str:
    pid = os.getpid()
    return f"{_pid_space()} {pid} {_status(pid)[1]}"


def is_gone(sender: str) -> bool:
    space, number, started = sender.rsplit(" ", 2)
    if not space or space != _pid_space():
        return False
    try:
        os.kill(int(number), 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        pass
    state, started_now = _status(int(number))
    reused = bool(started and started_now and started != started_now)
    return state == "Z" or reused


def _pid_space() -> str:
    """Within this, a pid means one process. Host names repeat across containers and clones."""
    if not LINUX:
        return f"{socket.gethostname()}/{uuid.getnode():x}"
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot}/{os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return ""


def _status(pid: int) -> tuple[str, str]:
    """A process's state, and its start in ticks since boot, which no change of the clock moves."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return "", ""
    return fields[0], fields[19]
