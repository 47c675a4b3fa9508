"""Taking due runs, and keeping them."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic, time
from typing import TYPE_CHECKING, Any
from uuid import UUID

from psycopg.errors import UniqueViolation

from orchestration import faults, registry
from orchestration.storage import rows, sql
from orchestration.storage.base import StoredRun
from orchestration.storage.statements import Line

if TYPE_CHECKING:
    from orchestration.definitions import FunctionalWorkflowDefinition
    from orchestration.replay.execution import Execution


@dataclass(eq=False)
class Claim:
    run: StoredRun
    definition: "FunctionalWorkflowDefinition"
    fence: int
    crashes: int
    claimed_at: float = field(default_factory=monotonic)
    renewed_at: float = field(default_factory=monotonic)
    execution: "Execution | None" = None


class Claimer:
    def __init__(self, worker: str, lease_seconds: float) -> None:
        self.worker = worker
        self.lease_seconds = lease_seconds
        self.line = Line()

    def claim(self, limit: int, *, suspects: bool = False) -> list[Claim]:
        """A suspect is a run whose worker has died under it more than twice in a row."""
        servable = registry.servable()
        free: list[str] = []
        capped: dict[str, list[str]] = defaultdict(list)
        for name, definition in servable.items():
            (capped[definition.name] if definition.max_concurrent else free).append(name)
        found = self._take(free, limit, suspects)
        due = self.line(sql.DUE_WORKFLOWS, {"now": time(), "names": list(capped)}) if capped else []
        for name in due:
            cap = min(servable[version].max_concurrent or limit for version in capped[name])
            # Counting and claiming under one lock keeps the cap across workers.
            # A lock's turn that has just gone elsewhere must not lose the claims made so far.
            with suppress(UniqueViolation), self.line.transaction():
                self.line(sql.TAKE_CAP_LOCK, [name])
                room = min(cap - self.line(sql.COUNT_RUNNING, [name]), limit - len(found))
                found += self._claim(capped[name], room, suspects)
        journals = self.line(sql.JOURNALS, [row["id"] for row in found]) if found else []
        claims = []
        for row, journal in zip(found, journals, strict=True):
            row |= {"journal": journal or [], "status": "running", "free": False}
            run = rows.stored_run(UUID(row["id"]), row)
            run.lease.on_worker, run.lease.halt = True, row["suspending"]
            faults.point("run.claimed", run_id=run.lease.run_id)
            definition = servable[f"{row['workflow']}@{row['version']}"]
            claims.append(Claim(run, definition, row["fence"], row["crashes"]))
        return claims

    def _take(self, workflows: list[str], limit: int, suspects: bool) -> list[dict[str, Any]]:
        try:
            return self._claim(workflows, limit, suspects)
        except UniqueViolation:
            # Another worker has just given a lock's turn away, which the next look will see.
            return self._claim(workflows, limit, suspects)

    def _claim(self, workflows: list[str], limit: int, suspects: bool) -> list[dict[str, Any]]:
        if limit <= 0:
            return []
        asked = {"workflows": workflows, "limit": limit, "suspects": suspects, "now": time()}
        return self.line(sql.CLAIM, {**asked, "lease": self.lease_seconds, "worker": self.worker})

    def renew(self, claims: list[Claim]) -> list[Claim]:
        """Extend the leases that need it, and give back the claims that have been lost."""
        now = monotonic()
        named = {str(claim.run.lease.run_id): claim for claim in claims}
        ageing = {
            name: claim.fence
            for name, claim in named.items()
            if now - claim.renewed_at > self.lease_seconds / 4
        }
        if ageing:
            for name in self.line(sql.RENEW, {"fences": ageing, "lease": self.lease_seconds}):
                named[name].renewed_at = now
        fences = self.line(sql.FENCES, list(named)) if named else {}
        return [claim for name, claim in named.items() if fences.get(name) != claim.fence]
