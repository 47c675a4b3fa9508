"""A loan whose destination gave no clear answer. The destination's own records are the judge."""

from datetime import datetime

import pytest

from loans.actions.requests import cancel, revise
from loans.models import Claim, Loan
from loans.status import status_of
from loans.terms import Ask
from tests.support.desk import approve, ask, at, booked, eventually, find, settled

pytestmark = pytest.mark.usefixtures("shelf")


@pytest.fixture
def unknown(cast, outside):
    """A booking with no known result, at a destination that promises nothing."""

    def lose(fault):
        service = outside()
        service.fail_next(fault)
        loan = approve(ask(cast.owner, "MK190X3"))
        assert loan.state == "reconciling"
        return loan, service

    return lose


@pytest.mark.parametrize("fault", ["lose_reply", "error_after", "garble_reply"])
def test_a_look_up_settles_it_with_one_booking(cast, outside, fault):
    service = outside(lookup=True)
    service.fail_next(fault)
    loan = eventually(approve(ask(cast.owner)), "confirmed")
    assert [booking["id"] for booking in service.bookings()] == [loan.receipt.external_id]
    assert len(service.requests("book")) == 1


def test_the_requester_is_told_that_we_are_checking_and_the_claim_lasts(cast, unknown):
    loan, _ = unknown("lose_reply")
    assert status_of(loan).next_step == "We are checking whether the booking was recorded."
    assert ask(cast.colleague, "MK190X3").why == "loan.unavailable"


def test_a_finding_that_it_happened_confirms_the_loan(cast, unknown):
    loan, service = unknown("lose_reply")
    find(cast, "happened", service.bookings()[0]["id"])
    assert settled(loan).state == "confirmed"
    assert len(service.bookings()) == 1


def test_a_finding_that_it_did_not_happen_sends_it_again(cast, unknown):
    loan, service = unknown("lose_request")
    find(cast, "did_not_happen")
    eventually(loan, "confirmed")
    assert len(service.bookings()) == 1


@pytest.mark.parametrize("happened", [True, False])
def test_a_cancellation_waits_for_the_outcome(cast, unknown, happened):
    loan, service = unknown("lose_reply" if happened else "lose_request")
    loan = settled(cancel(cast.owner, loan.reference))
    assert (loan.state, loan.claims.count()) == ("reconciling", 1)

    find(cast, *(("happened", service.bookings()[0]["id"]) if happened else ["did_not_happen"]))

    eventually(loan, "cancelled")
    assert len(service.requests("book")) == 1
    assert not service.bookings("active") and not Claim.objects.exists()


@pytest.mark.parametrize("happened", [True, False])
def test_a_revision_waits_for_the_outcome_and_gets_its_own_review(cast, unknown, happened):
    loan, service = unknown("lose_reply" if happened else "lose_request")
    loan = settled(revise(cast.owner, loan.reference, Ask(ends_at=at(6))))
    assert (loan.state, loan.change.state) == ("reconciling", "received")

    find(cast, *(("happened", service.bookings()[0]["id"]) if happened else ["did_not_happen"]))

    loan = eventually(loan, "confirmed" if happened else "ready_for_review")
    assert len(service.requests("book")) == 1
    eventually(approve(loan), "confirmed", ends_at=at(6))
    assert [datetime.fromisoformat(b["ends_at"]) for b in service.bookings()] == [at(6)]


def test_a_destination_taken_out_of_the_settings_is_left_to_a_person(cast, unknown, settings):
    loan, service = unknown("lose_reply")
    settings.LOANS_DESTINATIONS = {}

    find(cast, "happened", service.bookings()[0]["id"])
    eventually(loan, "confirmed")
    cancel(cast.owner, loan.reference)

    assert status_of(eventually(loan, "cancelling", why="loan.stalled")).owner == "Administrator"
    assert [booking["status"] for booking in service.bookings()] == ["active"]


def test_a_loan_is_not_cancelled_until_the_destination_says_so(cast, outside):
    service = outside()
    loan = booked(cast.owner)
    service.fail_next("lose_reply")
    loan = settled(cancel(cast.owner, loan.reference))
    assert (loan.state, loan.claims.count()) == ("cancelling", 1)
    find(cast, "happened", loan.receipt.external_id)
    assert settled(loan).state == "cancelled"


def test_a_request_that_never_left_is_cancelled_at_once(cast, outside):
    service = outside()
    service.set(next=["throttle"], retry_after=3600)
    loan = approve(ask(cast.owner))
    assert (loan.state, loan.why) == ("committing", "loan.will_retry")
    cancel(cast.owner, loan.reference)
    assert Loan.objects.get().state == "cancelled"
    assert not Claim.objects.exists() and not service.bookings()


def test_a_refusal_goes_back_to_the_requester_and_is_not_sent_again(cast, outside):
    service = outside()
    service.fail_next("refuse")
    loan = approve(ask(cast.owner))
    assert (loan.state, loan.why, loan.unit_ids) == ("needs_information", "loan.refused", [])
    assert len(service.requests("book")) == 1 and not Claim.objects.exists()


def test_a_denial_stops_and_goes_to_an_administrator(cast, outside):
    service = outside()
    service.fail_next("deny")
    loan = approve(ask(cast.owner))
    assert (loan.state, status_of(loan).owner) == ("committing", "Administrator")
    assert len(service.requests("book")) == 1
