import asyncio
import json

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from loans.reading import read_request
from loans.reading.config import ModelConfig
from tests.loans.reading.model_server import (
    HANG,
    HANG_UP,
    anthropic_calls,
    calls,
    drafts,
    fails,
    says,
)
from tests.support.desk import at, booked

pytestmark = pytest.mark.usefixtures("shelf")
NOON = at(3, hour=12)
DAY = NOON.date()
CAMERA = drafts("EOS 90D", start_date=DAY, end_date=DAY, reason="Open day")


def read(text="a tripod tomorrow", earlier=None):
    return asyncio.run(read_request(text, now=timezone.now(), earlier=earlier))


def outcome(reading):
    return reading.reader, reading.fell_back, [item.model for item in reading.items]


BY_THE_MODEL = ("model", False, ["EOS 90D"])
FALLEN_BACK = ("builtin", True, ["MK190X3"])


def test_the_model_searches_and_checks_availability_but_sees_nothing_of_anyone(model, cast):
    loan = booked(cast.colleague, start=NOON, reason="A private matter")
    server = model(
        calls("search_catalogue", words="كاميرا"),
        calls("check_availability", model="eos 90d", first_day=DAY, last_day=DAY),
        CAMERA,
    )
    reading = read("what Sam had last time")

    assert outcome(reading) == BY_THE_MODEL
    assert (reading.start_date, reading.reason, reading.ask) == (DAY, "Open day", [])
    assert set(reading.versions) == {"reader", "model", "prompt", "tools"}
    first, _, last = server.received
    assert first["response_format"]["type"] == "json_schema"
    assert "EOS 90D" not in json.dumps(first)
    found, free = (json.loads(m["content"]) for m in last["messages"] if m["role"] == "tool")
    assert [entry["model"] for entry in found] == ["EOS 90D"]
    assert free == {"model": "EOS 90D", "free": 1}
    for private in ("colleague", "private matter", loan.reference.lower()):
        assert private not in json.dumps(server.received).lower()


@pytest.mark.parametrize(
    "fault",
    [
        fails(429),
        fails(503),
        says("Certainly! Here is your draft."),
        drafts("Hasselblad X2D"),
        drafts({"model": "EOS 90D", "tag": "CAM-99"}),
        drafts({"model": "EOS 90D", "quantity": -1}),
        drafts("EOS 90D", approved=True),
        calls("approve_loan"),
    ],
    ids=["429", "503", "prose", "invented", "no such tag", "count", "extra field", "no such tool"],
)
def test_a_fault_is_retried_a_bounded_number_of_times_and_then_the_builtin_reader_reads(
    model, fault
):
    server = model(fault, CAMERA, fault, retries=1)
    assert outcome(read()) == BY_THE_MODEL
    assert outcome(read()) == FALLEN_BACK
    assert len(server.received) == 4


@pytest.mark.parametrize(
    ("reply", "table", "most_calls"),
    [
        (HANG, {"timeout": 0.2}, 2),
        (HANG_UP, {"retries": 0}, 1),
        (fails(401), {}, 1),
        ((200, b"<html>Sign in to this network</html>"), {}, 1),
        ((200, {"choices": []}), {}, 1),
        (calls("search_catalogue", words="tripod"), {"max_calls": 3}, 3),
        (calls("search_catalogue", tokens=600, words="tripod"), {"max_tokens": 1000}, 2),
    ],
    ids=["timeout", "reset", "401", "not JSON", "no choices", "tool loop", "tokens"],
)
def test_a_model_that_gives_no_answer_within_its_limits_is_left(
    model, caplog, reply, table, most_calls
):
    server = model(reply, api_key="sk-secret", **table)
    assert outcome(read()) == FALLEN_BACK
    assert len(server.received) <= most_calls
    assert "local gave no reading" in caplog.text
    assert "sk-secret" not in caplog.text


def test_a_models_impossible_dates_become_questions(model):
    model(
        drafts("EOS 90D", start_date="2001-01-01", end_date="2001-01-01"),
        drafts("EOS 90D", start_date=at(5).date(), end_date=DAY),
    )
    assert (read().ask, read().ask) == (["start", "end"], ["end"])


def test_an_answer_reaches_the_model_with_the_draft_that_it_answers(model):
    server = model(drafts("EOS 90D", ask=["start", "end"]), CAMERA)
    assert read("in two days", earlier=read("a camera")).ask == []
    sent = json.loads(server.received[1]["messages"][-1]["content"])
    assert (sent["request"], sent["earlier"]["ask"]) == ("in two days", ["start", "end"])


def test_a_key_in_the_environment_never_goes_to_another_server(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    server = model(CAMERA)
    read()
    assert "sk-for-openai" not in str(server.headers[0])


def test_anthropics_protocol(model):
    draft = {"items": [{"model": "EOS 90D"}], "ask": ["start", "end"]}
    model(anthropic_calls("final_result", **draft), name="anthropic:local", api_key="k")
    assert outcome(read()) == BY_THE_MODEL


@pytest.mark.parametrize("text", [" \n", "a tripod " * 500], ids=["empty", "overlong"])
def test_empty_or_overlong_text_is_refused_and_not_sent(model, text):
    server = model(CAMERA)
    with pytest.raises(ValidationError, match=r"Say what you need|at most 4000"):
        read(text)
    assert server.received == []


def test_a_name_must_say_where_the_text_goes():
    with pytest.raises(ValueError, match="url must give"):
        ModelConfig(name="llama3.2")
    assert ModelConfig(name="qwen3:8b", url="http://localhost:11434/v1").model_name == "qwen3:8b"
