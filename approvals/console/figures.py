"""The figures behind the dashboard, the alerts and the metrics. Each is read once, on demand."""

from datetime import datetime, timedelta
from functools import cached_property

from django.utils import timezone

from approvals.console import charts, queries, stops
from approvals.console.cases import Group, Queue
from approvals.queries import stuck_reviews
from orchestration import queries as engine
from orchestration.models import ChoreTurn, Heartbeat, Operation, Stop


class Figures:
    def __init__(self) -> None:
        self.now = timezone.now()

    @cached_property
    def counts(self) -> dict[Queue, int]:
        return queries.counts()

    @property
    def by_group(self) -> dict[Group, int]:
        counts = self.counts.items()
        return {group: sum(n for queue, n in counts if queue.group == group) for group in Group}

    @property
    def exceptions(self) -> int:
        return sum(count for queue, count in self.counts.items() if queue.exceptional)

    @cached_property
    def new_exceptions(self) -> int:
        """Those that arose in the last hour and are still open."""
        if not self.exceptions:
            return 0
        return sum(queries.counts(exceptional=True, since=self.now - timedelta(hours=1)).values())

    @cached_property
    def for_a_person(self) -> int:
        """The exceptions, less unknown outcomes that should still settle by themselves."""
        if not self.exceptions:
            return 0
        return max(
            0, self.exceptions - Operation.objects.filter(state=Operation.State.UNKNOWN).count()
        )

    @cached_property
    def stuck_approvals(self) -> int:
        return stuck_reviews().count()

    @cached_property
    def longest_approval_wait(self) -> timedelta:
        return charts.longest_wait()

    @cached_property
    def stops(self) -> list[Stop]:
        return list(stops.in_force())

    @cached_property
    def workers(self) -> list[Heartbeat]:
        return list(engine.live_workers().order_by("name"))

    @cached_property
    def work_delay(self) -> timedelta:
        """How long due work has gone untouched. Time under a stop is no fault of the workers."""
        if any(stop.kind == Stop.Kind.WORK for stop in self.stops):
            return timedelta()
        return self._since(engine.overdue_since())

    @property
    def longest_stall(self) -> timedelta:
        return timedelta(seconds=max((w.stalled_seconds for w in self.workers), default=0))

    @property
    def broker_silence(self) -> timedelta:
        """Since a message last reached any worker. Beat sends one every few seconds."""
        heard = (worker.message_at or worker.started_at for worker in self.workers)
        return self._since(max(heard, default=None))

    @cached_property
    def failed_writes(self) -> engine.FailedWrites:
        return engine.failed_writes()

    @cached_property
    def pruning(self) -> engine.Pruning:
        return engine.pruning()

    @cached_property
    def failing_chores(self) -> list[ChoreTurn]:
        return list(ChoreTurn.objects.exclude(error="").order_by("name"))

    def _since(self, moment: datetime | None) -> timedelta:
        return max(self.now - moment, timedelta()) if moment else timedelta()
