"""A replayed call gives what the live one gave, and no other call's result."""

import asyncio
import collections
import dataclasses
import subprocess
import time

import pydantic
import pytest
from asgiref.sync import sync_to_async
from django.contrib.auth.models import Group
from django.db import transaction

from orchestration import (
    DatabaseCheckpointStorage,
    InMemoryCheckpointStorage,
    Retry,
    StepTimeout,
    step,
    workflow,
)
from orchestration.replay import namesakes
from orchestration.testing import drain
from tests.orchestration.engine import finishing

finish = finishing.finish


def test_an_atomic_step_that_times_out_after_its_commit_is_not_repeated(database):
    calls = []

    @step(atomic=True, timeout=0.2, retry=Retry(attempts=50, on=StepTimeout, backoff=0))
    def book():
        calls.append(1)
        Group.objects.create(name=f"booking {len(calls)}")
        if len(calls) == 1:
            transaction.on_commit(lambda: time.sleep(0.3))

    @workflow
    async def booking(message):
        await book()

    asyncio.run(booking.build(checkpoint_storage=DatabaseCheckpointStorage()).run("m"))
    assert Group.objects.filter(name__startswith="booking").count() == 1


class Patch(pydantic.BaseModel):
    name: str | None = None
    email: str | None = None


async def test_a_model_keeps_which_fields_were_set(finish):
    @step
    async def propose() -> Patch:
        return Patch(name="Ada")

    @step
    async def propose_many():
        return {"all": [Patch(), Patch(email=None)]}

    async def flow(message, ctx):
        patches = [await propose(), *(await propose_many())["all"]]
        seen.append([patch.model_dump(exclude_unset=True) for patch in patches])
        return await ctx.request_info("Go on?", str)

    seen = []
    await finish(flow)
    assert seen == [[{"name": "Ada"}, {}, {"email": None}]] * 2


async def test_a_defaultdict_stays_one(finish):
    @step
    async def tally():
        return collections.defaultdict(int, a=1)

    async def flow(message):
        return (await tally())["b"]

    assert await finish(flow) == 0


@dataclasses.dataclass
class Transfer:
    amount: int

    def run(self): ...


async def test_an_answer_is_bound_to_a_dataclass_that_has_a_run_method(finish):
    amounts, shown = iter([10, 9999, 9999]), []

    async def flow(message, ctx):
        shown.append(transfer := Transfer(next(amounts)))
        await ctx.request_info(transfer, str)
        return transfer.amount

    await finish(flow)
    assert len(shown) == 3, "9999 went ahead on the answer to 10"


@pytest.mark.parametrize("on_thread", [asyncio.to_thread, lambda call: sync_to_async(call)()])
async def test_a_step_is_refused_on_a_thread_unless_another_step_records_it(on_thread):
    calls = []

    @step
    def send():
        calls.append(1)

    @step
    async def outer():
        await on_thread(send)

    @workflow
    async def threaded():
        await outer()
        await on_thread(send)

    with pytest.raises(RuntimeError, match=r"'send'.*Await it directly"):
        await threaded.build().run()
    assert calls == [1]


async def test_an_attribute_that_a_failure_lost_is_explained():
    @step
    async def fetch():
        error = ValueError("refused")
        error.response = object()
        raise error

    @workflow
    async def reads(ctx):
        try:
            await fetch()
        except ValueError as error:
            await ctx.request_info(bool(error.response), str)

    built = reads.build(checkpoint_storage=InMemoryCheckpointStorage())
    await built.run()
    with pytest.raises(AttributeError, match=r"'fetch'.*'response'.*inside the step"):
        await built.run(responses={"auto::0": "yes"})


async def test_a_caught_failure_keeps_what_its_handler_reads(finish):
    @step
    async def build():
        raise subprocess.CalledProcessError(1, "make", stderr=b"no rule")

    async def flow(message, ctx):
        try:
            await build()
        except subprocess.CalledProcessError as error:
            why = error.stderr.decode()
        await ctx.request_info("Go on?", str)
        return why

    assert await finish(flow) == "no rule"


def test_a_built_workflow_can_be_started(database):
    @workflow
    async def echo(message):
        return message

    handle = echo.build().start("m")
    drain()
    assert handle.result(0) == "m"


class Orders:
    @staticmethod
    @step
    async def fetch(number):
        return "order"


class Users:
    @staticmethod
    @step
    async def fetch(number):
        return "user"


async def test_two_steps_with_one_function_name_keep_their_results(finish):
    delays = iter([0.03, 0, 0, 0.03])

    async def late(fetch):
        await asyncio.sleep(next(delays))
        return await fetch(7)

    async def flow(message, ctx):
        both = await asyncio.gather(late(Orders.fetch), late(Users.fetch))
        await ctx.request_info("Go on?", str)
        return both

    assert await finish(flow) == ["order", "user"]


async def test_a_step_that_moves_to_another_module_keeps_its_results(monkeypatch):
    def deploy(module):
        monkeypatch.setattr(namesakes, "_defined", set())
        exec("async def fetch(number): return __name__", names := {"__name__": module})
        return step(names["fetch"])

    @workflow
    async def fetches(ctx):
        found = await asyncio.gather(fetch(1), fetch(2))
        await ctx.request_info("Go on?", str)
        return found

    built, fetch = fetches.build(checkpoint_storage=InMemoryCheckpointStorage()), deploy("old")
    await built.run()
    fetch = deploy("new")
    assert (await built.run(responses={"auto::0": "yes"})).get_outputs() == [["old", "old"]]
