"""Unknown outcomes, under each promise."""

import threading
import time
from datetime import timedelta

import pytest

from orchestration import Destination, Invalid, Stale, Unavailable, effect, stops, workflow
from orchestration.effects import actions, clock, rules
from orchestration.effects.queries import for_a_person, may_still_land
from orchestration.models import Operation
from tests.orchestration.effects.rig import (
    Frozen,
    eventually,
    operation,
    outcome,
    outcomes_of,
    reaches,
)

LOOKUP = {"lookup": True}
SETTLES = {"lookup": True, "settles_within": 0.2}
DEDUPLICATES = {"deduplicates_for": 3600}


@pytest.mark.parametrize("promises", [LOOKUP, SETTLES, DEDUPLICATES, SETTLES | DEDUPLICATES])
def test_a_lost_reply_is_settled_without_a_person(peer, promises):
    peer.script = ["lose_reply"]
    assert outcome(peer.declare(promises).start()) == "B1"
    assert peer.changes == ["sending", "unknown", "done"]
    assert len(peer.records) == 1
    assert len(peer.sends) == (1 if "lookup" in promises else 2)


def test_with_no_promise_a_person_decides_and_nothing_is_resent(peer):
    peer.script = ["lose_reply"]
    peer.declare().start()
    waiting = reaches("needs_review")
    assert (waiting.why, waiting.next_at) == ("operation.why.no_promise", None)
    assert list(for_a_person()) == [waiting]
    assert len(peer.sends) == 1


def test_a_routine_action_with_an_unknown_outcome_is_only_recorded(peer):
    peer.script = ["lose_reply"]
    act = peer.declare(when_unknown="record")
    assert [outcome(act.start()), outcome(act.start())] == ["Unknown", "Unknown"]
    assert (operation().state, len(peer.sends), list(for_a_person())) == ("unconfirmed", 1, [])


def test_a_reply_that_takes_too_long_is_unknown(peer):
    peer.script = ["hang"]
    assert outcome(peer.declare(LOOKUP | {"timeout": 0.3}).start()) == "B1"
    assert outcomes_of() == ["unknown"]


def test_absence_is_proven_only_after_the_settling_time(peer):
    peer.script = ["lose_request"]
    assert outcome(peer.declare(SETTLES).start()) == "B1"
    first, second = operation().attempts.all()
    proof = operation().lookups.last()
    assert first.ended_at + timedelta(seconds=0.2) <= proof.started_at < second.started_at


@pytest.mark.parametrize("promises", [LOOKUP, {"lookup": True, "settles_within": 600}])
def test_a_request_lands_after_a_lookup_found_nothing(peer, promises):
    peer.script = ["land_late"]
    run = peer.declare(promises).start()
    eventually(lambda: len(peer.lookups) >= 2)
    assert operation().state == ("unknown" if "settles_within" in promises else "needs_review")
    peer.land()
    assert outcome(run) == "B1"
    assert len(peer.sends) == len(peer.records) == 1


def test_a_keys_retention_has_lapsed(peer, admin, later):
    peer.script = ["lose_reply"]
    act = peer.declare(DEDUPLICATES, on_change=lambda: stops.stop("restore", "", "Hold", admin))
    act.start()
    reaches("unknown")
    # Still remembered, but a repeat might not arrive before it is forgotten.
    later(3590)
    stops.resume("restore", "", "Go on", admin)
    assert reaches("needs_review").why == "operation.why.key_lapsed"
    assert len(peer.sends) == 1


@pytest.mark.parametrize("refusal", [Invalid("Already booked"), Stale("Out of date")])
def test_a_retry_is_refused_after_an_unknown_attempt(peer, refusal):
    peer.script = ["lose_reply", refusal]
    peer.declare(DEDUPLICATES).start()
    assert reaches("needs_review").why == "operation.why.resend_refused"
    assert "failed" not in peer.changes and len(peer.sends) == 2


def test_an_unprocessed_retry_does_not_clear_the_doubt(peer):
    peer.script = ["lose_reply", Unavailable()]
    assert outcome(peer.declare(DEDUPLICATES).start()) == "B1"
    assert peer.changes == ["sending", "unknown", "done"]


def revoked_after_the_first(intent, operation):
    if operation:
        raise Stale("Revoked")


def test_a_repeat_is_sent_only_while_the_guard_passes(peer):
    peer.script = ["lose_reply"]
    peer.declare(DEDUPLICATES, guard=revoked_after_the_first).start()
    assert reaches("needs_review").why == "operation.why.resend_refused"
    assert len(peer.sends) == 1


def test_a_revoked_operation_fails_only_once_its_absence_is_proven(peer):
    peer.script = ["lose_request"]
    act = peer.declare(
        SETTLES | DEDUPLICATES | {"settles_within": 1}, guard=revoked_after_the_first
    )
    assert outcome(act.start()) == "Stale"
    assert peer.changes == ["sending", "unknown", "pending", "failed"]
    assert peer.records == []


def test_found_twice_goes_to_a_person_and_stays_there_if_both_vanish(peer, later):
    peer.records = [{"id": "B0", "key": "order:1"}]
    peer.script = ["lose_reply"]
    peer.declare(SETTLES).start()
    assert reaches("needs_review").detail == "Found twice"
    peer.records.clear()
    later(10)
    eventually(operation().lookups.filter(result="not_found").exists)
    assert (operation().state, len(peer.sends)) == ("needs_review", 1)


def test_not_found_proves_nothing_while_a_frozen_sender_may_still_send(peer, monkeypatch, later):
    act = peer.declare(SETTLES)
    frozen = Frozen(act, peer, monkeypatch)
    act.start()
    reaches("unknown")
    later(rules.REVIEW_AFTER + 1)
    assert reaches("needs_review").why == "operation.why.sender_silent"
    assert may_still_land(operation()) and peer.lookups and not peer.sends
    frozen.thaw()
    assert operation().state == "done"
    assert outcome(act.start()) == "B1" == operation().receipts.get().external_id
    assert len(peer.records) == 1


def test_a_blocking_sender_has_not_ended_until_its_thread_returns(peer, monkeypatch, settings):
    settings.ORCHESTRATION = {"shutdown_seconds": 0.1}
    monkeypatch.setattr("orchestration.effects.traffic.GRACE", 1)
    go_on = threading.Event()

    @effect(
        key=lambda n: f"order:{n}",
        destination=Destination("peer", timeout=0.1, lookup=True, settles_within=0),
        lookup=peer.look_up,
    )
    def send(n, key):
        peer.sends.append(time.monotonic())
        go_on.wait(60)
        return peer.accept(n, key)

    async def release_after_two_lookups(payload, key):
        if len(peer.lookups) == 2:
            go_on.set()
        return await peer.look_up(payload, key)

    send.lookup.function = release_after_two_lookups

    @workflow(name="blocking")
    async def flow(n: int) -> str:
        return (await send(n)).id

    assert outcome(flow.start(1)) == "B1"
    assert len(peer.sends) == 1


def test_lookups_go_on_while_sends_are_stopped(peer, admin):
    peer.script = ["land_late"]
    run = peer.declare(LOOKUP).start()
    reaches("needs_review")
    stops.stop("destination", "peer", "Maintenance", admin)
    peer.land()
    assert outcome(run) == "B1"


def test_forty_unknown_outcomes_from_an_outage_clear_once_the_destination_is_back(peer):
    peer.outage, peer.takes = "lose_reply", 0.5
    act = peer.declare({"lookup": True, "settles_within": 1, "concurrency": 40})
    runs = [act.start(n) for n in range(40)]
    eventually(lambda: Operation.objects.filter(state="unknown").count() == 40)
    # Half of the requests never arrived.
    peer.records[:] = [record | {"id": f"A{n}"} for n, record in enumerate(peer.records[:20])]
    peer.outage, peer.takes = None, 0
    assert len({outcome(run) for run in runs}) == 40
    assert len(peer.records) == len({record["key"] for record in peer.records}) == 40
    assert "needs_review" not in peer.changes


def test_a_keys_life_does_not_begin_with_a_refused_connection(peer, monkeypatch):
    peer.script = [Unavailable("No connection could be made", retry_after=600), "lose_reply"]
    run = peer.declare({"deduplicates_for": 600}).start()
    reaches("pending")
    real = clock.now
    monkeypatch.setattr(clock, "now", lambda: real() + timedelta(seconds=700))
    actions.hurry(Operation.objects.all())
    eventually(lambda: len(peer.sends) >= 2)
    actions.hurry(Operation.objects.all())
    assert outcome(run) == "B1"
