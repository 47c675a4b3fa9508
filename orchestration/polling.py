"""Waiting for a run from outside: how often to look, and when to give up."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import TypeVar
from uuid import UUID

from django.db import connection

from orchestration.replay.outcomes import is_database_outage
from orchestration.storage.borrowing import borrowed_connection

Found = TypeVar("Found")

_SHORTEST_PAUSE_SECONDS = 0.002
# A run outlives a restart of the database, and so does a wait for it.
_LONGEST_OUTAGE_SECONDS = 60


@dataclass
class Polling:
    run_id: UUID
    timeout: float | None
    longest_pause: float = 0.25
    began_at: float = field(default_factory=monotonic)
    reached_at: float = field(default_factory=monotonic)

    def look(self, read: Callable[[], list[Found]]) -> list[Found]:
        try:
            with borrowed_connection():
                found = read()
        except Exception as error:
            hopeless = self._is_late() or monotonic() - self.reached_at > _LONGEST_OUTAGE_SECONDS
            if hopeless or connection.in_atomic_block or not is_database_outage(error):
                raise
            return []
        self.reached_at = monotonic()
        return found

    def pause(self) -> float:
        """How long to wait before the next look. Raises TimeoutError."""
        if self._is_late():
            raise TimeoutError(
                f"Run {self.run_id} has not finished in {self.timeout:g} seconds. It may be "
                "waiting for an answer, or for a worker that has its workflow."
            )
        if self.timeout is None and connection.in_atomic_block:
            raise RuntimeError(
                "Workers see a run only after the commit, so wait outside the transaction."
            )
        waited = monotonic() - self.began_at
        return min(max(_SHORTEST_PAUSE_SECONDS, waited / 10), self.longest_pause)

    def _is_late(self) -> bool:
        return self.timeout is not None and monotonic() - self.began_at > self.timeout
