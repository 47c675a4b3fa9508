"""The console's figures for Prometheus. They come from the database, so any web process serves."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily

from approvals.console import alerts
from approvals.console.figures import Figures
from orchestration.models import Stop


def exposition() -> bytes:
    return generate_latest(_Collector(Figures()))


@dataclass
class _Collector:
    figures: Figures

    def collect(self) -> Iterator[GaugeMetricFamily]:
        figures = self.figures
        cases = {(queue.group.value, queue.name): n for queue, n in figures.counts.items()}
        yield _labelled("cases", "Unfinished cases.", ["group", "queue"], cases)
        raised = {alert.name for alert in alerts.current(figures)}
        firing = {(name,): name in raised for name in alerts.RULES}
        yield _labelled("alert", "1 while the console shows this alert.", ["name"], firing)
        stops = {(kind,): sum(s.kind == kind for s in figures.stops) for kind in Stop.Kind.values}
        yield _labelled("stops", "Stops in force.", ["kind"], stops)

        for name, meaning, value in [
            ("exceptions", "Unknown, failed and held cases.", figures.exceptions),
            ("exceptions_last_hour", "Those that arose in the last hour.", figures.new_exceptions),
            ("stuck_approvals", "Reviews with no reviewer, or overdue.", figures.stuck_approvals),
            ("failed_checkpoint_writes", "In the last day.", figures.failed_writes.count),
            ("pruning_overdue_runs", "Kept a day past retention.", figures.pruning.overdue),
            ("failing_chores", "Chores whose last turn failed.", len(figures.failing_chores)),
            ("workers", "Worker processes with a fresh heartbeat.", len(figures.workers)),
        ]:
            yield GaugeMetricFamily(f"lendwright_{name}", meaning, value)
        for name, meaning, duration in [
            ("oldest_approval", "Age of the oldest open review.", figures.longest_approval_wait),
            ("work_delay", "How long due work has waited for a worker.", figures.work_delay),
            ("worker_stall", "The longest-blocked event loop.", figures.longest_stall),
            ("broker_silence", "Since a message last reached a worker.", figures.broker_silence),
        ]:
            yield GaugeMetricFamily(f"lendwright_{name}_seconds", meaning, duration.total_seconds())


def _labelled(
    name: str, meaning: str, labels: list[str], values: Mapping[Any, float]
) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"lendwright_{name}", meaning, labels=labels)
    for label_values, value in values.items():
        gauge.add_metric(label_values, value)
    return gauge
