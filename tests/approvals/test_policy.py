import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from hypothesis import given
from hypothesis import strategies as st

import approvals
from approvals import actions, chores
from approvals.models import Decision, PolicyVersion
from approvals.policy import Policy
from approvals.seats import Route, Seat
from orchestration.refusals import Conflict
from orchestration.testing import drain
from tests.approvals.support import (
    decide,
    ids,
    in_force,
    later,
    propose,
    review_of,
    set_policy,
    status,
    waiting_on,
    why_stale,
)

CABLE = {"categories": ["Cables"], "hours": 8}


def slip_in_policy(**rules):
    """As if the process had died between saving a version and applying it."""
    version = PolicyVersion.objects.count() + 1
    PolicyVersion.objects.create(version=version, rules=Policy(**rules).model_dump(mode="json"))


def test_only_administrators_change_the_policy_and_each_change_is_a_version(cast):
    with pytest.raises(PermissionDenied):
        actions.save_policy(cast.supervisor, {"walk_up": True})
    assert set_policy(cast, walk_up=True).version == 1
    assert set_policy(cast, walk_up=True).version == 1
    second = set_policy(cast, approval_lasts_hours=2)
    assert (second.version, second.walk_up) == (2, True)
    with pytest.raises(Conflict):
        actions.save_policy(cast.admin, {"walk_up": False}, seen=1)


@pytest.mark.parametrize(
    "rules",
    [
        {"approval_lasts_hours": 0},
        {"fallback_reviewers": ["nobody"]},
        {"fallback_reviewers": ["9" * 30]},
        {"groups": [{"categories": ["Cameras"], "reviewers": []}]},
        {"remind_after_hours": 100},
        {"colour": "red"},
    ],
)
def test_a_policy_that_makes_no_sense_is_refused(cast, rules):
    with pytest.raises(ValidationError):
        set_policy(cast, **rules)
    assert not PolicyVersion.objects.exists()


def test_nothing_is_approved_automatically_by_default(cast):
    assert status(propose(cast.owner, facets={**CABLE, "narrows": True})) == "open"


def test_an_automatic_approval_is_a_decision_of_that_policy_version(cast, changes):
    set_policy(cast, walk_up=True)
    set_policy(cast, automatic_categories=["Cables"], automatic_up_to_hours=8)
    proposal = propose(cast.owner, facets=CABLE)
    decision = Decision.objects.get()
    assert (decision.actor, decision.policy_version) == (None, 2)
    assert in_force(proposal).approved and changes == ["approved"]
    for more in ({"hours": 9}, {"categories": ["Cables", "Cameras"]}, {"categories": []}):
        assert status(propose(cast.owner, facets=CABLE | more)) == "open"


@pytest.mark.parametrize("facets", [CABLE, {"narrows": True}])
def test_sending_it_in_again_is_no_way_round_a_reviewers_no(cast, facets):
    set_policy(cast, automatic_categories=["Cables"], automatic_narrowing=True)
    first = propose(cast.owner, facets=facets)
    actions.withdraw(cast.supervisor, first.pk, comment="Not this week")
    for _ in range(2):
        assert status(propose(cast.owner, first.reference, facets=facets)) == "open"


def test_narrowing_keeps_the_conditions_of_the_approval_in_use(cast):
    set_policy(cast, automatic_narrowing=True)
    first = propose(cast.owner)
    decide(cast.supervisor, first, conditions={"text": "Indoors", "valid_until": later(hours=1)})
    approvals.mark_committed(first.pk)
    second = propose(cast.owner, first.reference, facets={"narrows": True})
    assert in_force(second).conditions == {"text": "Indoors"}


@pytest.mark.parametrize("stricter", ["second", "group", "no_automatic", "no_walk_up"])
def test_a_stricter_policy_lets_no_unused_approval_through(cast, changes, stricter):
    loose = {"no_automatic": {"automatic_categories": ["Cables"]}, "no_walk_up": {"walk_up": True}}
    set_policy(cast, **loose.get(stricter, {}))
    proposal = propose(cast.owner, facets={**CABLE, "walk_up": True})
    if stricter != "no_automatic":
        decide(cast.desk if stricter == "no_walk_up" else cast.supervisor, proposal)
    assert in_force(proposal).approved

    rules = {
        "second": {"second_over_hours": 4},
        "group": {"groups": [{"categories": ["Cables"], "reviewers": ids(cast.desk)}]},
    }
    slip_in_policy(**rules.get(stricter, {}))
    assert why_stale(proposal) == "proposal.policy_changed"

    set_policy(cast, remind_after_hours=1)
    assert changes == ["approved", "lapsed"]


def test_a_worker_carries_a_new_policy_to_the_reviews_and_nothing_passes_meanwhile(cast):
    approved, waiting = (propose(cast.owner, facets=CABLE) for _ in range(2))
    decide(cast.supervisor, approved)
    group = {"categories": ["Cables"], "reviewers": ids(cast.desk)}
    actions.save_policy(cast.admin, {"groups": [group]})
    assert why_stale(approved) == "proposal.policy_changed"
    with pytest.raises(PermissionDenied):
        decide(cast.supervisor, waiting)

    drain()
    assert (status(approved), waiting_on(waiting)) == ("lapsed", ids(cast.desk))


def test_a_reassignment_does_not_outlast_a_stricter_policy(cast):
    proposal = propose(cast.owner, facets=CABLE)
    actions.reassign(cast.admin, proposal.pk, ids(cast.other_supervisor))
    set_policy(cast, remind_after_hours=2)
    assert waiting_on(proposal) == ids(cast.other_supervisor)
    slip_in_policy(groups=[{"categories": ["Cables"], "reviewers": ids(cast.desk)}])
    with pytest.raises(PermissionDenied):
        decide(cast.other_supervisor, proposal)
    chores.keep_routes()
    assert waiting_on(proposal) == ids(cast.desk)


def test_a_change_that_does_not_bear_on_an_approval_leaves_it_in_force(cast):
    proposal = propose(cast.owner, facets=CABLE)
    decide(cast.supervisor, proposal)
    set_policy(cast, second_categories=["Drones"], fallback_reviewers=ids(cast.desk))
    assert in_force(proposal).approved


def test_a_looser_policy_completes_a_review_that_now_has_enough(cast, changes):
    set_policy(cast, second_over_hours=1)
    proposal = propose(cast.owner, facets=CABLE)
    decide(cast.supervisor, proposal)
    set_policy(cast, second_over_hours=None)
    assert in_force(proposal).approved and changes == ["approved"]


@pytest.mark.parametrize("then, now", [(2, 100), (100, 2)])
def test_an_approval_lasts_for_the_shorter_of_then_and_now(cast, time_machine, then, now):
    set_policy(cast, approval_lasts_hours=then)
    proposal = propose(cast.owner)
    decide(cast.supervisor, proposal)
    set_policy(cast, approval_lasts_hours=now)
    time_machine.move_to(later(hours=3))
    assert why_stale(proposal) == "proposal.expired"


def test_only_an_unused_approval_expires_by_itself(cast, changes, time_machine):
    unused, used = propose(cast.owner), propose(cast.owner)
    for proposal in (unused, used):
        decide(cast.supervisor, proposal)
    approvals.mark_committed(used.pk)
    time_machine.move_to(later(days=8))
    chores.close_reviews()
    chores.close_reviews()
    assert (review_of(unused).why, status(used)) == ("proposal.expired", "approved")
    assert changes == ["approved", "approved", "lapsed"]


names = st.lists(st.sampled_from(["a", "b", "c"]), max_size=3)
hours = st.none() | st.integers(1, 4)
groups = st.fixed_dictionaries(
    {"categories": names, "locations": names, "reviewers": st.just(["1"])}
)
policies = st.builds(
    Policy,
    groups=st.lists(groups, max_size=2),
    second_categories=names,
    second_over_hours=hours,
    automatic_categories=names,
    automatic_up_to_hours=hours,
    walk_up=st.booleans(),
)
facets = st.fixed_dictionaries(
    {},
    optional={
        "categories": names,
        "locations": names,
        "hours": st.floats(0, 5),
        "exception": st.booleans(),
        "walk_up": st.booleans(),
    },
)


@given(policies, facets)
def test_every_proposal_has_a_first_reviewer_and_no_risky_one_is_automatic(policy, facets):
    roles = {demand.role for demand in policy.demands(facets)}
    assert roles - {"second"}
    assert not (policy.approves(facets) and roles & {"second", "exception"})


people = st.frozensets(st.sampled_from("uvwxyz"), min_size=1, max_size=3)


@given(st.lists(people, min_size=1, max_size=3), st.none() | people, st.randoms())
def test_asking_whoever_is_awaited_always_ends_in_enough_distinct_approvals(first, second, random):
    seats = [Seat("group", each) for each in first] + ([Seat("second", second)] if second else [])
    route = Route(seats)
    while route.waiting_on:
        assert not route.satisfied
        person = random.choice(sorted(route.waiting_on))
        route = route.after(person, person)
    approvers = [actor for actor, _ in route.approvals]
    assert len(set(approvers)) == len(approvers)
    assert all(seat.people.intersection(approvers) for seat in seats)
    assert (
        route.satisfied == (len(route.people) >= route.needed) == (len(approvers) >= route.needed)
    )
