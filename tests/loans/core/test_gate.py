"""What changes between an approval and its booking is caught at the gate."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection
from django.http import Http404

from approvals.actions import reassign, save_policy, withdraw
from approvals.models import Notice
from approvals.queries import visible_review
from loans.actions.catalogue import save_category
from loans.models import Booking, Category, Claim, Downtime, Loan, Person, Unit
from loans.questions import questions_of
from tests.support.cast import person
from tests.support.desk import approve, ask, at, booked, give, settled

pytestmark = pytest.mark.usefixtures("shelf")


@pytest.fixture
def approved(cast):
    loan = ask(cast.owner, "MK190X3")
    give(loan, "approve")
    return loan


def test_twenty_approvals_for_the_last_unit_end_in_one_booking(cast):
    people = [person(f"rival{n}", supervisor=cast.supervisor) for n in range(20)]
    loans = [ask(rival, "MK190X3") for rival in people]

    def approve_at_once(loan):
        give(loan, "approve")
        connection.close()

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(approve_at_once, loans))
    loans = [settled(loan) for loan in loans]

    losers = [loan for loan in loans if loan.state != "confirmed"]
    assert (len(losers), Booking.objects.count(), Claim.objects.count()) == (19, 1, 1)
    for loan in losers:
        assert loan.state == "needs_information"
        assert "No Manfrotto Photo Tripod is free" in questions_of(loan.request)[0].text


def test_a_unit_taken_out_of_service_sends_the_request_back(approved):
    Downtime.objects.create(unit=Unit.objects.get(tag="TRI-1"), period=(at(0), None))
    loan = settled(approved)
    assert (loan.state, loan.why) == ("needs_information", "loan.unavailable")
    assert not Booking.objects.exists()


def test_a_tightened_rule_sends_the_request_back(approved, rules):
    rules(longest_loan=timedelta(hours=2))
    assert settled(approved).why == "loan.against_rules"


def test_a_deactivated_requester_gets_nothing(approved, cast):
    Person.objects.filter(pk=cast.owner.pk).update(is_active=False)
    assert settled(approved).why == "loan.not_entitled"
    assert not Claim.objects.exists()


def test_an_approver_who_is_no_longer_entitled_means_a_new_review(approved, cast):
    Person.objects.filter(pk=cast.supervisor.pk).update(role="staff")
    loan = settled(approved)
    assert (loan.state, loan.request.proposal.version) == ("ready_for_review", 2)
    assert approve(loan, by=cast.admin).state == "confirmed"


def test_a_category_closed_since_the_approval_needs_an_exception(approved, cast):
    Category.objects.filter(name="Supports").update(allowed_roles=["desk"])
    loan = settled(approved)
    assert loan.request.proposal.content["exceptions"] == ["Supports"]
    assert approve(loan, by=cast.admin).state == "confirmed"


def test_an_approval_that_has_run_out_means_a_new_review(cast):
    loan = ask(cast.owner, start=at(20))
    give(loan, "approve", conditions={"valid_until": at(1)})
    with time_machine.travel(at(2)):
        loan = settled(loan)
    assert (loan.state, loan.request.proposal.version) == ("ready_for_review", 2)


def test_a_loan_whose_period_has_ended_is_never_sent(approved, outside):
    service = outside()
    with time_machine.travel(at(4)):
        assert settled(approved).state == "expired"
    assert not service.requests("book")


def test_withdrawing_before_the_gate_means_a_new_review(approved, cast):
    withdraw(cast.supervisor, Loan.objects.get().request.proposal_id, comment="Too hasty")
    assert settled(approved).state == "ready_for_review"
    assert not Booking.objects.exists()


def test_withdrawing_after_the_gate_cancels_and_tells_the_borrower(cast, outside):
    service = outside()
    loan = booked(cast.owner)
    withdraw(cast.supervisor, loan.request.proposal_id, comment="Needed for exams")
    assert settled(loan).state == "cancelled"
    assert not service.bookings("active")
    assert Notice.objects.filter(user=cast.owner, code="loan.notice.withdrawn").exists()


def test_turnaround_time_keeps_loans_apart(cast, rules):
    rules(turnaround=timedelta(hours=1))
    booked(cast.owner, "MK190X3", start=at(2, 12), end=at(2, 13))
    assert ask(cast.owner, "MK190X3", start=at(2, 13, 30), end=at(2, 15)).why == "loan.unavailable"
    assert ask(cast.owner, "MK190X3", start=at(2, 9), end=at(2, 11, 30)).why == "loan.unavailable"
    booked(cast.owner, "MK190X3", start=at(2, 14), end=at(2, 15))


def studio_group(cast):
    group = {"locations": ["Studio"], "reviewers": [cast.other_supervisor.pk]}
    save_policy(cast.admin, {"groups": [group]})


def test_a_unit_from_a_groups_location_is_not_booked_without_that_group(cast):
    Unit.objects.filter(tag="CAM-2").update(location="Studio")
    studio_group(cast)
    first, second = ask(cast.owner), ask(cast.colleague)
    approve(first)

    second = approve(second)

    assert (second.state, second.why_data["cause"]) == ("ready_for_review", "loan.other_reviewers")
    assert approve(second, cast.other_supervisor).state == "confirmed"


def test_a_groups_item_does_not_carry_one_without_a_location_past_the_supervisor(cast):
    Unit.objects.update(location="")
    Unit.objects.filter(tag="TRI-1").update(location="Studio")
    studio_group(cast)
    loan = approve(ask(cast.owner, "EOS 90D", "MK190X3"), cast.other_supervisor)
    assert loan.state == "ready_for_review"


@pytest.mark.parametrize("in_review", [False, True])
def test_a_renamed_category_keeps_its_second_approver(cast, shelf, in_review):
    save_policy(cast.admin, {"second_categories": ["cameras"]})
    loan = ask(cast.owner) if in_review else None
    save_category(cast.admin, shelf.camera.category_id, name="Imaging")
    loan = approve(loan or ask(cast.owner))
    assert (loan.state, loan.request.proposal.version) == ("ready_for_review", 1)
    assert approve(loan, cast.admin).state == "confirmed"


def test_only_a_loan_that_starts_now_is_a_walk_up(cast):
    save_policy(cast.admin, {"walk_up": True})
    with pytest.raises(PermissionDenied):
        give(ask(cast.owner, walk_up=True), "approve", cast.desk)


def test_a_demoted_approver_neither_sees_nor_withdraws(cast):
    proposal = booked(cast.owner).request.proposal
    Person.objects.filter(pk=cast.supervisor.pk).update(role="staff")
    with pytest.raises(PermissionDenied):
        withdraw(cast.supervisor, proposal.pk, comment="Changed my mind")
    with pytest.raises(Http404):
        visible_review(cast.supervisor, proposal.pk)


def test_reassigning_finds_a_second_approver_where_there_was_none(cast):
    save_policy(cast.admin, {"second_categories": ["Cameras"]})
    Person.objects.filter(pk=cast.admin.pk).update(supervisor=cast.supervisor)
    loan = approve(ask(cast.admin), cast.supervisor)
    reassign(cast.admin, loan.request.proposal_id, [cast.other_supervisor.pk])
    assert approve(loan, cast.other_supervisor).state == "confirmed"


def test_a_suggested_date_must_be_one_that_pages_can_show(cast):
    with pytest.raises(ValidationError, match="year"):
        give(ask(cast.owner), "request_changes", suggestion={"ends_at": "9999-12-31T23:59"})
