"""What is wrong enough to tell the administrators, in the console and by notice."""

from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.urls import reverse

from approvals.console.figures import Figures
from approvals.console.models import RaisedAlert
from approvals.directory import directory
from approvals.notices import notify
from orchestration.wording import say

GROWING = 5
LONGEST_DELAY = timedelta(minutes=1)
LONGEST_SILENCE = timedelta(minutes=2)
# An alert that is back within this time is the same one flickering.
SAME_EPISODE = timedelta(minutes=15)
TELL_AGAIN_IF_WORSE = timedelta(hours=1)
TELL_AGAIN = timedelta(days=1)


class Rule(NamedTuple):
    # How many of its kind there are: none means all is well.
    count: Callable[[Figures], int]
    # The part of the dashboard that shows more.
    anchor: str
    urgent: bool = False


def _not_working(figures: Figures) -> int:
    delayed = max(figures.work_delay, figures.longest_stall) > LONGEST_DELAY
    return len(figures.workers) * delayed


RULES = {
    "no_workers": Rule(lambda f: not f.workers, "workers", urgent=True),
    "workers_not_working": Rule(_not_working, "workers", urgent=True),
    "broker_silent": Rule(lambda f: f.broker_silence > LONGEST_SILENCE, "workers", urgent=True),
    "failed_checkpoints": Rule(lambda f: f.failed_writes.count, "storage", urgent=True),
    "growing_exceptions": Rule(
        lambda f: f.new_exceptions * (f.new_exceptions >= GROWING), "cases", urgent=True
    ),
    "needs_a_person": Rule(lambda f: f.for_a_person, "cases"),
    "stuck_approvals": Rule(lambda f: f.stuck_approvals, "reviews"),
    "pruning_overdue": Rule(lambda f: f.pruning.overdue, "storage"),
    "failing_chores": Rule(lambda f: len(f.failing_chores), "storage"),
}


class Alert(NamedTuple):
    name: str
    number: int

    @property
    def sentence(self) -> str:
        return say(f"alert.{self.name}", {"count": self.number})

    @property
    def urgent(self) -> bool:
        return RULES[self.name].urgent

    @property
    def url(self) -> str:
        return f"{reverse('console:dashboard')}#{RULES[self.name].anchor}"


def current(figures: Figures) -> list[Alert]:
    return [Alert(name, int(n)) for name, rule in RULES.items() if (n := rule.count(figures))]


@transaction.atomic
def tell_administrators(figures: Figures) -> None:
    """When an alert begins, hourly while it gets worse, and daily while it lasts."""
    now, raised = figures.now, RaisedAlert.objects.select_for_update().in_bulk()
    for alert in current(figures):
        row = raised.get(alert.name)
        if (
            row is None
            or now - row.seen_at > SAME_EPISODE
            or now - row.told_at
            >= (TELL_AGAIN_IF_WORSE if alert.number > row.count else TELL_AGAIN)
        ):
            row = RaisedAlert(name=alert.name, count=alert.number, told_at=now)
            for user_id in directory().administrators().values_list("pk", flat=True):
                notify(user_id, f"alert.{alert.name}", url=alert.url, count=alert.number)
        row.seen_at = now
        row.save()
