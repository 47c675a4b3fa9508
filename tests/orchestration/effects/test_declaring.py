"""How a developer writes an effect, and the mistakes that are caught."""

import os
import subprocess
import sys
from datetime import date

import pytest
from pydantic import BaseModel

from orchestration import InMemoryCheckpointStorage, Invalid, Unknown, effect, step, workflow
from orchestration.effects import Destination, EffectMisused, Receipt, explain, senders
from orchestration.effects.signatures import as_receipt


class Visit(BaseModel):
    who: str
    day: date


@pytest.mark.parametrize(
    ("answer", "receipt"),
    [
        ("B1", Receipt("B1")),
        (7, Receipt("7")),
        (None, Receipt("key")),
        ({"id": 7, "note": "a\x00b"}, Receipt("7", {"id": 7, "note": "a\ufffdb"})),
        ({"fee": float("nan")}, Receipt("key", {"fee": "nan"})),
        (Receipt("B1", {"day": date(2027, 3, 1)}), Receipt("B1", {"day": "2027-03-01"})),
    ],
)
def test_whatever_a_sender_returns_becomes_a_storable_receipt(answer, receipt):
    assert as_receipt(answer, "key") == receipt


@pytest.mark.parametrize("storage", [None, InMemoryCheckpointStorage()], ids=["none", "memory"])
async def test_a_run_without_the_database_store_still_acts_once(database, storage):
    sent = []

    @effect(key=lambda visit: f"visit:{visit.who}")
    async def announce(visit: Visit):
        sent.append(visit)
        return "V1"

    @workflow
    async def flow(visit: Visit) -> str:
        return (await announce(visit)).id

    visit = Visit(who="Kim", day=date(2027, 3, 1))
    for _ in range(2):
        assert (await flow.build(checkpoint_storage=storage).run(visit)).text == "V1"
    assert sent == [visit]


async def test_a_caller_that_cannot_wait_for_a_person_is_told_that_it_is_unknown(peer):
    peer.script = ["lose_reply"]
    act = peer.declare()
    for _ in range(2):
        with pytest.raises(Unknown):
            await act({"n": 1})
    assert len(peer.sends) == 1


async def test_a_key_serves_one_payload_and_one_effect(peer):
    act = peer.declare()
    await act({"n": 1, "sum": 9})
    with pytest.raises(EffectMisused, match="another payload"):
        await act({"n": 1, "sum": 900})
    with pytest.raises(EffectMisused, match="belongs to the effect"):
        await peer.declare()({"n": 1, "sum": 9})
    assert len(peer.sends) == 1


async def test_an_effect_inside_a_step_is_an_error(peer):
    act = peer.declare()

    @step
    async def wrapped() -> None:
        await act({"n": 1})

    @workflow
    async def flow(_: str) -> None:
        await wrapped()

    with pytest.raises(EffectMisused, match="inside a step"):
        await flow.build().run("")
    assert peer.sends == []


@pytest.mark.parametrize(
    ("options", "intent", "error"),
    [
        ({"key": lambda intent: None}, {"n": 1}, EffectMisused),
        ({"key": lambda intent: "k" * 501}, {"n": 1}, EffectMisused),
        ({"guard": lambda intent: False}, {"n": 1}, EffectMisused),
        ({}, {"n": 1, "file": object()}, EffectMisused),
        ({}, {"n": 1, "text": "a\x00b"}, Invalid),
    ],
)
async def test_a_bad_key_guard_or_payload_sends_nothing(peer, options, intent, error):
    with pytest.raises(error):
        await peer.declare(**options)(intent)
    assert peer.sends == []


def test_a_promise_of_lookups_needs_the_function():
    with pytest.raises(EffectMisused, match="lookup"):
        effect(key=str, destination=Destination("rooms", lookup=True))(lambda payload: None)


def test_without_django_the_error_names_the_remedy():
    code = "import asyncio, orchestration as o; asyncio.run(o.effect(key=str)(lambda n: n)(1))"
    environment = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, env=environment)
    assert b"Django must be set up" in ran.stderr


def test_the_explanation_follows_the_promises():
    assert "not sent again" in explain(Destination("d"))
    assert "not found 60 seconds" in explain(Destination("d", lookup=True, settles_within=60))
    assert "up to 80 seconds" in explain(Destination("d", deduplicates_for=100))
    assert "not remembered long enough" in explain(Destination("d", deduplicates_for=5))


@pytest.mark.skipif(not senders.LINUX, reason="Start times are read from /proc")
def test_a_sender_is_gone_only_when_that_is_certain():
    space, pid, started = senders.this_process().split()
    child = subprocess.Popen([sys.executable, "-S", "-c", ""])
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    assert senders.is_gone(f"{space} {child.pid} ")
    child.wait()
    assert senders.is_gone(f"{space} {child.pid} 1")
    assert senders.is_gone(f"{space} {pid} {int(started) - 1}")
    assert not senders.is_gone(senders.this_process())
    assert not senders.is_gone(f"another-container {child.pid} 1")
