"""A failure that the workflow caught reads the same on replay."""

import pytest
from pydantic import BaseModel, Field, field_validator
from pydantic_core import PydanticCustomError

from orchestration import InMemoryCheckpointStorage, step, workflow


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
            await report(f"{error!r}, from {error.__cause__!r}")
        return await ctx.request_info("Seen?", str, request_id="seen")

    storage = InMemoryCheckpointStorage()
    flow = reports.build(checkpoint_storage=storage)
    await flow.run()
    assert (await flow.run(responses={"seen": "yes"})).text == "yes"
    assert len(reported) == 1
    assert "secret" not in str([c.to_dict() for c in await storage.history(flow.run_id)])
