from datetime import datetime

import pytest

from approvals.models import Notice
from loans.actions.custody import swap
from loans.actions.recovery import recover
from loans.actions.requests import cancel, revise
from loans.models import Claim, LinkedService
from loans.terms import Ask
from orchestration.models import Operation
from tests.support.booking_service import BookingService
from tests.support.desk import approve, ask, at, booked, lines, settled


@pytest.fixture
def delivery(settings, shelf, outside, linked_service):
    """Cameras need delivery; the booking service is the system of record."""

    def link(**fields):
        outside()
        settings.LOANS_DESTINATIONS["van"] = linked_service.table()
        LinkedService.objects.create(
            name="Delivery", category=shelf.camera.category, destination="van", **fields
        )
        return linked_service

    return link


def test_a_service_is_in_the_proposal_and_follows_the_booking(cast, delivery):
    van = delivery()
    assert booked(cast.owner, "MK190X3").request.proposal.content["services"] == []
    loan = booked(cast.owner)
    assert loan.request.proposal.content["services"][0]["name"] == "Delivery"

    approve(settled(revise(cast.owner, loan.reference, Ask(ends_at=at(6)))))
    assert [datetime.fromisoformat(b["ends_at"]) for b in van.bookings("active")] == [at(6)]

    approve(settled(revise(cast.owner, loan.reference, Ask(items=lines("HDMI 5m")))))
    assert not van.bookings("active")


def test_an_allowed_alternative_is_tried(cast, delivery, settings, tmp_path):
    van = delivery(alternatives=["courier"], recovery="release")
    van.fail_next("refuse")
    with BookingService(tmp_path / "courier") as courier:
        settings.LOANS_DESTINATIONS["courier"] = courier.table()
        loan = booked(cast.owner)
        assert (loan.why, len(courier.bookings("active")), van.bookings()) == ("", 1, [])


def test_release_undoes_everything_in_reverse_order(cast, delivery, booking_service, settings):
    van = delivery()
    LinkedService.objects.create(name="Technician", destination="nowhere", recovery="release")

    loan = approve(ask(cast.owner))

    assert loan.state == "cancelled"
    sent = Operation.objects.order_by("created_at").values_list("destination", "payload__action")
    assert list(sent) == [
        ("booking", "book"),
        ("van", "book"),
        ("van", "cancel"),
        ("booking", "cancel"),
    ]
    assert not van.bookings("active") and not booking_service.bookings("active")


@pytest.mark.parametrize(
    ("choice", "state", "vans"),
    [("retry", "confirmed", 1), ("waive", "confirmed", 0), ("release", "cancelled", 0)],
)
def test_the_responsible_person_is_asked(cast, delivery, choice, state, vans):
    van = delivery(recovery="ask")
    van.fail_next("refuse")
    loan = booked(cast.owner)
    assert loan.why == "loan.service_failed"
    assert Notice.objects.filter(user=cast.desk, code="loan.notice.needs_recovery").exists()

    loan = settled(recover(cast.desk, loan.reference, choice, "Spoke to the driver"))

    assert (loan.state, loan.why, len(van.bookings("active"))) == (state, "", vans)


def test_a_refused_swap_does_not_hide_the_question_about_a_service(cast, delivery, booking_service):
    delivery(recovery="ask").fail_next("refuse")
    loan = booked(cast.owner)
    booking_service.fail_next("refuse")
    swap(cast.desk, loan.reference, "CAM-1")
    assert settled(loan).why == "loan.service_failed"

    assert settled(recover(cast.desk, loan.reference, "waive", "They will collect it")).why == ""
    assert booking_service.bookings("active")[0]["units"] == ["CAM-2"]


@pytest.mark.parametrize("choice", ["retry", "waive"])
def test_a_refused_release_is_escalated_and_nothing_reads_as_cancelled(cast, delivery, choice):
    van = delivery()
    loan = booked(cast.owner)
    van.fail_next("refuse")

    loan = settled(cancel(cast.owner, loan.reference))

    assert (loan.state, loan.why) == ("cancelling", "loan.release_failed")
    assert len(van.bookings("active")) == 1 and not Claim.objects.exists()
    assert settled(recover(cast.admin, loan.reference, choice, "Phoned")).state == "cancelled"
    assert len(van.bookings("active")) == (choice == "waive")


def test_an_unknown_release_keeps_the_loan_cancelling(cast, delivery):
    van = delivery()
    loan = booked(cast.owner)
    van.fail_next("lose_reply")
    loan = settled(cancel(cast.owner, loan.reference))
    assert (loan.state, loan.why) == ("cancelling", "loan.needs_person")
