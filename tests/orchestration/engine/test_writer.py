"""Many runs that share the writer's commits."""

import asyncio
import math
import threading
from uuid import uuid4

import psycopg
import pytest

from orchestration import DatabaseCheckpointStorage, RunLost, faults
from orchestration.models import JournalEntry, Run
from orchestration.replay.entries import Entry
from orchestration.storage import writer
from orchestration.storage.checkpoints import Lease, WorkflowCheckpoint

RUNS = 32


@pytest.fixture(autouse=True)
def halving(database, monkeypatch):
    """Every commit counts as quick, and the writer has replaced any connection that has died."""
    save_together([first_write(uuid4())])
    JournalEntry.objects.all().delete()
    monkeypatch.setattr(writer, "_QUICK_COMMIT_SECONDS", math.inf)
    yield
    faults.install(None)


def first_write(run_id, value='{"j":1}'):
    entries = [Entry("step", "only", value)]
    return WorkflowCheckpoint("batched", run_id, "1", 0, entries, lease=Lease(run_id))


def save_together(checkpoints):
    async def save():
        storage = DatabaseCheckpointStorage()
        return await asyncio.gather(*map(storage.save, checkpoints), return_exceptions=True)

    return asyncio.run(save())


def stored():
    return set(JournalEntry.objects.values_list("run_id", flat=True))


def test_one_half_of_a_large_batch_goes_on_while_the_other_is_written():
    first_half_woke, commits = threading.Event(), []

    def hold_the_second_half(point, **_):
        if point == "journal.after_commit":
            commits.append(first_half_woke.wait(60) if commits else first_half_woke.is_set())

    async def save_all():
        storage = DatabaseCheckpointStorage()

        async def save(run_id):
            await storage.save(first_write(run_id))
            first_half_woke.set()

        await asyncio.gather(*map(save, runs))

    runs = {uuid4() for _ in range(RUNS)}
    faults.install(hold_the_second_half)
    asyncio.run(save_all())
    assert (commits, stored()) == ([False, True], runs)


@pytest.mark.parametrize("place", [0, RUNS - 1])
def test_a_refused_write_in_either_half_fails_alone(place):
    runs = [uuid4() for _ in range(RUNS)]
    writes = [first_write(run_id) for run_id in runs]
    writes[place] = first_write(runs[place], value="\0")
    results = save_together(writes)
    assert isinstance(results.pop(place), psycopg.DataError)
    del runs[place]
    assert (results, stored()) == ([f"{run_id}:1" for run_id in runs], set(runs))


def test_a_stale_write_in_the_second_half_is_fenced_out():
    runs = [uuid4() for _ in range(RUNS)]
    Run.objects.create(id=runs[-1], workflow="batched", version="1", status="running", fence=1)
    *_, stale = save_together(list(map(first_write, runs)))
    assert isinstance(stale, RunLost)
    assert stored() == set(runs[:-1])
