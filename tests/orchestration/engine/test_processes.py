"""Real workers that freeze, die and stop, and scripts that know only the data folder."""

import os
import signal
import subprocess
import sys

import pytest

from orchestration import RunHeld, queries
from orchestration.models import Run
from orchestration.testing import drain
from tests.orchestration.engine import worker_flows
from tests.orchestration.engine.drivers import celery_worker
from tests.support.stack import CHECKOUT, Stack
from tests.support.waiting import eventually

OWN_MODULE = """
import asyncio
from dataclasses import dataclass
from pathlib import Path
from orchestration import DatabaseCheckpointStorage, get_run, step, workflow

@dataclass
class Order:
    item: str

@step
def note(order):
    with Path("notes").open("a") as notes:
        print(order.item, file=notes)
    return order

@workflow
async def buy(order, ctx):
    order = await note(order)
    return Order(order.item * await ctx.request_info("How many?", int, request_id="n"))

if __name__ == "__main__":
    flow = buy.build(checkpoint_storage=DatabaseCheckpointStorage())
    asyncio.run(flow.run(Order("here")))
    handles = [get_run(flow.run_id), *(buy.start(Order(f"{n},")) for n in range(40))]
    for handle in handles:
        list(handle.stream(120))
    for handle in handles:
        handle.respond("n", 2)
    print(*(handle.result(120) for handle in handles[:2]), flush=True)
"""


def test_a_frozen_workers_late_writes_are_refused_and_it_then_stops_cleanly(database, tally):
    with celery_worker(lease_seconds=2) as frozen:
        handle = worker_flows.long_job.start(tally)
        eventually(lambda: tally["held"])
        frozen.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, frozen.pid, os.WSTOPPED)
        tally.hit("released")
        eventually(drain)
        journal = [checkpoint.to_dict() for checkpoint in handle.history()]

        frozen.send_signal(signal.SIGCONT)
        assert worker_flows.quick.start((tally, "thawed")).result(60) == "THAWED"
        frozen.terminate()
        assert frozen.wait(60) == 0
    assert handle.result(0) == ["BEFORE", 2, "AFTER"]
    assert (tally["before"], tally["after"]) == (1, 1)
    assert [checkpoint.to_dict() for checkpoint in handle.history()] == journal


def test_a_run_that_keeps_killing_its_worker_is_held(database, settings, tally):
    handle = worker_flows.kills_its_worker.start(tally)
    for _ in range(2):
        with celery_worker(lease_seconds=0.5) as doomed:
            eventually(lambda: queries.what_runs_again(Run.objects.get()).again == ["poison"])
            tally.hit("on record")
            assert doomed.wait(60) == -signal.SIGKILL
    settings.ORCHESTRATION = {"max_crashes": 2}
    # A third try would kill this process, so leave it nothing to die of.
    tally.hit("defused")
    eventually(lambda: drain(check=False))
    with pytest.raises(RunHeld, match=r"2 times in a row.*in step poison"):
        handle.result(0)
    assert (Run.objects.get().reason, tally["poison"]) == ("run.keeps_crashing", 2)


def test_a_script_with_the_memory_store_needs_no_django(tmp_path):
    script = (
        "from orchestration import *\n"
        f"{(CHECKOUT / 'examples/steps_and_checkpoints.py').read_text()}"
        "from django.conf import settings; assert not settings.configured"
    )
    environment = {"PYTHONPATH": str(CHECKOUT)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, cwd=tmp_path)
    assert printed.endswith(b"Printed CAM-042\n")


def test_a_developers_own_module_runs_on_a_desk_whose_database_restarts(tmp_path):
    # What installing the project leaves behind, and all that a script needs of it.
    (installed := tmp_path / "lendwright-0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: lendwright")
    (installed / "entry_points.txt").write_text("[orchestration]\nsettings = lendwright.settings")
    path = {"PYTHONPATH": f"{CHECKOUT}:{tmp_path}"}
    with Stack(workflows=["shop"], lease_seconds=2, env=path) as stack:
        (script := stack.home / "shop.py").write_text(OWN_MODULE)
        stack.stock().start("worker")
        printed = subprocess.check_output(
            [sys.executable, script], env=stack.env, cwd=stack.scratch
        )
        assert printed == b"Order(item='herehere') Order(item='0,0,')\n"
        unfinished = "SELECT id FROM orchestration_run WHERE status <> 'done'"
        eventually(lambda: not stack.sql(unfinished))

        # As if every run's worker had died just before it wrote the output.
        stack.sql("""
            DELETE FROM orchestration_journal WHERE kind = 'output';
            UPDATE orchestration_run SET status = 'running', due_at = now()
        """)
        stack.cluster.stop("immediate")
        stack.cluster.start()
        eventually(lambda: not stack.sql(unfinished))
        assert stack.sql("SELECT count(*) FROM orchestration_journal WHERE kind = 'output'") == [
            (41,)
        ]
        notes = (stack.scratch / "notes").read_text().split()
        assert len(notes) == len(set(notes)) == 41
