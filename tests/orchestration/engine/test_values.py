"""What a store keeps of values and exceptions."""

from collections import Counter, OrderedDict, defaultdict
from dataclasses import dataclass
from datetime import UTC
from enum import StrEnum
from zoneinfo import ZoneInfo

import pytest
from django.utils.safestring import SafeString
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from orchestration import InMemoryCheckpointStorage, NotJson, step, workflow
from orchestration.values.codec import Codec, decode

CODEC = Codec(1_000_000)


class Colour(StrEnum):
    RED = "red"


class Upload(BaseModel):
    tags: set[str]
    content: bytes


@dataclass
class Box:
    inside: object


class Refused(Exception):
    def __init__(self, code, *, advice):
        super().__init__(f"Refused with {code}")
        self.code, self.advice = code, advice


KEYS = st.sampled_from(["$", "v", "\0"]) | st.text(max_size=3) | st.integers() | st.dates()
VALUES = st.recursive(
    KEYS
    | st.none()
    | st.booleans()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.decimals(allow_nan=False)
    | st.uuids()
    | st.timedeltas()
    | st.datetimes(timezones=st.sampled_from([None, UTC]))
    | st.sampled_from([Colour.RED, Counter("aab"), OrderedDict(a=1), defaultdict(list, a=[1])])
    | st.just(Upload(tags={"a", "b"}, content=b"x")),
    lambda inner: st.one_of(
        st.lists(inner), st.tuples(inner), st.dictionaries(KEYS, inner), st.builds(Box, inner)
    ),
    max_leaves=8,
)


@given(VALUES)
def test_a_value_comes_back_as_it_went_in(value):
    stored, live = CODEC.encode(value, "It")
    replayed = decode(stored, "It")
    assert live == replayed == value
    assert type(live) is type(replayed) is type(value)


@pytest.mark.parametrize(
    ("value", "base"), [(defaultdict(lambda: 1, a=[1]), dict), (SafeString("<b>"), str)]
)
def test_a_subclass_of_a_json_type_comes_back_as_that_type(value, base):
    _, live = CODEC.encode(value, "It")
    assert (live, type(live)) == (value, base)


@pytest.mark.parametrize(
    "value", [{1}, b"x", float("nan"), "\ud800", Box({1}), Box(print), ZoneInfo("UTC")]
)
def test_a_value_that_would_not_come_back_is_refused(value):
    with pytest.raises(NotJson, match="It cannot be stored"):
        CODEC.encode(value, "It")


def test_a_value_that_contains_itself_is_refused():
    (loop := []).append(loop)
    with pytest.raises(NotJson):
        CODEC.encode(loop, "It")


async def test_a_caught_exception_comes_back_with_its_class_and_attributes():
    @step
    async def refuses():
        raise Refused(409, advice={"wait": 3})

    @workflow
    async def catches(ctx):
        try:
            await refuses()
        except Refused as error:
            await ctx.request_info("Go on?", bool)
            return str(error), error.code, error.advice

    flow = catches.build(checkpoint_storage=InMemoryCheckpointStorage())
    await flow.run()
    result = await flow.run(responses={"auto::0": True})
    assert result.get_outputs() == [("Refused with 409", 409, {"wait": 3})]
