"""The launcher's child processes."""

import logging
import os
import subprocess
import sys
import time
from contextlib import suppress

LONGEST_PAUSE = 30
PAUSE_AFTER_A_SIGNAL = 1

logger = logging.getLogger(__name__)


class Child:
    """`python -m MODULE ARGUMENTS`, which cannot outlive this process."""

    def __init__(self, name: str, *command: str) -> None:
        self.name = name
        self.command = command or ("lendwright", name)
        self.pause = 0.0
        self.restart_at: float | None = None
        self._start()

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def revive(self) -> None:
        """Restart it if it has died: at once, but ever more slowly if it keeps dying."""
        if self.running:
            return
        now = time.monotonic()
        if self.restart_at is None:
            was_stable = now - self.started_at > 10
            # A signal is an accident, which says nothing about the next start.
            longest = LONGEST_PAUSE if self.process.returncode >= 0 else PAUSE_AFTER_A_SIGNAL
            self.pause = 0 if was_stable else min(self.pause * 2 + 0.25, longest)
            self.restart_at = now + self.pause
            logger.error("%s exited with %s; restarting it", self.name, self.process.returncode)
        if now >= self.restart_at:
            self.finish(0)
            self.restart_at = None
            self._start()

    def finish(self, patience: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        self.process.kill()
        self.process.communicate()

    def _start(self) -> None:
        # The child must import what this process does, even from a checkout that is not installed.
        path = os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")]))
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "lendwright.launcher.tether", *self.command],
            stdin=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": path, "PYTHONUNBUFFERED": "1"},
        )


def stop_all(children: list[Child], patience: float) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + patience
    for child in children:
        child.finish(max(0, deadline - time.monotonic()))
