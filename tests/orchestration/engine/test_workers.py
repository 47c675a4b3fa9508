"""Started runs, on the worker's own threads in this process."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.db import OperationalError, connection, transaction
from django.db.models.functions import Now
from django.utils import timezone

from orchestration import (
    BadAnswer,
    RunCancelled,
    RunFailed,
    UnknownRun,
    aget_run,
    controls,
    faults,
    get_run,
    queries,
    wake,
)
from orchestration.models import Heartbeat, Run
from orchestration.testing import adrain, drain
from tests.orchestration.engine import flows, worker_flows
from tests.support.waiting import eventually


def later(**delay):
    return time_machine.travel(timezone.now() + timedelta(**delay))


def test_a_start_joins_the_callers_transaction(database, tally):
    with transaction.atomic():
        undone = worker_flows.quick.start((tally, "a"))
        with pytest.raises(RuntimeError, match="after the commit"):
            undone.result()
        transaction.set_rollback(True)
    assert drain() == 0
    with pytest.raises(UnknownRun, match="rolled back"):
        undone.result(0)


def test_a_start_is_one_query(database, tally, django_assert_num_queries):
    with django_assert_num_queries(1):
        worker_flows.quick.start((tally, "100%"))


def test_the_same_key_gives_the_same_run(database, tally):
    first = worker_flows.quick.start((tally, "a"), key="k")
    with pytest.raises(TimeoutError):
        first.result(0)
    drain()
    assert worker_flows.quick.start((tally, "b"), key="k") == first == get_run(str(first.id))
    assert (drain(), first.result(0)) == (0, "A")
    assert worker_flows.quick.start((tally, "b"), key="other") != first


def test_a_handle_has_async_twins(database, tally):
    async def review():
        handle = await aget_run((await flows.reviewed.astart(tally)).id)
        await adrain()
        (question,) = await handle.apending_requests()
        await handle.arespond(question.request_id, flows.Verdict(approved=True, by="Mona"))
        await adrain()
        return await handle.aresult(0), await handle.acancel()

    assert asyncio.run(review()) == ("SEND Mona", False)


def test_more_threads_than_the_pool_has_connections_can_use_handles(database, tally):
    everyone, seen = threading.Barrier(connection.pool.max_size + 1), []

    def use():
        handle = worker_flows.quick.start((tally, "a"))
        seen.append((handle.cancel(), handle.status()))
        everyone.wait(30)

    with ThreadPoolExecutor(everyone.parties) as threads:
        for future in [threads.submit(use) for _ in range(everyone.parties)]:
            future.result()
    assert set(seen) == {(True, "cancelled")}


def test_a_handle_outlives_its_connection(database, tally):
    def hang_up():
        with pytest.raises(OperationalError), connection.cursor() as cursor:
            cursor.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    hang_up()
    handle = worker_flows.quick.start((tally, "a"))
    drain()
    hang_up()
    assert handle.result(30) == "A"


def test_an_answer_bound_to_its_question_cannot_answer_the_next(database, tally):
    handle = flows.asks_in_a_loop.start(tally)
    drain()
    (shown,) = handle.pending_requests()
    for _ in range(2):
        handle.respond("review", "no", question=shown.question)
        drain()
    with pytest.raises(BadAnswer, match="final"):
        handle.respond("review", "yes", question=shown.question)
    handle.respond("review", "yes")
    drain()
    assert handle.result(0) == ["no", "yes"]


def test_runs_that_share_a_lock_go_one_at_a_time_oldest_first(database, tally):
    first = flows.reviewed.start(tally, lock="case")
    second, third = (worker_flows.quick.start((tally, name), lock="case") for name in "bc")
    other = worker_flows.quick.start((tally, "a"), lock="another")
    drain()
    assert [run.status() for run in (first, second, other)] == ["waiting", "ready", "done"]
    first.cancel()
    drain()
    assert second.history()[-1].timestamp < third.history()[0].timestamp


def test_a_cap_holds_across_workers_and_leaves_other_workflows_alone(start_worker, tally):
    handles = [worker_flows.capped.start(tally) for _ in range(5)]
    start_worker(), start_worker()
    eventually(lambda: tally["held"] >= 2)
    assert worker_flows.quick.start((tally, "a")).result(30) == "A"
    assert Run.objects.filter(status="running").count() == tally["held"] == 2
    tally.hit("released")
    assert sorted(handle.result(30) for handle in handles) == [1, 2, 3, 4, 5]


def test_cancelling_stops_a_running_step_and_nothing_follows(start_worker, tally):
    worker, handle = start_worker(), worker_flows.long_job.start(tally)
    eventually(lambda: tally["held"])
    assert handle.cancel()
    eventually(lambda: not worker.claims)
    with pytest.raises(RunCancelled):
        handle.result(0)
    assert (tally["after"], handle.resume()) == (0, False)


def test_a_suspended_run_finishes_its_step_and_waits_to_be_resumed(start_worker, tally, cast):
    start_worker()
    handle = worker_flows.long_job.start(tally)
    eventually(lambda: tally["held"])
    controls.suspend(handle.id, cast.admin, "To look at it")
    tally.hit("released")
    eventually(lambda: handle.status() == "suspended")
    assert tally["after"] == 0
    controls.resume(handle.id, cast.admin, "It is fine")
    assert handle.result(30) == ["BEFORE", 1, "AFTER"]


def test_a_step_that_outlasts_its_lease_runs_once_and_blocks_no_other(start_worker, tally):
    start_worker(lease_seconds=2)
    handle = worker_flows.long_job.start(tally)
    eventually(lambda: tally["held"])
    start_worker(lease_seconds=2)
    first_lease_over = Run.objects.filter(changed_at__lt=Now() - timedelta(seconds=2.2))
    eventually(first_lease_over.exists)
    assert queries.what_runs_again(Run.objects.get()).again == ["until_released"]
    assert worker_flows.quick.start((tally, "a")).result(30) == "A"
    tally.hit("released")
    assert handle.result(30) == ["BEFORE", 1, "AFTER"]


@pytest.mark.parametrize(
    ("flow", "message", "output"),
    [
        (worker_flows.naps, lambda tally: (tally, 3600), "AWAKE"),
        (worker_flows.backs_off, lambda tally: tally, 2),
        (worker_flows.has_a_deadline, lambda tally: tally, "expired"),
    ],
)
def test_a_long_wait_is_a_row_that_no_wake_up_cuts_short(database, tally, flow, message, output):
    handle = flow.start(message(tally))
    drain()
    length = len(handle.history())
    for _ in range(5):
        wake(handle.id)
        assert (drain(), handle.status()) == (1, "waiting")
    assert len(handle.history()) == length
    with later(minutes=50):
        assert drain() == 0
    with later(hours=2):
        assert drain() == 1
    assert handle.result(0) == output


def test_a_wake_up_that_comes_as_the_run_parks_is_not_lost(database, tally):
    def wake_once(point, run_id=None, **_):
        if point == "run.before_park":
            faults.install(None)
            waking = threading.Thread(target=lambda: (wake(run_id), connection.close()))
            waking.start(), waking.join()

    worker_flows.naps.start((tally, 3600))
    faults.install(wake_once)
    assert drain() == tally["pass"] == 2


def test_with_no_message_at_all_a_worker_finds_the_run(start_worker, tally, monkeypatch):
    start_worker()
    monkeypatch.setattr("orchestration.workers.nudges.nudger.local", None)
    assert worker_flows.naps.start((tally, 0.01)).result(30) == "AWAKE"


def test_workers_that_race_for_abandoned_runs_take_each_once(start_worker, tally):
    handles = [worker_flows.quick.start((tally, f"run {number}")) for number in range(60)]
    Run.objects.update(status="running", due_at=Now())
    for _ in range(3):
        start_worker(max_runs=7)
    assert [handle.result(30) for handle in handles] == [f"RUN {n}" for n in range(60)]
    assert {tally[f"run {number}"] for number in range(60)} == {1}


def test_a_stopping_worker_lets_a_step_finish_and_hands_the_run_back(start_worker, tally):
    worker, handle = start_worker(shutdown_seconds=30), worker_flows.long_job.start(tally)
    eventually(lambda: tally["held"])
    worker.begin_stopping()
    eventually(lambda: all(claim.run.lease.halt for claim in worker.claims))
    tally.hit("released")
    worker.stop()
    assert (handle.status(), tally["after"], Heartbeat.objects.count()) == ("ready", 0, 0)
    drain()
    assert handle.result(0) == ["BEFORE", 1, "AFTER"]


def test_a_stopping_worker_does_not_wait_for_ever(start_worker, tally):
    worker, handle = start_worker(shutdown_seconds=0), worker_flows.long_job.start(tally)
    eventually(lambda: tally["held"])
    worker.stop()
    tally.hit("released")
    drain()
    assert (handle.result(0), tally["before"]) == (["BEFORE", 2, "AFTER"], 1)


def test_a_branch_that_calls_exit_fails_its_run_and_spares_the_worker(start_worker, tally):
    start_worker()
    with pytest.raises(RunFailed, match="SystemExit"):
        worker_flows.exits.start(tally).result(30)
    assert worker_flows.quick.start((tally, "a")).result(30) == "A"
