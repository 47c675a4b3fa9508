"""Small slips and odd but fair uses: each works, or is told what to do instead."""

import asyncio
import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Annotated, NotRequired, TypedDict
from zoneinfo import ZoneInfo

import pytest
from pydantic import BaseModel, Field

from orchestration import (
    Budget,
    BudgetExceeded,
    DatabaseCheckpointStorage,
    InMemoryCheckpointStorage,
    NotJson,
    Retry,
    StepTimeout,
    UnknownRun,
    step,
    workflow,
)
from orchestration.testing import drain
from orchestration.values.types import adapter_for, coerce

if TYPE_CHECKING:
    from decimal import Context


@dataclass
class Price:
    amount: int
    rounding: "Context | None" = None


@step
async def quote() -> Price:
    return Price(5)


async def output_of(function):
    flow = workflow(function).build(checkpoint_storage=InMemoryCheckpointStorage())
    return (await flow.run()).get_outputs()[0]


async def test_a_result_may_name_a_type_that_is_imported_only_for_checking():
    async def quotes():
        return await quote()

    assert await output_of(quotes) == Price(5)


async def test_a_forgotten_await_is_named():
    async def forgets():
        return call

    call = quote()
    with pytest.raises(NotJson, match="quote was not awaited"):
        await output_of(forgets)
    call.close()


async def test_the_context_refuses_arguments_of_the_wrong_kind():
    async def slips(ctx):
        with pytest.raises(TypeError, match="must be a type"):
            await ctx.request_info("How many?", "amount")
        with pytest.raises(TypeError, match="WorkflowEvent"):
            await ctx.add_event({"done": 1})
        return "told"

    assert await output_of(slips) == "told"


def test_a_run_can_wait_for_ever(database):
    @workflow
    async def patient(ctx):
        await ctx.request_info("Go on?", bool, request_id="go", timeout=timedelta.max)
        await ctx.sleep(math.inf)

    run = patient.start()
    drain()
    run.respond("go", True)
    drain()
    assert (run.status(), run.pending_requests()) == ("waiting", [])


def test_every_time_is_seconds_or_a_timedelta(database):
    @workflow
    async def prompt():
        return (await quote()).amount

    run = prompt.start()
    with pytest.raises(TimeoutError):
        run.result(timedelta(0))
    drain()
    assert run.result(timedelta(minutes=1)) == 5
    assert asyncio.run(DatabaseCheckpointStorage().prune(math.inf)) == 0
    assert asyncio.run(InMemoryCheckpointStorage().prune(60)) == 0
    hurried = workflow(name="hurried", budget=Budget(seconds=timedelta(0)))(prompt.function)
    with pytest.raises(BudgetExceeded, match="0 seconds"):
        asyncio.run(hurried.build().run())


@pytest.mark.parametrize(
    "declare",
    [lambda: step(retry=3), lambda: Retry(on=[OSError]), lambda: workflow(budget=3)(output_of)],
)
def test_a_policy_of_the_wrong_kind_is_refused_where_it_is_declared(declare):
    with pytest.raises(TypeError, match="takes"):
        declare()


async def test_text_that_is_no_runs_id_is_an_unknown_run():
    with pytest.raises(UnknownRun):
        await InMemoryCheckpointStorage().history("latest")


async def test_a_step_times_out_after_a_task_group_has_failed():
    async def fails():
        raise ValueError

    @step(timeout=0.001)
    async def never_returns():
        await asyncio.Event().wait()

    async def carries_on():
        with pytest.raises(ExceptionGroup):
            async with asyncio.TaskGroup() as group:
                group.create_task(fails())
        await never_returns()

    with pytest.raises(StepTimeout):
        await output_of(carries_on)


class Meeting(BaseModel):
    at: datetime


async def test_an_annotated_time_keeps_its_zone():
    @step
    async def plan() -> list[Meeting]:
        return [Meeting(at=datetime(2027, 3, 27, 9, tzinfo=ZoneInfo("Europe/London")))]

    async def after_the_clocks_change():
        return ((await plan())[0].at + timedelta(days=2)).isoformat()

    assert await output_of(after_the_clocks_change) == "2027-03-29T09:00:00+01:00"


def test_a_typed_dict_keeps_its_postponed_markers_and_constraints():
    class Count(TypedDict):
        n: "Annotated[int, Field(gt=0)]"
        note: "NotRequired[str]"

    assert coerce({"n": 1}, Count) == {"n": 1}
    with pytest.raises(ValueError, match="greater than 0"):
        coerce({"n": -1}, Count)


def test_a_union_is_read_in_the_order_in_which_it_is_written():
    class Call(BaseModel):
        at: datetime

    text = '{"at": "2027-01-01T00:00:00"}'
    read = [adapter_for(hint).validate_json(text) for hint in (Call | Meeting, Meeting | Call)]
    assert list(map(type, read)) == [Call, Meeting]
