"""A destination's limits. They live in the database, so separate runs stand for workers."""

from datetime import timedelta
from itertools import pairwise

import pytest

from orchestration import Unavailable
from orchestration.effects import Destination, clock, traffic
from orchestration.models.operations import Attempt, DestinationState, Operation
from tests.orchestration.effects.rig import Peer, operation, outcome, reaches


@pytest.fixture
def stopped_clock(database, monkeypatch):
    now = clock.now()
    monkeypatch.setattr(clock, "now", lambda: now)


def test_no_more_calls_run_at_once_than_the_cap(peer):
    peer.takes = 0.1
    act = peer.declare({"concurrency": 2})
    assert len({outcome(run) for run in [act.start(n) for n in range(8)]}) == 8
    assert peer.busiest <= 2
    assert DestinationState.objects.get().calls == {}


def test_new_sends_leave_up_to_half_the_places_to_doubts_that_wait(database):
    def granted(*keys, lane="send"):
        return [traffic.admit(Destination("peer", concurrency=4), k, lane).granted for k in keys]

    for key in "xyz":
        Operation.objects.create(
            key=key, destination="peer", state="unknown", queued=True, intent={}, payload={}
        )
    assert granted("a", "b", "c") == [True, True, False]
    assert granted("x") + granted("y", "z", lane="lookup") == [True, True, False]


def test_the_rate_limit_hands_out_spaced_turns(stopped_clock):
    destination = Destination("peer", rate=2, concurrency=100)
    tickets = [traffic.admit(destination, f"key{n}", "send") for n in range(10)]
    turns = [ticket.at for ticket in tickets if ticket.granted]
    assert len(turns) == 3
    assert all(b - a >= timedelta(seconds=0.5) for a, b in pairwise(turns))


def test_retry_after_holds_every_operation_of_that_destination_and_no_other(peer):
    peer.script = [Unavailable("Too many requests", retry_after=600)]
    act = peer.declare()
    act.start(1)
    reaches("pending", 1)
    act.start(2)
    reaches("pending", 2)
    assert outcome(Peer().declare({"name": "other"}).start(3)) == "B1"
    assert len(peer.sends) == 1
    assert operation(2).next_at >= Attempt.objects.earliest("id").ended_at + timedelta(seconds=600)


def test_a_destination_that_is_down_gets_one_call_at_a_time(stopped_clock):
    destination = Destination("peer")
    for _ in range(traffic.SHAKY + 3):
        traffic.reopen("peer")
        traffic.release(destination, "a", traffic.admit(destination, "a", "send"), "unavailable")
    assert traffic.admit(destination, "a", "send").down
    assert traffic.admit(destination, "c", "lookup").granted
    traffic.reopen("peer")
    probe = traffic.admit(destination, "a", "send")
    assert probe.granted and not traffic.admit(destination, "b", "send").granted
    traffic.release(destination, "a", probe, "done")
    assert traffic.admit(destination, "b", "send").granted


def test_lost_replies_do_not_halt_a_destination_whose_lookups_find_the_bookings(peer):
    peer.script = ["lose_reply"]
    DestinationState.objects.create(name="peer", send_failures=traffic.SHAKY + 5)
    assert outcome(peer.declare({"lookup": True}).start()) == "B1"
    tickets = [traffic.admit(Destination("peer"), key, "send") for key in "ab"]
    assert all(ticket.granted for ticket in tickets)


def test_calls_that_fail_together_count_as_one_failure(database):
    destination = Destination("peer")
    for key, ticket in [(key, traffic.admit(destination, key, "send")) for key in "abcdef"]:
        traffic.release(destination, key, ticket, "unavailable")
    assert DestinationState.objects.get().send_failures == 1
