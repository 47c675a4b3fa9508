"""Folders that are dear to make: made once for all the processes of a test run, then copied."""

import fcntl
import os
import shutil
import tempfile
from pathlib import Path

# The run's first process chooses it, and those that it starts inherit the choice.
FOLDER = Path(
    os.environ.setdefault(
        "TESTS_SHARED_FOLDER", str(Path(tempfile.gettempdir(), f"lendwright-shared-{os.getpid()}"))
    )
)


def made_once(name, make):
    """The folder that `make(folder)` has filled, in this process or another."""
    FOLDER.mkdir(mode=0o711, exist_ok=True)
    folder, finished = FOLDER / name, FOLDER / f"{name}.finished"
    with (FOLDER / f"{name}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            finished.touch()
    return folder
