"""A worker: one event loop that executes runs, and one thread that claims and keeps them.

The two are apart so that a workflow which blocks the loop does not cost every run its lease.
"""

import asyncio
import heapq
import logging
import os
import socket
import threading
from contextlib import suppress
from secrets import token_hex
from time import monotonic, time

from orchestration import registry, statuses
from orchestration.config import engine_config
from orchestration.effects import calls
from orchestration.replay import threads
from orchestration.replay.outcomes import Halted, Outcome
from orchestration.storage.database import DatabaseCheckpointStorage
from orchestration.storage.writer import lost
from orchestration.workers import presence
from orchestration.workers.claims import Claim, Claimer
from orchestration.workers.nudges import nudger
from orchestration.workers.passes import make_pass

logger = logging.getLogger("orchestration")

_LARGEST_CLAIM = 128
# Just after it had work a worker looks this often, and then ever more seldom.
_QUICKEST_POLL_SECONDS = 0.008
# A loop that has been stuck this long will not recover, so its runs are left to other workers.
_WEDGED_SECONDS = 600
# One suspect runs at a time, so that a run which kills its worker does not get others held too.
_SUSPECT_SECONDS = 5


class Worker:
    def __init__(self) -> None:
        self.config = engine_config()
        threads.transactions.size = self.config.orm_threads
        self.name = f"{socket.gethostname()}:{os.getpid()}:{token_hex(3)}"
        self.storage = DatabaseCheckpointStorage()
        self.claimer = Claimer(self.name, self.config.lease_seconds)
        self.loop = asyncio.new_event_loop()
        self.claims: set[Claim] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._poked = threading.Event()
        self._stopping = False
        self._stop_by = 0.0
        self._suspect: Claim | None = None
        self._suspects_left = False
        self._timers: list[float] = []
        self._timers_lock = threading.Lock()
        self._worked_at: float | None = None
        self._message_at: float | None = None
        self._pinged_at: float | None = None
        self._tended_at = self._beat_at = -float("inf")
        self._tend_every = min(self.config.poll_seconds, self.config.lease_seconds / 4, 1)
        self._threads = [
            threading.Thread(target=self._spin, name="orchestration-loop", daemon=True),
            threading.Thread(target=self._keep, name="orchestration-claims", daemon=True),
        ]

    def start(self) -> None:
        nudger.local = self.poke
        for thread in self._threads:
            thread.start()

    def poke(self) -> bool:
        """Look for due runs now. Says whether there is room for any."""
        self._poked.set()
        return not self._stopping and len(self.claims) < self.config.max_runs

    def note_message(self) -> None:
        self._message_at = monotonic()

    def begin_stopping(self) -> None:
        """Claim no more, and let each run go at its next step. Safe in a signal handler."""
        if not self._stopping:
            self._stop_by = monotonic() + self.config.shutdown_seconds
            self._stopping = True

    def stop(self) -> None:
        if self.loop.is_closed():
            return
        self.begin_stopping()
        self._poked.set()
        self._threads[1].join()
        nudger.local = None
        left = max(self._stop_by - monotonic(), 1)
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(calls.finish(left), self.loop).result(left + 1)
        with suppress(RuntimeError):
            self.loop.call_soon_threadsafe(self.loop.stop)
        self._threads[0].join(1)
        if not self.loop.is_running():
            self.loop.close()

    def _spin(self) -> None:
        """A task that calls `sys.exit()` breaks out of the loop, which other runs still need."""
        while True:
            with suppress(SystemExit, KeyboardInterrupt):
                return self.loop.run_forever()

    def _keep(self) -> None:
        failing = False
        while not (self._stopping and (not self.claims or monotonic() > self._stop_by + 3)):
            self._poked.clear()
            try:
                self._look()
                failing = False
            except Exception as error:
                if not failing:
                    logger.warning("The worker cannot claim runs, and keeps trying: %r", error)
                failing = True
            self._poked.wait(self._tend_every / 2 if failing else self._rest())
        with suppress(Exception):
            self.claimer.line(presence.LEAVE, [self.name])
        self.claimer.line.close()

    def _look(self) -> None:
        if self._stopping:
            self.loop.call_soon_threadsafe(self._halt_all, monotonic() > self._stop_by)
        # Renewing comes first, or after a freeze this worker would take over from itself.
        if tending := monotonic() - self._tended_at >= self._tend_every:
            self._tend()
        room = min(self.config.max_runs - len(self.claims), _LARGEST_CLAIM)
        if self._stopping or room <= 0 or self._stalled() > self.config.lease_seconds:
            return
        claims = self.claimer.claim(room)
        if len(claims) == room:
            self._poked.set()
        self._hand_over(claims)
        suspect = self._suspect
        busy = (
            suspect in self.claims
            and suspect
            and monotonic() - suspect.claimed_at < _SUSPECT_SECONDS
        )
        if (tending or self._suspects_left) and not busy:
            claims = self.claimer.claim(1, suspects=True)
            self._suspect, self._suspects_left = next(iter(claims), None), bool(claims)
            self._hand_over(claims)

    def _hand_over(self, claims: list[Claim]) -> None:
        if claims:
            self._worked_at = monotonic()
            self.claims.update(claims)
            self.loop.call_soon_threadsafe(self._launch, claims)

    def _rest(self) -> float:
        if self._stopping:
            return 0.02
        now = monotonic()
        rest = self._tended_at + self._tend_every - now
        if self._worked_at is not None:
            # With runs in hand it is in less of a hurry, and a larger claim costs less a run.
            quickest = _QUICKEST_POLL_SECONDS * min(1 + len(self.claims), 5)
            rest = min(rest, max(quickest, (now - self._worked_at) / 4))
        with self._timers_lock:
            if self._timers and (until := self._timers[0] - time()) < rest:
                heapq.heappop(self._timers)
                rest = until + 0.001
        return max(rest, 0)

    def _stalled(self) -> float:
        pinged_at = self._pinged_at
        return 0 if pinged_at is None else monotonic() - pinged_at

    def _tend(self) -> None:
        now = self._tended_at = monotonic()
        if self._pinged_at is None:
            self._pinged_at = now
            self.loop.call_soon_threadsafe(setattr, self, "_pinged_at", None)
        if self._stalled() < _WEDGED_SECONDS:
            settled = [c for c in self.claims.copy() if now - c.claimed_at > self._tend_every / 2]
            for claim in self.claimer.renew(settled):
                self.loop.call_soon_threadsafe(self._drop, claim)
        if now - self._beat_at >= presence.BEAT_SECONDS:
            self._beat(now)

    def _beat(self, now: float) -> None:
        workflows = list(registry.servable())
        beat = {
            "name": self.name,
            "worked": self._worked_at and now - self._worked_at,
            "message": self._message_at and now - self._message_at,
            "running": len(self.claims),
            "stalled": self._stalled(),
            "workflows": workflows,
        }
        self.claimer.line(presence.BEAT, beat)
        asked = {"workflows": workflows, "grace": 1}
        for detail in self.claimer.line(presence.SORT_STRANDED, asked):
            logger.warning("Runs are held. %s", detail)
        self._beat_at = now

    def _launch(self, claims: list[Claim]) -> None:
        for claim in claims:
            self._tasks.add(task := self.loop.create_task(self._run(claim)))
            task.add_done_callback(self._tasks.discard)

    async def _run(self, claim: Claim) -> None:
        outcome = None
        try:
            outcome = await make_pass(claim, self.storage, self.config.max_crashes)
        except Exception:
            logger.exception("Run %s will be taken up again.", claim.run.lease.run_id)
        finally:
            was_full = len(self.claims) >= self.config.max_runs
            self.claims.discard(claim)
            self._worked_at = monotonic()
        frees_room = was_full or claim.definition.max_concurrent or claim is self._suspect
        if self._note_timer(outcome) or frees_room or claim.run.lease.more_due:
            self._poked.set()

    def _note_timer(self, outcome: Outcome | None) -> bool:
        """Timers are rows; remembering the near ones only makes them punctual."""
        if not outcome or outcome.move.status != statuses.WAITING:
            return False
        if (due_at := outcome.move.due_at) is None or due_at > time() + 60:
            return False
        with self._timers_lock:
            heapq.heappush(self._timers, due_at)
        return due_at < time() + self._tend_every

    def _drop(self, claim: Claim) -> None:
        if claim.execution and not claim.execution.closed:
            claim.execution.stop(lost(claim.run.lease.run_id))

    def _halt_all(self, urgent: bool) -> None:
        for claim in self.claims.copy():
            claim.run.lease.halt = True
            if claim.execution and not claim.execution.closed:
                claim.execution.stop(Halted(), urgent=urgent)
