from datetime import timedelta

import pytest
import time_machine
from django.db.models import F
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from approvals.console.chores import watch
from approvals.models import Notice
from lendwright.accounts.tokens import issue
from orchestration.models import ChoreTurn, FailedWrite, Heartbeat, Run
from orchestration.testing import drain
from tests.approvals.console import flows
from tests.support.desk import approve, ask, at


def ago(**span):
    return timezone.now() - timedelta(**span)


@pytest.fixture
def worker(database):
    """The row that a healthy worker keeps. Its times lie ahead, so no test can outlast them."""
    ahead = timezone.now() + timedelta(days=30)
    Heartbeat.objects.create(
        name="worker",
        started_at=ago(hours=1),
        seen_at=ahead,
        message_at=ahead,
        running=0,
        stalled_seconds=0,
        workflows=[],
    )
    return Heartbeat.objects.all()


def alerts(console):
    return {alert["name"] for alert in console.read("cases/")["alerts"]}


def test_a_dead_an_idle_a_blocked_and_a_deaf_worker_are_told_apart(console, worker, broken):
    flows.report.start("due")
    assert alerts(console) == set()

    Run.objects.update(due_at=ago(minutes=2))
    assert alerts(console) == {"workers_not_working"}
    console.send("stops/", kind="work", reason="Upgrade")
    assert alerts(console) == set()

    worker.update(stalled_seconds=90)
    assert alerts(console) == {"workers_not_working"}
    worker.update(stalled_seconds=0, message_at=ago(minutes=5))
    assert alerts(console) == {"broker_silent"}
    worker.update(seen_at=ago(minutes=5))
    assert alerts(console) == {"no_workers"}


def test_failed_writes_overdue_pruning_and_failing_chores_are_shown(console, worker, broken):
    run = flows.report.start("old")
    drain()
    Run.objects.update(changed_at=F("changed_at") - timedelta(days=40))
    FailedWrite.objects.create(at=ago(hours=1), run_id=run.id, workflow="x", error="No space left")
    ChoreTurn.objects.create(name="backup", started_at=ago(hours=1), error="Read-only folder")

    assert alerts(console) == {"failed_checkpoints", "pruning_overdue", "failing_chores"}
    page = console.text("/console/")
    assert "No space left" in page and "Read-only folder" in page


def test_an_approval_is_stuck_once_it_is_past_escalation(console, worker, cast, shelf):
    ask(cast.owner, start=at(20))
    assert alerts(console) == set()
    with time_machine.travel(at(4)):
        assert alerts(console) == {"stuck_approvals"}


def test_administrators_are_told_once_then_when_it_worsens_then_daily(
    console, worker, cast, broken
):
    def told(failures=0):
        for _ in range(failures):
            flows.report.start("x")
        drain(check=False)
        watch()
        notices = Notice.objects.filter(user=cast.admin).order_by("pk")
        return [(notice.code.removeprefix("alert."), notice.data["count"]) for notice in notices]

    broken.add("write")
    assert told() == []
    assert told(1) == told() == [("needs_a_person", 1)]
    assert told(4)[1:] == [("growing_exceptions", 5)]

    with time_machine.travel(timezone.now()) as clock:
        for _ in range(8):
            clock.shift(timedelta(minutes=10))
            later = told()[2:]
    assert later == [("needs_a_person", 5)]
    assert not Notice.objects.exclude(user=cast.admin).exists()


def test_the_charts_keep_the_days_peak_and_median_wait(console, cast, shelf, broken):
    with time_machine.travel(at(-1, hour=1), tick=False) as clock:
        loan = ask(cast.owner)
        clock.shift(timedelta(hours=3))
        approve(loan)
        broken.add("write")
        run = flows.report.start("x")
        drain(check=False)
        watch()
        run.cancel()
        watch()

        today = console.read("cases/")["days"][-1]

    assert (today["most_exceptions"], today["median_wait_seconds"]) == (1, 3 * 3600)


def test_the_metrics_give_the_same_figures_behind_a_token(client, worker, cast, troubled):
    troubled()

    def scrape(**headers):
        return client.get("/api/v1/metrics/", headers={"Accept": "text/plain", **headers})

    assert scrape().status_code == 401
    assert scrape(Authorization=f"Bearer {issue(cast.desk)}").status_code == 403
    families = text_string_to_metric_families(
        scrape(Authorization=f"Bearer {issue(cast.admin)}").text
    )
    values = {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}

    assert values["lendwright_cases", "unknown", "unknown"] == values["lendwright_workers",] == 1
    assert values["lendwright_alert", "needs_a_person"] == 1
    assert values["lendwright_alert", "no_workers"] == 0
