from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import timezone

from approvals import actions, chores, queries
from approvals.inbox import Inbox
from approvals.models import Review
from orchestration.models import AuditEntry
from orchestration.testing import drain
from tests.approvals.support import (
    change,
    decide,
    ids,
    in_force,
    later,
    propose,
    review_of,
    set_policy,
    stand_in,
    status,
    told,
    waiting_on,
    why_stale,
)
from tests.support.cast import person

CAMERA = {"categories": ["Cameras"], "locations": ["Studio"], "hours": 8}


def test_someone_who_is_their_own_supervisor_is_reviewed_by_someone_else(cast):
    change(cast.supervisor, supervisor=cast.supervisor)
    proposal = propose(cast.supervisor)
    assert waiting_on(proposal) == ids(cast.admin)
    assert cast.supervisor in queries.without_reviewer()

    actions.set_fallback_reviewers(cast.admin, ids(cast.supervisor, cast.other_supervisor))
    drain()

    assert waiting_on(proposal) == ids(cast.other_supervisor)
    assert not queries.without_reviewer()
    with pytest.raises(PermissionDenied):
        decide(cast.supervisor, proposal)


def test_a_supervisor_who_edited_a_request_cannot_approve_it(cast):
    proposal = propose(cast.owner, parties=[cast.supervisor.pk])
    assert waiting_on(proposal) == ids(cast.admin)
    with pytest.raises(PermissionDenied):
        decide(cast.supervisor, proposal)


def test_the_only_administrators_request_waits_visibly_until_someone_is_eligible(cast):
    proposal = propose(cast.admin)
    with pytest.raises(PermissionDenied):
        decide(cast.admin, proposal)
    assert list(queries.stuck_reviews()) == [review_of(proposal)]

    second = person("second_admin", "admin")
    chores.keep_routes()

    assert (waiting_on(proposal), told(second)) == (ids(second), ["notice.review"])
    assert not queries.stuck_reviews()


def test_reviews_follow_a_change_of_supervisor(cast):
    proposal = propose(cast.owner)
    change(cast.owner, supervisor=cast.other_supervisor)
    with pytest.raises(PermissionDenied):
        decide(cast.supervisor, proposal)
    actions.reroute([cast.owner.pk])
    assert waiting_on(proposal) == ids(cast.other_supervisor)
    assert not queries.may_see(cast.supervisor, proposal.reference)


@pytest.mark.parametrize("loss", [{"is_active": False}, {"role": "staff"}])
def test_an_approver_who_loses_the_right_takes_the_approval_with_them(cast, changes, loss):
    approved, waiting = propose(cast.owner), propose(cast.owner)
    decide(cast.supervisor, approved)
    change(cast.supervisor, **loss)
    assert why_stale(approved) == "proposal.approver_not_entitled"
    chores.keep_routes()
    assert waiting_on(waiting) == ids(cast.admin)
    actions.reroute([cast.supervisor.pk])
    assert changes == ["approved", "lapsed"]


@pytest.mark.parametrize("rule", [{"categories": ["cameras"]}, {"locations": ["Studio"]}])
def test_a_group_reviews_in_the_supervisors_place(cast, rule):
    set_policy(cast, groups=[{**rule, "reviewers": ids(cast.desk, cast.other_supervisor)}])
    proposal = propose(cast.owner, facets=CAMERA)
    assert waiting_on(proposal) == ids(cast.desk, cast.other_supervisor)
    decide(cast.desk, proposal)
    assert in_force(proposal).approved


def test_one_item_in_a_group_does_not_carry_the_rest_past_the_supervisor(cast):
    set_policy(cast, groups=[{"categories": ["Cameras"], "reviewers": ids(cast.desk)}])
    proposal = propose(cast.owner, facets={"categories": ["Cameras", "Drones"]})
    decide(cast.desk, proposal)
    assert waiting_on(proposal) == ids(cast.supervisor)
    decide(cast.supervisor, proposal)
    assert in_force(proposal).approved


@pytest.mark.parametrize("rule", [{"second_categories": ["Cameras"]}, {"second_over_hours": 7}])
def test_a_second_approver_is_a_second_person(cast, changes, rule):
    set_policy(cast, second_reviewers=ids(cast.supervisor, cast.desk), **rule)
    proposal = propose(cast.owner, facets=CAMERA)
    decide(cast.supervisor, proposal)
    decide(cast.supervisor, proposal)
    assert (waiting_on(proposal), changes) == (ids(cast.desk), [])
    decide(cast.desk, proposal)
    assert changes == ["approved"]


def test_a_supervisor_who_is_the_only_second_approver_is_joined_by_an_administrator(cast):
    set_policy(cast, second_reviewers=ids(cast.supervisor), second_over_hours=1)
    assert waiting_on(propose(cast.owner, facets=CAMERA)) == ids(cast.supervisor, cast.admin)


def test_the_first_of_two_approvers_can_withdraw(cast):
    set_policy(cast, second_over_hours=1)
    proposal = propose(cast.owner, facets=CAMERA)
    decide(cast.supervisor, proposal)
    actions.withdraw(cast.supervisor, proposal.pk, comment="Misread it")
    assert status(proposal) == "withdrawn"


def test_a_requester_who_lacks_permission_goes_the_route_for_exceptions(cast):
    set_policy(
        cast,
        exception_reviewers=ids(cast.other_supervisor),
        automatic_categories=["Cameras"],
        walk_up=True,
    )
    proposal = propose(cast.owner, facets={**CAMERA, "exception": True, "walk_up": True})
    assert waiting_on(proposal) == ids(cast.other_supervisor)


def test_desk_staff_approve_at_the_counter_only_where_policy_lets_them(cast):
    walk_up, ordinary = propose(cast.owner, facets={"walk_up": True}), propose(cast.owner)
    typed_by_desk = propose(cast.desk, for_id=cast.owner.pk, facets={"walk_up": True})
    with pytest.raises(PermissionDenied):
        decide(cast.desk, walk_up)

    set_policy(cast, walk_up=True)

    decide(cast.desk, walk_up)
    assert in_force(walk_up).approved
    for refused in (ordinary, typed_by_desk):
        with pytest.raises(PermissionDenied):
            decide(cast.desk, refused)


def test_a_stand_in_decides_in_the_reviewers_name_and_only_between_the_dates(cast, time_machine):
    stand_in(cast.supervisor, cast.other_supervisor, starts=1, ends=3)
    first, second = propose(cast.owner), propose(cast.owner)
    with pytest.raises(PermissionDenied):
        decide(cast.other_supervisor, first)

    time_machine.move_to(later(hours=2))
    assert Inbox(cast.other_supervisor).counts()["stand_in"] == 2
    assert str(decide(cast.other_supervisor, first).on_behalf_of_id) == str(cast.supervisor.pk)

    time_machine.move_to(later(hours=2))
    with pytest.raises(PermissionDenied):
        decide(cast.other_supervisor, second)
    assert in_force(first).approved
    assert queries.may_see(cast.other_supervisor, first.reference)
    assert not queries.may_see(cast.other_supervisor, second.reference)
    change(cast.other_supervisor, is_active=False)
    assert why_stale(first) == "proposal.approver_not_entitled"


def test_a_stand_in_never_approves_their_own_request(cast):
    stand_in(cast.supervisor, cast.desk)
    proposal = propose(cast.desk)
    with pytest.raises(PermissionDenied):
        decide(cast.desk, proposal)
    assert not Inbox(cast.desk).waiting()
    assert "notice.review" not in told(cast.desk)


def test_a_stand_in_is_called_but_passes_nothing_on_and_can_be_ended(cast):
    appointed = stand_in(cast.supervisor, cast.other_supervisor)
    stand_in(cast.other_supervisor, cast.desk)
    proposal = propose(cast.owner)
    assert told(cast.other_supervisor) == ["stand_in.appointed", "notice.review"]
    actions.end_stand_in(cast.admin, appointed.pk)
    for deputy in (cast.desk, cast.other_supervisor):
        with pytest.raises(PermissionDenied):
            decide(deputy, proposal)


def test_a_stand_in_does_not_make_one_person_two_approvers(cast):
    set_policy(cast, second_over_hours=1, second_reviewers=ids(cast.other_supervisor))
    stand_in(cast.supervisor, cast.other_supervisor)
    proposal = propose(cast.owner, facets=CAMERA)
    decide(cast.other_supervisor, proposal)
    decide(cast.other_supervisor, proposal)
    assert status(proposal) == "open"
    assert not Inbox(cast.other_supervisor).waiting()


def test_a_reviewer_decides_in_person_once_their_stand_ins_approval_has_fallen_away(cast):
    set_policy(cast, second_over_hours=1)
    stand_in(cast.supervisor, cast.other_supervisor)
    proposal = propose(cast.owner, facets=CAMERA)
    decide(cast.other_supervisor, proposal)
    change(cast.other_supervisor, is_active=False)
    decide(cast.admin, proposal)
    assert waiting_on(proposal) == ids(cast.supervisor)
    decide(cast.supervisor, proposal)
    assert in_force(proposal).approved


def test_nobody_makes_themselves_someone_elses_stand_in(cast):
    with pytest.raises(PermissionDenied):
        actions.appoint_stand_in(
            cast.desk, cast.supervisor.pk, cast.desk.pk, later(), later(days=1)
        )
    for deputy in (cast.owner, cast.supervisor):
        with pytest.raises(ValidationError, match="deputy"):
            stand_in(cast.supervisor, deputy)


def test_an_administrator_reassigns_and_it_is_logged(cast):
    proposal = propose(cast.desk)
    with pytest.raises(PermissionDenied):
        actions.reassign(cast.supervisor, proposal.pk, ids(cast.other_supervisor))
    for bad in (ids(cast.desk), ids(cast.owner), ["nobody"], []):
        with pytest.raises(ValidationError):
            actions.reassign(cast.admin, proposal.pk, bad)

    actions.reassign(cast.admin, proposal.pk, ids(cast.other_supervisor), "On leave")

    assert AuditEntry.objects.get(code="proposal.reassigned").actor == cast.admin
    with pytest.raises(PermissionDenied):
        decide(cast.supervisor, proposal)
    decide(cast.other_supervisor, proposal)
    assert in_force(proposal).approved


def test_reviewers_are_reminded_once_a_period_and_then_it_is_escalated(cast, time_machine):
    set_policy(cast, escalation_reviewers=ids(cast.other_supervisor))
    proposal = propose(cast.owner)
    for hours, reminders in [(23, 0), (2, 1), (1, 1), (24, 2)]:
        time_machine.move_to(later(hours=hours))
        chores.remind_and_escalate()
        assert told(cast.supervisor).count("notice.reminder") == reminders
    assert waiting_on(proposal) == ids(cast.supervisor)

    time_machine.move_to(later(hours=23))
    chores.remind_and_escalate()
    chores.remind_and_escalate()

    assert told(cast.other_supervisor) == ["notice.escalated"]
    assert queries.stuck_reviews().count() == 1
    decide(cast.other_supervisor, proposal)
    assert in_force(proposal).approved


def test_escalation_does_not_take_away_a_second_approval(cast):
    fallback, higher = cast.other_supervisor, person("higher", "supervisor")
    set_policy(
        cast,
        second_over_hours=1,
        second_reviewers=ids(cast.supervisor),
        fallback_reviewers=ids(fallback),
        escalation_reviewers=ids(higher),
    )
    proposal = propose(cast.owner, facets={"hours": 5})
    decide(fallback, proposal)
    Review.objects.update(opened_at=timezone.now() - timedelta(hours=80))
    chores.remind_and_escalate()
    decide(cast.supervisor, proposal)
    assert status(proposal) == "approved"
