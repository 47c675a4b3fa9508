"""The comparison of records, from the moment at which a restore shuts the gate."""

from datetime import timedelta

import httpx
import pytest
from django.utils import timezone

from loans.recovery import actions
from loans.recovery.models import Stray
from loans.recovery.queries import open_gap
from tests.support.clients import browsing
from tests.support.desk import approve, ask, at, booked, eventually

TRIPOD = "MK190X3"


@pytest.fixture
def service(cast, shelf, settings, booking_service):
    settings.LOANS_DESTINATIONS = {"booking": booking_service.table()}
    return booking_service


def restore():
    actions.begin(timezone.now() - timedelta(hours=1), [], has_other_workflows=False)


def booked_in_the_gap(service, reference):
    """Books the tripod behind the desk's back, and returns an administrator's report of it."""
    times = {"starts_at": at(2).isoformat(), "ends_at": at(3).isoformat()}
    body = {"reference": reference, "borrower": "owner", "units": ["TRI-1"], "reason": "Open day"}
    made = httpx.post(
        f"{service.url}/bookings",
        json=body | times,
        headers={"Idempotency-Key": '"forgotten"'},
        trust_env=False,
        timeout=60,
    ).json()
    return {**made, "units": "TRI-1", "part": "finding", "destination": "booking"}


def test_a_desk_with_only_the_ledger_goes_straight_on(cast, shelf):
    restore()
    assert open_gap() is None
    booked(cast.owner)


def test_the_gate_opens_by_itself_when_the_listing_agrees(cast, service):
    booked(cast.owner)
    restore()
    assert open_gap()
    actions.compare_by_listing()
    assert open_gap() is None


def test_with_no_listing_a_reported_booking_is_taken_over_and_not_made_again(cast, service):
    service.set(listing=False)
    standing, loan = booked(cast.owner), ask(cast.owner, TRIPOD)
    report, admin = booked_in_the_gap(service, loan.reference), browsing(cast.admin)
    restore()
    actions.compare_by_listing()
    assert open_gap().unlisted == ["booking"]
    assert standing.reference.encode() in admin.get("/backups/our-bookings.csv").getvalue()

    assert approve(loan).state != "confirmed"
    assert admin.post("/backups/", report | {"units": "NO-SUCH"}).status_code == 400
    assert admin.post("/backups/", report).status_code == 302
    assert admin.post("/backups/", {"part": "open", "evidence": " "}).status_code == 400
    admin.post("/backups/", {"part": "open", "evidence": "Read their diary."})

    assert eventually(loan, "confirmed").bookings.get().external_id == report["id"]
    assert len(service.bookings()) == 2


def test_a_lost_loan_keeps_its_units_until_an_administrator_frees_them(cast, service):
    booked_in_the_gap(service, "LN-22222-BBBBB")
    restore()
    actions.compare_by_listing()
    assert [each["kind"] for each in open_gap().differences] == ["created"]
    assert ask(cast.colleague, TRIPOD).state == "needs_information"

    browsing(cast.admin).post(f"/backups/strays/{Stray.objects.get().pk}/release/")
    assert ask(cast.colleague, TRIPOD).state == "ready_for_review"
