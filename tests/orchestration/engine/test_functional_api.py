"""The functional API as a script meets it: no store, or the memory store."""

import asyncio
import functools
import threading
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

import pytest
from pydantic import BaseModel

from orchestration import (
    Budget,
    BudgetExceeded,
    Content,
    FunctionalWorkflow,
    FunctionalWorkflowDefinition,
    InMemoryCheckpointStorage,
    ResponseStream,
    Retry,
    RunContext,
    StepTimeout,
    Unavailable,
    WorkflowEvent,
    WorkflowRunState,
    get_run_context,
    step,
    workflow,
)


class Person(BaseModel):
    name: str


@dataclass
class Point:
    x: int


class Verdict(TypedDict):
    ok: bool
    at: NotRequired[Point]


@step
async def double(number: int) -> int:
    return number * 2


@workflow
async def asks(wanted, ctx):
    return [await ctx.request_info("?", wanted, request_id="it")]


@workflow
async def doubles_then_asks(number: int, ctx) -> int:
    return await double(number) + await ctx.request_info("Add?", int)


def kinds(result):
    return [event.type for event in result]


def test_a_definition_has_a_name_and_builds_separate_instances():
    @workflow(name="Shown", description="Does little.")
    async def named(message): ...

    assert isinstance(asks, FunctionalWorkflowDefinition)
    assert isinstance(asks.build(), FunctionalWorkflow)
    assert (asks.name, asks.description) == ("asks", None)
    assert (named.build().name, named.build().description) == ("Shown", "Does little.")


async def test_instances_keep_their_runs_apart():
    first, second = doubles_then_asks.build(), doubles_then_asks.build()
    await asyncio.gather(first.run(1), second.run(10))
    assert (await second.run(responses={"auto::0": 5})).get_outputs() == [25]
    assert (await first.run(responses={"auto::0": 1})).get_outputs() == [3]


async def test_a_new_message_replays_nothing_of_the_last_run():
    flow = doubles_then_asks.build()
    await flow.run(1)
    await flow.run(responses={"auto::0": 1})
    assert kinds(await flow.run(1)) == ["executor_invoked", "executor_completed", "request_info"]


async def test_the_context_is_found_by_annotation_and_then_by_name():
    async def annotated(ctx: str, context: RunContext):
        return ctx, context is get_run_context()

    async def first(context: "RunContext", message):
        return message, context is get_run_context()

    async def bare(message, *, ctx):
        return message, ctx is get_run_context()

    async def optional(message, context: RunContext | None = None):
        return message, context is get_run_context()

    for function in (annotated, first, bare, optional):
        assert (await workflow(function).build().run("m")).get_outputs() == [("m", True)]
    assert get_run_context() is None


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({}, "at least one"),
        ({"message": 1, "responses": {"auto::0": 1}}, "Cannot provide both"),
        ({"message": 1, "checkpoint_id": "x"}, "Cannot provide both"),
        ({"checkpoint_id": "x"}, "checkpoint_storage"),
        ({"checkpoint_id": "x", "checkpoint_storage": InMemoryCheckpointStorage()}, "get_latest"),
        ({"responses": {"auto::0": 1}}, "no pending requests"),
        ({"message": 1, "durability": "never"}, "'sync', 'async' or 'exit'"),
    ],
)
async def test_a_call_that_makes_no_sense_is_refused(options, complaint):
    with pytest.raises(ValueError, match=complaint):
        await doubles_then_asks.build().run(**options)


async def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="respones"):
        await doubles_then_asks.build().run(1, respones={})


async def test_a_second_run_of_a_busy_instance_is_refused_and_harms_nothing():
    flow = doubles_then_asks.build()
    paused, refused = await asyncio.gather(flow.run(1), flow.run(2), return_exceptions=True)
    assert paused.get_final_state() is WorkflowRunState.IDLE_WITH_PENDING_REQUESTS
    assert "call build() once for each" in str(refused)
    assert (await flow.run(responses={"auto::0": 1})).get_outputs() == [3]


async def test_a_store_given_to_run_replaces_the_built_one():
    built, given = InMemoryCheckpointStorage(), InMemoryCheckpointStorage()
    await doubles_then_asks.build(checkpoint_storage=built).run(1, checkpoint_storage=given)
    assert await built.get_latest(workflow_name="doubles_then_asks") is None
    latest = await given.get_latest(workflow_name="doubles_then_asks")

    result = await doubles_then_asks.build().run(
        checkpoint_id=latest.checkpoint_id, responses={"auto::0": 1}, checkpoint_storage=given
    )
    assert kinds(result) == ["executor_bypassed", "output"]


@pytest.mark.parametrize(("output", "text"), [("words", "words"), (7, ""), (None, ""), ("", "")])
async def test_text_is_the_output_if_that_is_a_string(output, text):
    @workflow
    async def gives():
        return output

    result = await gives.build().run()
    assert (result.text, result.get_final_state()) == (text, WorkflowRunState.IDLE)
    assert result.get_outputs() == ([] if output is None else [output])


async def test_status_events_are_shown_on_request():
    assert "status" not in kinds(await doubles_then_asks.build().run(1))
    result = await doubles_then_asks.build().run(1, include_status_events=True)
    states = [event.state for event in result if event.type == "status"]
    assert (states[0], states[-1]) == ("IN_PROGRESS", "IDLE_WITH_PENDING_REQUESTS")


async def test_a_stream_keeps_up_with_steps_that_never_wait():
    seen = []

    @step
    async def look(number, ctx):
        return ctx.is_streaming(), seen.count("executor_completed")

    @workflow
    async def looks():
        return [await look(number) for number in range(3)]

    stream = looks.build().run(stream=True)
    assert isinstance(stream, ResponseStream)
    async for event in stream:
        seen.append(event.type)
    assert (await stream.get_final_response()).get_outputs() == [[(True, n) for n in range(3)]]
    assert (await looks.build().run()).get_outputs()[0][0][0] is False


async def test_a_failure_is_streamed_and_then_raised():
    @step(name="fragile")
    async def breaks():
        raise KeyError("gone")

    stream = workflow(breaks).build().run(stream=True)
    with pytest.raises(KeyError):
        await stream.get_final_response()
    result = await stream.get_final_response()
    assert kinds(result) == ["executor_invoked", "executor_failed", "failed"]
    assert (result[1].executor_id, result[1].details.error_type) == ("fragile", "KeyError")
    assert result.get_final_state() is WorkflowRunState.FAILED


async def test_outside_a_workflow_a_step_is_its_function():
    assert await double(2) == 4
    assert step(lambda: threading.current_thread())() is threading.current_thread()
    assert double.__name__ == "double"


async def test_plain_code_runs_again_and_steps_do_not():
    ran = []

    @step
    async def note(what, times=1):
        ran.append(what)
        return len(ran)

    @workflow
    async def repeats(ctx):
        spelt = note("step") if "plain" in ran else note(times=1, what="step")
        counts = [await spelt, await note("step")]
        ran.append("plain")
        await ctx.request_info("?", bool)
        return counts

    flow = repeats.build()
    await flow.run()
    assert (await flow.run(responses={"auto::0": True})).get_outputs() == [[1, 2]]
    assert ran == ["step", "step", "plain", "plain"]


async def test_an_async_function_behind_a_plain_decorator_is_a_step():
    async def original(number):
        return number + 1

    @step
    @functools.wraps(original)
    def decorated(number):
        return original(number)

    @workflow
    async def calls():
        return await decorated(1)

    assert (await calls.build().run()).get_outputs() == [2]


async def test_replay_key_gets_the_arguments_as_they_were_passed():
    given = []

    @step(replay_key=lambda *args, **kwargs: given.append((args, kwargs)) or str(len(given)))
    async def keyed(number, ctx: RunContext, unit=""):
        return ctx

    @workflow
    async def calls(ctx):
        return await keyed(1, unit="m") is await keyed(2, ctx) is ctx and ctx

    (ctx,) = (await calls.build().run()).get_outputs()
    assert given == [((1,), {"unit": "m"}), ((2, ctx), {})]


@pytest.mark.parametrize("key", ["", None, 7])
async def test_replay_key_has_to_give_text(key):
    @step(replay_key=lambda: key)
    async def keyed(): ...

    with pytest.raises(ValueError, match=r"'keyed'.*non-empty string"):
        await workflow(keyed).build().run()


async def test_concurrent_calls_that_cannot_be_told_apart_ask_for_a_replay_key():
    @step
    async def use(thing): ...

    @workflow
    async def calls():
        await asyncio.gather(use(object()), use(object()))

    with pytest.raises(ValueError, match=r"'use'.*replay_key"):
        await calls.build().run()


@pytest.mark.parametrize(
    ("wanted", "given", "received"),
    [
        (Person, {"name": "Mona"}, Person(name="Mona")),
        (Point, {"x": 1}, Point(1)),
        (list[Point], [{"x": 1}], [Point(1)]),
        (Content, "fine", Content.from_text("fine")),
        (Content | None, "fine", Content.from_text("fine")),
        (float, 2, 2.0),
        (Literal["yes", "no"], "no", "no"),
        (bool, False, False),
        (Verdict, {"ok": True}, {"ok": True}),
        (list[Verdict] | None, [{"ok": True, "at": {"x": 1}}], [{"ok": True, "at": Point(1)}]),
    ],
)
async def test_an_answer_is_coerced_to_the_declared_type(wanted, given, received):
    flow = asks.build()
    await flow.run(wanted)
    ((answer,),) = (await flow.run(responses={"it": given})).get_outputs()
    assert (answer, type(answer)) == (received, type(received))


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        (int, "5"),
        (bool, "no"),
        (str, 5),
        (Person, {}),
        (Point, object()),
        (Literal["yes"], "y"),
        (Verdict, {"ok": "yes"}),
    ],
)
async def test_an_answer_that_does_not_fit_is_refused_and_none_is_let_through(
    wanted, given, caplog
):
    flow = asks.build()
    await flow.run(wanted)
    with pytest.raises(ValueError, match="still open"):
        await flow.run(responses={"it": given})
    assert (await flow.run(responses={"it": None})).get_outputs() == [[None]]
    assert [record.levelname for record in caplog.records] == ["WARNING"]


async def test_with_no_store_values_need_not_be_json():
    lock = threading.Lock()

    @step
    async def gives():
        return lock

    @workflow
    async def keeps(ctx):
        ctx.set_state("lock", await gives())
        await ctx.request_info(lock, bool)
        return ctx.get_state("lock")

    flow = keeps.build()
    await flow.run()
    assert (await flow.run(responses={"auto::0": True})).get_outputs() == [lock]
    with pytest.raises(TypeError, match=r"step 'gives'.*JSON"):
        await keeps.build(checkpoint_storage=InMemoryCheckpointStorage()).run()


async def test_with_a_store_state_has_to_be_json():
    @workflow
    async def keeps(ctx):
        ctx.set_state("things", object())

    with pytest.raises(ValueError, match=r"'things'.*JSON"):
        await keeps.build(checkpoint_storage=InMemoryCheckpointStorage()).run()


async def test_custom_events_take_their_place_among_the_others():
    @workflow
    async def reports(ctx):
        await double(1)
        await ctx.add_event(WorkflowEvent("progress", data=50))
        return "done"

    result = await reports.build().run()
    assert [(event.type, event.data) for event in result][1:] == [
        ("executor_completed", 2),
        ("progress", 50),
        ("output", "done"),
    ]


async def test_a_timeout_holds_for_every_attempt(monkeypatch):
    attempts, loop = [], asyncio.get_running_loop()
    call_later = loop.call_later
    monkeypatch.setattr(loop, "call_later", lambda s, *a, **k: call_later(s / 3600, *a, **k))

    @step(timeout=120, retry=Retry(2, on=(Unavailable, StepTimeout), backoff=0))
    async def hangs():
        attempts.append(1)
        await asyncio.Event().wait()

    with pytest.raises(StepTimeout):
        await workflow(hangs).build().run()
    assert len(attempts) == 2


async def test_a_step_that_catches_its_timeout_leaves_later_timeouts_in_force():
    @step(timeout=0.001)
    async def hangs(catch):
        try:
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            if not catch:
                raise

    @workflow
    async def twice():
        await hangs(catch=True)
        await hangs(catch=False)

    with pytest.raises(StepTimeout):
        await twice.build().run()


@pytest.mark.parametrize("stopped_by", ["budget", "caller"])
async def test_steps_that_never_wait_can_still_be_stopped(stopped_by):
    calls = []

    @step
    async def instant():
        calls.append(1)
        if stopped_by == "caller":
            asyncio.get_running_loop().call_soon(running.cancel)

    @workflow(budget=Budget(seconds=0) if stopped_by == "budget" else None)
    async def busy():
        for _ in range(200):
            await instant()

    running = asyncio.create_task(busy.build().run())
    with pytest.raises(BudgetExceeded if stopped_by == "budget" else asyncio.CancelledError):
        await running
    assert len(calls) < 200


def test_a_step_needs_a_name():
    with pytest.raises(TypeError, match="name="):
        step(functools.partial(print))


async def test_a_workflow_built_on_the_callers_store_is_part_of_its_run():
    storage = InMemoryCheckpointStorage()

    @workflow
    async def outer():
        return (await doubles_then_asks.build(checkpoint_storage=storage).run(1)).get_outputs()

    flow = outer.build(checkpoint_storage=storage)
    await flow.run()
    result = await flow.run(responses={"auto::0": 1})
    assert (kinds(result), result.get_outputs()) == (["executor_bypassed", "output"], [[3]])
