"""The drill's administrator, who settles cases by reading the destination's own records."""

import time
from contextlib import suppress
from uuid import UUID

from lendwright.drill.options import LATE
from lendwright.sample_service.client import SampleService
from loans.models import Person
from orchestration.effects import actions, senders
from orchestration.models import Operation
from orchestration.refusals import Conflict


class Administrator:
    def __init__(self, person: Person, service: SampleService) -> None:
        self._person, self._service = person, service
        self._ended_since: dict[tuple[UUID, int], float] = {}

    def work(self) -> None:
        cases = Operation.objects.filter(state=Operation.State.NEEDS_REVIEW)
        ripe = [case for case in cases.prefetch_related("attempts") if self._is_ripe(case)]
        if not ripe:
            return
        # Asked first, or a request could land between the two questions.
        may_yet_land = self._service.in_flight()
        accepted = {entry["key"]: entry["booking"]["id"] for entry in self._service.accepted()}
        for case in ripe:
            if may_yet_land and case.key not in accepted:
                continue
            finding = "happened" if case.key in accepted else "did_not_happen"
            with suppress(Conflict):
                actions.resolve(
                    case.pk,
                    self._person,
                    finding,
                    accepted.get(case.key, ""),
                    "Read in the destination's records",
                    seen=case.attempt_count,
                )

    def _is_ripe(self, case: Operation) -> bool:
        """A careful person waits until no worker can still send and no request can still land."""
        if any(not a.outcome and not senders.is_gone(a.sender) for a in case.attempts.all()):
            return False
        since = self._ended_since.setdefault((case.pk, case.attempt_count), time.monotonic())
        return time.monotonic() > since + LATE + 1
