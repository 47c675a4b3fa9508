"""The same behaviour on the memory store, on PostgreSQL in process, and on a Celery worker."""

import pytest

from orchestration import (
    BadAnswer,
    DatabaseCheckpointStorage,
    InMemoryCheckpointStorage,
    Invalid,
    RunHeld,
    WorkflowRunState,
)
from tests.orchestration.engine import flows
from tests.orchestration.engine.drivers import InProcess, OnWorker, celery_worker
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def worker(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), celery_worker():
        yield


@pytest.fixture(params=["memory", "postgresql", "worker"])
def engine(request):
    if request.param == "memory":
        return InProcess(InMemoryCheckpointStorage())
    if request.param == "worker":
        request.getfixturevalue("worker")
    request.getfixturevalue("database")
    return OnWorker() if request.param == "worker" else InProcess(DatabaseCheckpointStorage())


def test_a_run_pauses_for_a_typed_answer_and_repeats_no_step(engine, tally):
    paused = engine.start(flows.reviewed, tally)
    assert paused.events.get_final_state() is WorkflowRunState.IDLE_WITH_PENDING_REQUESTS
    assert paused.questions == {"review": {"draft": "DRAFT"}}
    assert paused.events.get_request_info_events()[0].response_type is flows.Verdict

    done = engine.answer({"review": {"approved": True, "by": "Mona"}})

    assert (done.events.text, done.events.get_final_state()) == ("SEND Mona", WorkflowRunState.IDLE)
    assert (tally["draft"], tally["send"]) == (1, 1)


@pytest.mark.parametrize("responses", [{"review": "yes"}, {"review": {}}, {"other": True}])
def test_a_wrong_answer_is_refused_and_the_question_stays_open(engine, tally, responses):
    engine.start(flows.reviewed, tally)
    with pytest.raises(ValueError, match="review"):
        engine.answer(responses)
    assert engine.answer({"review": {"approved": False}}).output == "dropped"


def test_values_come_back_from_the_journal_with_their_types(engine, tally):
    (shown,) = engine.start(flows.typed, tally).questions.values()
    assert "Quote(day=datetime.date(2027, 3, 1), prices=(1, 2))" in shown
    assert engine.answer({"auto::0": "noted"}).output == [shown, "noted"]


@pytest.mark.parametrize("flow", [flows.asks_in_gather, flows.asks_in_group])
def test_parallel_questions_surface_together_and_are_answered_in_any_order(engine, tally, flow):
    paused = engine.start(flow, tally)
    assert sorted(paused.questions.values()) == ["A?", "B?"]

    assert engine.answer({paused.id_of("A?"): "1"}).questions == {paused.id_of("B?"): "B?"}
    assert engine.answer({paused.id_of("B?"): "2"}).output == ["A1", "B2"]
    assert (tally["a"], tally["b"]) == (1, 1)


def test_branches_that_ask_the_same_words_keep_their_own_answers(engine, tally):
    engine.start(flows.asks_twins, tally)
    assert engine.answer({"auto::0": " first", "auto::1": " second"}).output == [
        "a second",
        "b first",
    ]


def test_a_pause_waits_for_plain_code_that_is_on_its_way_to_a_question(engine, tally):
    assert sorted(engine.start(flows.asks_after_plain_code, tally).questions.values()) == ["a", "b"]


def test_a_branch_that_waits_for_a_paused_one_does_not_block_the_pause(engine, tally):
    assert engine.start(flows.asks_through_a_semaphore, tally).questions == {"auto::0": "a"}
    assert engine.answer({"auto::0": "1"}).questions == {"auto::1": "b"}


def test_a_pause_settles_steps_and_cancels_detached_tasks_unseen(engine, tally):
    engine.start(flows.leaves_a_task, tally)
    assert (tally["slow finished"], tally["cancelled"], tally["signal seen"]) == (1, 1, 0)
    assert engine.answer({"auto::0": "yes"}).output == "yes"
    assert tally["slow"] == 1


def test_skipping_a_step_shifts_nothing_that_comes_after_it(engine, tally):
    assert engine.start(flows.asks_in_a_step, tally).questions == {"auto::0": "first"}
    assert engine.answer({"auto::0": "1"}).questions == {"auto::1": "second"}
    assert engine.answer({"auto::1": "2"}).output == "INNER1INNER2"
    assert tally["inner"] == 2


def test_an_id_reused_in_a_loop_is_asked_each_time(engine, tally):
    engine.start(flows.asks_in_a_loop, tally)
    for _ in range(2):
        assert engine.answer({"review": "no"}).questions == {"review": "Good?"}
    assert engine.answer({"review": "yes"}).output == ["no", "no", "yes"]


def test_an_answer_is_final_and_a_repeat_is_harmless(engine, tally):
    engine.start(flows.asks_in_a_step, tally)
    with pytest.raises(BadAnswer, match="not a pending request"):
        engine.answer({"auto::1": "early"})
    engine.answer({"auto::0": "1"})
    with pytest.raises(BadAnswer, match="final"):
        engine.answer({"auto::0": "changed"})
    assert engine.answer({"auto::0": "1"}).questions == {"auto::1": "second"}
    assert engine.answer({"auto::1": "2"}).output == "INNER1INNER2"


def test_an_answer_does_not_count_for_a_payload_that_was_not_shown(engine, tally):
    assert engine.start(flows.payload_changes_once, tally).questions == {"auto::0": {"price": 1}}
    assert engine.answer({"auto::0": "cheap"}).questions == {"auto::0": {"price": 2}}
    assert engine.answer({"auto::0": "dear"}).output == "2 dear"


def test_a_second_change_of_payload_stops_the_run_and_names_the_remedy(engine, tally):
    engine.start(flows.payload_always_changes, tally)
    assert engine.answer({"auto::0": "yes"}).questions
    error = engine.answer({"auto::0": "yes"}).error
    assert isinstance(error, RunHeld)
    assert "@step" in str(error)


def test_a_caught_failure_replays_and_the_one_that_ended_the_run_is_retried(engine, tally):
    engine.start(flows.catches, tally)
    failed = engine.answer({"auto::0": True})
    assert failed.events.get_final_state() is WorkflowRunState.FAILED
    assert (type(failed.error), str(failed.error)) == (Invalid, "uncaught broke")

    assert engine.resume().output == "caught broke {'part': 'caught'}, uncaught mended"
    assert (tally["caught"], tally["uncaught"]) == (1, 2)


@pytest.mark.parametrize("flow", [flows.fails_in_gather, flows.fails_in_group])
def test_a_failing_branch_lets_its_siblings_settle_and_keeps_their_results(engine, tally, flow):
    assert engine.start(flow, tally).error
    assert tally["slow finished"] == 1
    assert engine.resume().output == ["SLOW", "bad mended", "worse mended"]
    assert tally["slow"] == 1


def test_state_survives_a_pause_and_is_not_applied_twice(engine, tally):
    expected = {"count": 11, "notes": ["from the body", "from the step"], "once": "kept"}
    engine.start(flows.counts, tally)
    assert engine.state() == engine.history()[-1].state == expected
    assert engine.answer({"auto::0": True}).output == expected


def test_events_arrive_while_the_step_is_still_running(engine, tally):
    seen = engine.watch(flows.streams, tally, lambda event: tally.hit(event.type))
    assert [(event.type, event.executor_id) for event in seen.events] == [
        ("executor_invoked", "until_watched"),
        ("intermediate", None),
        ("executor_completed", "until_watched"),
        ("output", "streams"),
    ]
    assert seen.events.get_intermediate_outputs() == ["half way"]


def test_nested_workflows_pause_the_outer_run_and_repeat_no_step(engine, tally):
    assert engine.start(flows.outer, tally).questions == {"auto::0": "Inner?"}
    assert engine.answer({"auto::0": "1"}).questions == {"auto::1": "Inner?"}
    assert engine.answer({"auto::1": "2"}).output == ["INNER1", "INNER2", "outer"]
    assert tally["inner"] == 2


def test_replay_keys_keep_results_apart_when_branches_swap_places(engine, tally):
    engine.start(flows.keyed, tally)
    assert engine.answer({"auto::0": True}).output == ["a", "b"]


@pytest.mark.parametrize(
    ("how", "remedy"),
    [("object", "JSON"), ("large", "max_payload_bytes"), ("duplicate", "different key")],
)
def test_bad_input_names_the_step_and_leaves_the_run_resumable(engine, tally, how, remedy):
    error = engine.start(flows.misbehaves, (tally, how)).error
    assert "'culprit'" in str(error)
    assert remedy in str(error)
    tally.hit("mended")
    assert engine.resume().output == "FIRST 1 2"
    assert tally["first"] == 1


def test_retries_are_bounded_and_go_by_failure_class(engine, tally):
    output = engine.start(flows.retries, tally).output
    assert output == ["'fine'", "Unavailable('stays')", "Invalid('bad')"]
    assert (tally["recovers"], tally["stays"], tally["bad"]) == (3, 3, 1)


def test_a_hung_step_times_out(engine, tally):
    first, second = engine.start(flows.hangs, tally).output
    assert "'forever' timed out" in first
    assert "'blocked' timed out" in second


def test_time_ids_and_timers_are_the_same_on_replay(engine, tally):
    (shown,) = engine.start(flows.tells_the_time, tally).questions.values()
    assert engine.answer({"auto::0": True}).output == shown[2] >= 0.05


def test_a_question_expires_for_good(engine, tally):
    assert engine.start(flows.gives_up, tally).questions == {"slow": "Slow?"}
    with pytest.raises(BadAnswer):
        engine.answer({"quick": "late"})
    assert engine.answer({"slow": "!"}).output == "expired!"


@pytest.mark.parametrize(
    ("flow", "limit", "spent", "output"),
    [
        (flows.few_calls, "2 calls", {"a": 1, "b": 1, "c": 0}, ["A", "B", "C"]),
        (flows.few_attempts, "2 failed attempts", {"try": 2}, "fine"),
    ],
)
def test_a_run_over_budget_is_held_with_its_results(engine, tally, flow, limit, spent, output):
    error = engine.start(flow, tally).error
    assert isinstance(error, RunHeld)
    assert limit in str(error)
    assert {name: tally[name] for name in spent} == spent
    assert engine.resume().output == output
    assert tally["a"] <= 1


def test_a_run_that_is_out_of_time_is_held_with_its_results(engine, tally):
    def resumed():
        """On a busy machine even quick steps may use up a grant of time."""
        seen = engine.resume()
        return not isinstance(seen.error, RunHeld) and seen

    error = engine.start(flows.little_time, tally).error
    assert isinstance(error, RunHeld) and "0.3 seconds" in str(error)
    eventually(lambda: tally["b"] or resumed())
    first_steps = tally["a"]
    tally.hit("mended")
    assert eventually(resumed).output == "AB"
    assert tally["a"] == first_steps


@pytest.mark.parametrize(
    ("flow", "labels"),
    [
        (flows.saves_sync, ["work", "by hand", "work", "work", "output"]),
        (flows.saves_async, ["work", "by hand", "work", "work", "output"]),
        (flows.saves_on_exit, ["by hand", "output"]),
    ],
)
def test_durability_picks_the_save_points_and_a_fork_repeats_only_what_follows(
    engine, tally, flow, labels
):
    engine.start(flow, tally)
    history = engine.history()
    assert [checkpoint.label for checkpoint in history] == labels

    assert engine.fork(history[labels.index("by hand")]).output == "BC"
    assert (tally["a"], tally["b"], tally["c"]) == (1, 2, 2)
    assert engine.history()[-1].run_id != history[-1].run_id
