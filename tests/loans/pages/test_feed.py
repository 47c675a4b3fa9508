from urllib.parse import urlsplit

from django.test import Client
from icalendar import Calendar

from loans.actions.requests import cancel
from loans.models import Loan, Person
from tests.support.desk import ask, at, booked


def fetch(address):
    return Client(HTTP_HOST="localhost").get(urlsplit(address).path)


def issue(visitor):
    return visitor.press(visitor.get("/loans/calendar/"), "Make a private").context["address"]


def test_only_a_loan_with_a_receipt_is_a_confirmed_event(owner, cast, shelf):
    shelf.tripod.title = "Tripod\r\nSTATUS:CONFIRMED"
    shelf.tripod.save()
    confirmed, waiting = booked(cast.owner), ask(cast.owner, "MK190X3", start=at(5))
    cancel(cast.owner, ask(cast.owner).reference, "")
    ask(cast.colleague)
    events = Calendar.from_ical(fetch(issue(owner)).content).events
    assert {(e["uid"].split("@")[0], e["status"], e.start) for e in events} == {
        (confirmed.reference, "CONFIRMED", at(2)),
        (waiting.reference, "TENTATIVE", at(5)),
    }


def test_an_event_follows_its_loan_the_clock_and_the_language(owner, cast, shelf, time_machine):
    loan, address = booked(cast.owner), issue(owner)

    def event():
        return Calendar.from_ical(fetch(address).content).events[0]

    assert "Collect the equipment" in event()["description"]
    Loan.objects.filter(pk=loan.pk).update(ends_at=at(4))
    assert event().end == at(4)
    time_machine.move_to(at(5))
    assert "was not collected" in event()["description"]
    Person.objects.filter(pk=cast.owner.pk).update(language="ar")
    assert "was not collected" not in event()["description"]


def test_an_address_stops_working_once_replaced_revoked_or_deactivated(owner, cast):
    first, second = issue(owner), owner.post("/api/v1/calendar-feed/").json()["url"]
    assert (fetch(first).status_code, fetch(second).status_code) == (404, 200)
    owner.press(owner.get("/loans/calendar/"), "Revoke the address")
    assert fetch(second).status_code == 404
    third = issue(owner)
    Person.objects.filter(pk=cast.owner.pk).update(is_active=False)
    assert fetch(third).status_code == 404
