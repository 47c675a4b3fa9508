from datetime import datetime, timedelta

import pytest
from django.core.exceptions import ValidationError

from loans.actions.requests import cancel, drop_change, revise
from loans.models import Claim
from loans.review.evidence import result
from loans.terms import Ask
from tests.support.desk import approve, ask, at, booked, give, lines, settled

pytestmark = pytest.mark.usefixtures("shelf")


def periods(loan):
    return sorted((claim.period.lower, claim.period.upper) for claim in loan.claims.all())


def change(loan, **fields):
    return settled(revise(loan.requester, loan.reference, Ask(**fields)))


def test_the_old_booking_stands_until_the_change_has_its_receipt(cast, outside):
    service = outside()
    loan = change(booked(cast.owner), ends_at=at(6))
    assert (loan.state, loan.ends_at, loan.change.state) == ("confirmed", at(3), "ready_for_review")

    loan = approve(loan)

    assert (loan.ends_at, loan.change, periods(loan)) == (at(6), None, [(at(2), at(6))])
    (booking,) = service.bookings()
    assert datetime.fromisoformat(booking["ends_at"]) == at(6)
    assert "The change to loan" in result(loan.request.proposal)[0]


def test_an_extension_into_another_booking_is_refused_and_both_stand(cast):
    first = booked(cast.owner, "MK190X3", start=at(1), end=at(3))
    second = booked(cast.colleague, "MK190X3", start=at(4), end=at(6))
    first = change(first, ends_at=at(5))
    assert (first.state, first.change.state) == ("confirmed", "needs_information")
    assert periods(first) + periods(second) == [(at(1), at(3)), (at(4), at(6))]


def test_an_extension_that_loses_its_unit_while_in_review_leaves_the_booking(cast):
    first = change(booked(cast.owner, "MK190X3", start=at(1), end=at(3)), ends_at=at(5))
    booked(cast.colleague, "MK190X3", start=at(4), end=at(6))
    first = approve(first)
    assert (first.state, first.ends_at, first.change.why) == (
        "confirmed",
        at(3),
        "loan.unavailable",
    )


def test_a_rejected_extension_does_not_reject_the_loan(cast):
    loan = change(booked(cast.owner), ends_at=at(6))
    give(loan, "reject", comment="No")
    loan = settled(loan)
    assert (loan.state, loan.change.state) == ("confirmed", "rejected")
    assert change(loan, reason="Other").change.ends_at == at(3)


def test_a_move_claims_only_what_it_adds_and_frees_the_rest_with_its_receipt(cast, outside):
    service = outside()
    loan = change(booked(cast.owner), starts_at=at(8), ends_at=at(9))
    service.fail_next("lose_reply")

    loan = approve(loan)

    assert (loan.state, loan.change.state) == ("confirmed", "reconciling")
    assert periods(loan) == [(at(2), at(3)), (at(8), at(9))]


def test_a_change_that_the_destination_refuses_frees_what_it_added(cast, outside):
    service = outside()
    loan = change(booked(cast.owner), items=lines("EOS 90D", "MK190X3"))
    service.fail_next("refuse")
    loan = approve(loan)
    assert (loan.state, loan.change.why) == ("confirmed", "loan.refused")
    assert [claim.unit.tag for claim in loan.claims.all()] == service.bookings()[0]["units"]


def test_a_change_can_be_given_up(cast):
    loan = change(booked(cast.owner), ends_at=at(6))
    assert change(loan, ends_at=at(3)).open_change is None
    loan = change(loan, ends_at=at(7))
    assert settled(drop_change(cast.owner, loan.reference)).open_change is None


def test_cancelling_also_ends_a_waiting_change(cast):
    loan = change(booked(cast.owner), ends_at=at(6))
    loan = settled(cancel(cast.owner, loan.reference, "Called off"))
    assert (loan.state, loan.change.state) == ("cancelled", "cancelled")
    assert not Claim.objects.exists()


def test_a_latest_return_binds_later_extensions(cast):
    loan = ask(cast.owner)
    with pytest.raises(ValidationError):
        give(loan, "approve", conditions={"latest_return": at(3) - timedelta(hours=1)})
    loan = approve(loan, conditions={"latest_return": at(4)})
    with pytest.raises(ValidationError, match="on condition"):
        change(loan, ends_at=at(5))
    assert approve(change(loan, ends_at=at(4))).ends_at == at(4)
