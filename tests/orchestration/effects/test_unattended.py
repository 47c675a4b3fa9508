"""Operations outlive their runs."""

import pytest

from orchestration import Denied
from orchestration.effects import settling
from orchestration.models import Run
from orchestration.testing import drain
from tests.orchestration.effects.rig import operation, outcome, reaches


@pytest.fixture(autouse=True)
def sweep_at_once(monkeypatch):
    monkeypatch.setattr(settling, "UNATTENDED_AFTER", 0)


def sweep():
    settling.sweep()
    drain()


@pytest.mark.parametrize("pruned", [False, True])
def test_an_unknown_outcome_is_settled_after_its_run_was_cancelled(peer, pruned):
    peer.script = ["land_late"]
    run = peer.declare({"lookup": True}).start()
    reaches("needs_review")
    run.cancel()
    if pruned:
        Run.objects.filter(pk=run.id).delete()
    peer.land()
    assert reaches("done", work=sweep).next_at is None
    assert peer.changes[-1] == "done"


def test_what_a_cancelled_run_never_got_through_is_withdrawn_and_not_resent(peer, later):
    peer.script = ["lose_request"]
    run = peer.declare({"lookup": True, "settles_within": 600}).start()
    reaches("unknown")
    run.cancel()
    later(601)
    reaches("closed", work=sweep)
    assert (len(peer.sends), peer.records) == (1, [])


def test_an_unsent_operation_is_kept_while_any_run_still_wants_it(peer):
    peer.script = [Denied()]
    act = peer.declare()
    first = act.start()
    reaches("stalled")
    second = act.start()
    drain()
    first.cancel()
    sweep()
    assert operation().state == "stalled"
    second.cancel()
    sweep()
    assert operation().state == "closed"
    assert outcome(act.start()) == "Withdrawn"
