"""One round's workers and beats: replaced when they die, thawed when they have frozen."""

import multiprocessing
import re
import signal
import time
from contextlib import suppress
from typing import Any

import psutil

from lendwright.drill import child
from lendwright.drill.options import LEASE, Options
from lendwright.drill.plan import POINTS, Fault

FROZEN_FOR = LEASE + 2
LAST_WORDS = 12
ROUTINE = re.compile(r"[\d:]+ info ")
SIGNALS = {"kill": signal.SIGKILL, "freeze": signal.SIGSTOP}

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload([child.__name__])


class Member:
    def __init__(self, role: str, destination: dict[str, Any], traps: Any, blind: bool) -> None:
        self.role = role
        self.sprung = _forks.RawValue("i", -1)
        self.thaw_at: float | None = None
        self.process = _forks.Process(
            target=child.serve, args=(role, destination, traps, self.sprung, blind)
        )
        self.process.start()

    def obituary(self) -> str:
        """Which process this was, how it ended, and the last that it said besides routine."""
        log, status = child.log_of(self.role, self.process.pid), self.process.exitcode or 0
        lines = log.read_text(errors="replace").splitlines() if log.exists() else []
        said = [line for line in lines if line.strip() and not ROUTINE.match(line)]
        how = f"by signal {-status}" if status < 0 else f"with status {status}"
        heading = f"The {self.role} {self.process.pid} ended unasked {how}, and was replaced."
        return "\n    ".join([heading, *said[-LAST_WORDS:]])

    def frozen(self) -> bool:
        with suppress(psutil.Error):
            return psutil.Process(self.process.pid).status() == psutil.STATUS_STOPPED
        return False


class Fleet:
    def __init__(self, options: Options, destination: dict[str, Any]) -> None:
        self._traps = _forks.RawArray("i", len(POINTS))
        self._set_up = (destination, self._traps, options.blind_retry)
        roles = ["worker"] * options.workers + ["beat"] * options.beats
        self._members = [Member(role, *self._set_up) for role in roles]
        self.obituaries: list[str] = []

    def set_trap(self, fault: Fault) -> bool:
        """False while an earlier trap at that point has yet to spring."""
        index = POINTS.index(fault.how)
        if self._traps[index]:
            return False
        self._traps[index] = SIGNALS[fault.kind]
        return True

    def tend(self) -> list[Fault]:
        """Returns the traps that have sprung since the last call."""
        sprung = []
        for place, member in enumerate(self._members):
            if not member.process.is_alive():
                if member.process.exitcode == -signal.SIGKILL and member.sprung.value >= 0:
                    sprung.append(Fault("kill", POINTS[member.sprung.value]))
                else:
                    self.obituaries.append(member.obituary())
                self._members[place] = Member(member.role, *self._set_up)
            elif member.thaw_at is None and member.frozen():
                sprung.append(Fault("freeze", POINTS[member.sprung.value]))
                member.thaw_at = time.monotonic() + FROZEN_FOR
            elif member.thaw_at and time.monotonic() > member.thaw_at:
                member.thaw_at = None
                psutil.Process(member.process.pid).resume()
        return sprung

    def stop(self) -> list[Fault]:
        """Returns the traps that never sprang."""
        for member in self._members:
            member.process.kill()
            member.process.join()
        kinds = {int(number): kind for kind, number in SIGNALS.items()}
        return [Fault(kinds[n], point) for point, n in zip(POINTS, self._traps, strict=True) if n]
