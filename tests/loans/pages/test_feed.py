from urllib.parse import urlsplit

from django.test import Client
from icalendar import Calendar

from loans.actions.requests import cancel
from loans.models import Person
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


def test_an_address_stops_working_once_replaced_revoked_or_deactivated(owner, cast):
    first, second = issue(owner), owner.post("/api/v1/calendar-feed/").json()["url"]
    assert (fetch(first).status_code, fetch(second).status_code) == (404, 200)
    owner.press(owner.get("/loans/calendar/"), "Revoke the address")
    assert fetch(second).status_code == 404
    third = issue(owner)
    Person.objects.filter(pk=cast.owner.pk).update(is_active=False)
    assert fetch(third).status_code == 404
