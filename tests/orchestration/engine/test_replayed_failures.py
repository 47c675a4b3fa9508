"""A failure that the workflow caught reads the same on replay."""

from typing import Literal

import pytest
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, field_validator
from pydantic_core import PydanticCustomError

from orchestration import InMemoryCheckpointStorage, step, workflow
from orchestration.values import exceptions


class Order(BaseModel):
    count: int = Field(gt=0)
    lines: list[str] = []

    @field_validator("count")
    @classmethod
    def is_small(cls, count):
        if count == 13:
            raise PydanticCustomError("unlucky", "Not {count}", {"count": count})
        if count > 99:
            raise ValueError("too many")
        return count


class Login(BaseModel, hide_input_in_errors=True):
    pin: int


def raises(error):
    raise error


def caused():
    raise RuntimeError("outer") from KeyError("inner")


def large_group():
    raise ExceptionGroup("many", [ValueError("x" * 10_000) for _ in range(12)])


def own_cause():
    group = ExceptionGroup("first", [member := ValueError("member")])
    member.__cause__ = group
    raise group


@pytest.mark.parametrize(
    "fails",
    [
        caused,
        large_group,
        own_cause,
        lambda: Order(count="five", lines=[1]),
        lambda: Order(count=0),
        lambda: Order(count=13),
        lambda: Order(count=100),
        lambda: Order.model_validate_json('{"lines": 5}'),
        lambda: Login(pin="secret"),
        lambda: Order(count=object),
        lambda: Order(count="x" * 200_000),
        lambda: Order(count="\ud83d"),
        lambda: raises(ValueError({"name": "\ud83d"})),
        lambda: raises(ValueError("half \ud83d")),
        lambda: raises(KeyError(frozenset({1}))),
        lambda: raises(OSError(2, "No such file", "from", None, "to")),
    ],
)
async def test_a_later_step_that_was_given_the_failures_text_does_not_run_again(fails):
    reported = []

    @step
    async def attempt():
        fails()

    @step
    async def report(text):
        reported.append(text)

    @workflow
    async def reports(ctx):
        try:
            await attempt()
        except Exception as error:
            await report(f"{error!r}: {error}, from {error.__cause__!r}")
        return await ctx.request_info("Seen?", str, request_id="seen")

    storage = InMemoryCheckpointStorage()
    flow = reports.build(checkpoint_storage=storage)
    await flow.run()
    assert (await flow.run(responses={"seen": "yes"})).text == "yes"
    assert len(reported) == 1
    assert "secret" not in str([c.to_dict() for c in await storage.history(flow.run_id)])


def test_a_validation_error_too_long_to_keep_replays_with_its_first_problems():
    with pytest.raises(ValidationError) as raised:
        TypeAdapter(list[Literal["a" * 1000]]).validate_python(["z"] * 200)
    kept = exceptions.restore(exceptions.record(raised.value), "It").errors()
    assert kept and kept == raised.value.errors()[: len(kept)]
