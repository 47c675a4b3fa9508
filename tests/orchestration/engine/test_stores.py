"""Checkpoints: stores of one's own, failed writes, shared commits, growth and pruning."""

import asyncio
import json
import select
from datetime import timedelta

import pytest
from django.db import connection

from orchestration import (
    CheckpointError,
    CheckpointStorage,
    DatabaseCheckpointStorage,
    InMemoryCheckpointStorage,
    RunLost,
    UnknownCheckpoint,
    WorkflowCheckpoint,
    audit,
    chores,
    faults,
    get_run,
    queries,
    step,
    workflow,
)
from orchestration.models import AuditEntry, JournalEntry, Run
from orchestration.testing import drain
from tests.orchestration.engine import flows
from tests.support.waiting import eventually

APPROVED = {"review": {"approved": True, "by": "Mona"}}


class TextStore:
    """Keeps JSON text and nothing else."""

    def __init__(self):
        self.texts, self.down = {}, False

    async def save(self, checkpoint):
        if self.down:
            raise OSError("disk full")
        self.texts[checkpoint.checkpoint_id] = json.dumps(checkpoint.to_dict())
        return checkpoint.checkpoint_id

    async def load(self, checkpoint_id):
        return WorkflowCheckpoint.from_dict(json.loads(self.texts[checkpoint_id]))

    async def list_checkpoints(self, *, workflow_name):
        return [await self.load(checkpoint_id) for checkpoint_id in self.texts]

    async def get_latest(self, *, workflow_name):
        return await self.load(next(reversed(self.texts)))


@pytest.fixture(params=["memory", "postgresql"])
def store(request):
    if request.param == "memory":
        return InMemoryCheckpointStorage()
    request.getfixturevalue("database")
    return DatabaseCheckpointStorage()


@pytest.fixture
def fault():
    yield faults.install
    faults.install(None)


@step
async def padded(number: int) -> str:
    return f"{number:200}"


@workflow
async def chain(steps: int) -> int:
    return len([await padded(number) for number in range(steps)])


async def test_a_store_of_ones_own_carries_a_run_over(tally):
    store = TextStore()
    assert isinstance(store, CheckpointStorage)
    await flows.reviewed.build(checkpoint_storage=store).run(tally)
    latest = await store.get_latest(workflow_name="reviewed")

    fresh = flows.reviewed.build(checkpoint_storage=store)
    result = await fresh.run(checkpoint_id=latest.checkpoint_id, responses=APPROVED)
    assert (result.text, tally["draft"]) == ("SEND Mona", 1)


async def test_a_failed_checkpoint_stops_the_run_before_its_next_step(tally):
    store = TextStore()
    store.down, flow = True, flows.few_calls.build(checkpoint_storage=store)
    with pytest.raises(CheckpointError, match="disk full"):
        await flow.run(tally)
    assert (tally["a"], tally["b"]) == (1, 0)

    store.down = False
    assert (await flow.resume()).get_outputs() == [["A", "B", "C"]]
    assert tally["a"] == 1


async def test_best_effort_goes_on_but_a_manual_checkpoint_still_reports(caplog):
    @workflow(best_effort=True)
    async def hopeful(ctx):
        await padded(1)
        with pytest.raises(CheckpointError, match="disk full"):
            await ctx.checkpoint()
        return "done"

    store = TextStore()
    store.down = True
    assert (await hopeful.build(checkpoint_storage=store).run()).text == "done"
    assert "best effort" in caplog.text


def test_failed_writes_are_counted(database, fault):
    def refuse(point, **_):
        fault(None)
        raise OSError("disk full")

    store = DatabaseCheckpointStorage()
    fault(refuse)
    with pytest.raises(CheckpointError):
        asyncio.run(chain.build(checkpoint_storage=store).run(2))
    assert store.failed_writes == 1
    assert "disk full" in eventually(lambda: queries.failed_writes().latest).error


@pytest.mark.parametrize(
    ("durability", "chosen", "saved"),
    [("sync", None, 1), ("exit", None, 0), ("exit", "sync", 1), ("sync", "exit", 0)],
)
async def test_a_step_can_choose_its_own_durability(store, durability, chosen, saved):
    first = step(name="first", durability=chosen)(lambda: "first")

    @workflow(durability=durability)
    async def counts_checkpoints():
        await first()
        return len(await store.list_checkpoints(workflow_name="counts_checkpoints"))

    result = await counts_checkpoints.build(checkpoint_storage=store).run()
    assert result.get_outputs() == [saved]


async def test_async_durability_overlaps_the_write_with_the_next_step():
    second_began = asyncio.Event()

    class Slow(TextStore):
        async def save(self, checkpoint):
            await second_began.wait()
            return await super().save(checkpoint)

    @step
    async def second():
        second_began.set()

    @workflow(durability="async")
    async def overlaps():
        await padded(1)
        await second()

    await overlaps.build(checkpoint_storage=(store := Slow())).run()
    assert len(store.texts) == 3


async def test_of_two_instances_that_resume_one_run_only_one_goes_on(store, tally):
    first = flows.reviewed.build(checkpoint_storage=store)
    await first.run(tally)
    paused = (await store.get_latest(workflow_name="reviewed")).checkpoint_id
    for _ in range(2):
        other = flows.reviewed.build(checkpoint_storage=store)
        assert (await other.run(checkpoint_id=paused, responses=APPROVED)).text == "SEND Mona"
    with pytest.raises(RunLost):
        await first.run(responses=APPROVED)
    assert tally["send"] == 1


async def test_an_unknown_checkpoint_leaves_the_instance_as_it_was(store, tally):
    flow = flows.reviewed.build(checkpoint_storage=store)
    await flow.run(tally)
    with pytest.raises(UnknownCheckpoint, match="list_checkpoints"):
        await flow.run(checkpoint_id=f"{flow.run_id}:99")
    assert (await flow.run(responses=APPROVED)).text == "SEND Mona"


def test_a_worker_carries_on_a_run_that_a_script_left_waiting(database, tally):
    flow = flows.reviewed.build(checkpoint_storage=DatabaseCheckpointStorage())
    asyncio.run(flow.run(tally))
    get_run(flow.run_id).respond("review", APPROVED["review"])
    drain()
    assert (get_run(flow.run_id).result(0), tally["draft"]) == ("SEND Mona", 1)


@step(atomic=True)
def write_a_row(tally) -> int:
    audit.record("test.written", reference="R")
    return tally.hit("atomic")


@workflow
async def writes_atomically(tally) -> int:
    return await write_a_row(tally)


@pytest.mark.parametrize(("point", "attempts"), [("before_commit", 2), ("after_commit", 1)])
def test_an_atomic_step_commits_with_its_result_or_not_at_all(
    database, fault, tally, point, attempts
):
    def interrupt(name, **_):
        if name == f"transact.{point}":
            fault(None)
            raise OSError("cut off")

    async def twice():
        flow = writes_atomically.build(checkpoint_storage=DatabaseCheckpointStorage())
        with pytest.raises(Exception, match="cut off"):
            await flow.run(tally)
        return (await flow.resume()).get_outputs()

    fault(interrupt)
    assert asyncio.run(twice()) == [attempts]
    assert AuditEntry.objects.filter(reference="R").count() == 1


def test_a_transaction_that_the_server_ends_for_idling_is_made_again(start_worker, tally):
    @step(atomic=True)
    def stalls() -> int:
        if tally.hit("try") == 1:
            with connection.cursor() as cursor:
                cursor.execute("SET LOCAL idle_in_transaction_session_timeout = '10ms'")
            select.select([connection.connection], [], [])
        return audit.record("test.written", reference="R").pk

    @workflow
    async def stalls_once() -> int:
        return await stalls()

    start_worker()
    assert stalls_once.start().result(30) == AuditEntry.objects.get(reference="R").pk
    assert tally["try"] == 2


def test_storage_grows_linearly_and_pruning_keeps_all_but_ended_runs(database, settings, tally):
    def stored(steps):
        handle = chain.start(steps)
        drain()
        with connection.cursor() as cursor:
            query = "SELECT sum(pg_column_size(j)) FROM orchestration_journal j WHERE run_id = %s"
            return cursor.execute(query, [handle.id]).fetchone()[0]

    waiting = flows.reviewed.start(tally)
    audit.record("test.kept", reference="R", run_id=waiting.id)
    assert stored(1000) <= 10 * stored(100)

    chores.prune()
    assert Run.objects.count() == 3
    Run.objects.update(changed_at=Run.objects.get(pk=waiting.id).changed_at - timedelta(days=32))
    assert queries.pruning().overdue == 2
    chores.prune()
    assert set(JournalEntry.objects.values_list("run_id", flat=True)) == {waiting.id}
    assert (Run.objects.get().pk, AuditEntry.objects.count()) == (waiting.id, 1)


async def test_a_store_prunes_on_request(store, tally):
    await chain.build(checkpoint_storage=store).run(1)
    await flows.reviewed.build(checkpoint_storage=store).run(tally)
    assert await store.prune(timedelta(days=1)) == 0
    assert await store.prune(timedelta(0)) == 1
    assert await store.list_checkpoints(workflow_name="chain") == []
    assert await store.get_latest(workflow_name="reviewed")
