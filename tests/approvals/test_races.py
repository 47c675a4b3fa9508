import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection, transaction

import approvals
from approvals import actions, chores
from approvals.models import Decision
from orchestration import Stale
from orchestration.refusals import Conflict
from tests.approvals.support import (
    decide,
    ids,
    in_force,
    later,
    propose,
    set_policy,
    status,
    told,
)


def in_own_connection(call):
    try:
        return call()
    except Exception as error:
        return error
    finally:
        connection.close()


def at_once(*calls):
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        return in_own_connection(call)

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def overtaken(first, second):
    """What `second` gives after it has had to wait for the transaction of `first`."""
    with ThreadPoolExecutor(1) as pool, transaction.atomic(), connection.cursor() as cursor:
        first()
        waiter = pool.submit(in_own_connection, second)
        deadline = time.monotonic() + 30
        while not cursor.execute("SELECT FROM pg_locks WHERE NOT granted").fetchall():
            assert not waiter.done() and time.monotonic() < deadline, "It never waited for the lock"
            time.sleep(0.01)
    return waiter.result()


def test_the_same_post_at_once_is_one_decision(cast, changes):
    proposal = propose(cast.owner)
    results = at_once(*[lambda: decide(cast.supervisor, proposal)] * 6)
    assert set(results) == {Decision.objects.get()}
    assert changes == ["approved"]


def test_of_opposite_verdicts_at_once_one_stands(cast, changes):
    set_policy(cast, groups=[{"categories": ["X"], "reviewers": ids(cast.desk, cast.admin)}])
    proposal = propose(cast.owner, facets={"categories": ["X"]})
    results = at_once(
        lambda: decide(cast.desk, proposal),
        lambda: decide(cast.admin, proposal, "reject", comment="No"),
    )
    assert {type(result) for result in results} == {Decision, Conflict}
    assert changes == [status(proposal)]


def test_two_approvers_at_once_are_both_counted(cast, changes):
    set_policy(cast, second_over_hours=1)
    proposal = propose(cast.owner, facets={"hours": 2})
    overtaken(lambda: decide(cast.supervisor, proposal), lambda: decide(cast.admin, proposal))
    assert in_force(proposal).approved and changes == ["approved"]


def test_a_decision_that_waits_behind_an_edit_is_refused(cast):
    proposal = propose(cast.owner)
    result = overtaken(
        lambda: propose(cast.owner, proposal.reference, content={"price": 1}),
        lambda: decide(cast.supervisor, proposal),
    )
    assert isinstance(result, Conflict) and not Decision.objects.exists()


@pytest.fixture
def approved(cast):
    proposal = propose(cast.owner)
    decide(cast.supervisor, proposal)
    return proposal


def test_a_recheck_that_waits_behind_a_withdrawal_sees_it(cast, approved):
    result = overtaken(
        lambda: actions.withdraw(cast.supervisor, approved.pk, comment="No"),
        lambda: in_force(approved),
    )
    assert isinstance(result, Stale)


def test_a_withdrawal_that_waits_behind_the_act_is_too_late(cast, approved):
    result = overtaken(
        lambda: approvals.require_in_force(approved.pk).require_in_force(),
        lambda: actions.withdraw(cast.supervisor, approved.pk, comment="No"),
    )
    assert isinstance(result, Conflict) and status(approved) == "approved"


def test_two_sweeps_at_once_remind_once(cast, time_machine):
    propose(cast.owner)
    time_machine.move_to(later(hours=25))
    at_once(chores.remind_and_escalate, chores.remind_and_escalate)
    assert told(cast.supervisor) == ["notice.review", "notice.reminder"]


def test_of_two_edits_to_one_policy_version_one_is_saved(cast):
    def edit(hours):
        return lambda: actions.save_policy(cast.admin, {"approval_lasts_hours": hours}, seen=0)

    assert isinstance(overtaken(edit(1), edit(2)), Conflict)
