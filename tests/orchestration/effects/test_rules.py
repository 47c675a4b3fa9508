"""Whatever the evidence, a send is allowed only where it cannot act a second time."""

from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from orchestration.effects import Destination
from orchestration.effects.clock import after
from orchestration.effects.rules import Evidence
from orchestration.models.operations import Attempt, Lookup, Operation

START = datetime(2027, 3, 1, tzinfo=UTC)
seconds = st.integers(0, 60)
destinations = st.builds(
    Destination,
    name=st.just("peer"),
    lookup=st.booleans(),
    settles_within=st.none() | seconds,
    deduplicates_for=st.none() | st.integers(1, 400),
)
tries = st.tuples(st.sampled_from(["", "unknown", "unavailable", "invalid"]), seconds, seconds)


@st.composite
def doubts(draw):
    """An operation in doubt, and a moment no earlier than anything recorded about it."""
    history = draw(st.lists(tries, min_size=1, max_size=4))
    history[draw(st.integers(0, len(history) - 1))] = (draw(st.sampled_from(["", "unknown"])), 1, 1)
    attempts, now = [], START
    for number, (outcome, gap, length) in enumerate(history, 1):
        began = after(now, gap)
        now = after(began, length)
        attempt = Attempt(number=number, outcome=outcome, started_at=began, due_at=now)
        attempt.ended_at = now if outcome else None
        attempts.append(attempt)
    now, lookups = after(now, draw(st.integers(0, 200))), {}
    for result in draw(st.sets(st.sampled_from(["not_found", "mismatch", "no_answer"]))):
        asked = max(after(now, -draw(seconds)), attempts[0].started_at)
        number = sum(attempt.started_at <= asked for attempt in attempts)
        lookups[result] = Lookup(
            result=result, started_at=asked, ended_at=now, after_attempt=number
        )
    operation = Operation(key="k", state="unknown", attempt_count=len(attempts))
    return Evidence(operation, draw(destinations), attempts, lookups), now


@given(doubts())
def test_absence_is_never_proven_while_a_request_could_still_land(doubt):
    evidence, _ = doubt
    if evidence.proven_absent:
        asked, promised = evidence.lookups["not_found"].started_at, evidence.destination
        assert promised.lookup and "mismatch" not in evidence.lookups
        for attempt in evidence.attempts:
            assert attempt.outcome
            if attempt.outcome == "unknown":
                assert after(attempt.ended_at, promised.settles_within) <= asked


@given(doubts())
def test_a_repeat_in_doubt_lands_before_the_key_is_forgotten(doubt):
    evidence, now = doubt
    if "send" in evidence.calls(now):
        promised = evidence.destination
        lands_by = after(now, promised.timeout + (promised.settles_within or 0))
        assert lands_by < after(evidence.attempts[0].started_at, promised.deduplicates_for)


@given(doubts())
def test_a_doubt_is_either_with_a_person_or_has_a_next_step_and_a_deadline(doubt):
    evidence, now = doubt
    assert evidence.why_a_person(now) or (evidence.calls(now) and evidence.turning_points(now))
    assert ("lookup" in evidence.calls(now)) == evidence.destination.lookup
