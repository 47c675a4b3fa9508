import html
import re

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from loans.models import Booking, Loan
from tests.support.desk import approve, ask, at, booked, give, settled


def show(visitor, loan):
    return visitor.get(loan.get_absolute_url())


def poll_url(page):
    return html.unescape(re.search(r'data-poll="\d+" hx-get="([^"]+)"', page.text)[1])


def test_words_are_shown_as_understood_then_answered_and_confirmed(owner):
    home = owner.get("/")
    owner.press(home, "Draft my request", text="I need a tripod")
    owner.press(home, "Draft my request", text="I need a tripod")
    loan = settled(Loan.objects.get())
    page = show(owner, loan)
    for said in ("Manfrotto Photo Tripod", "Not clear yet", "The built-in reader read"):
        assert said in page.text
    assert "Confirm and send" not in page.text

    owner.press(page, "Send my answer", text=f"on {at(3):%d %B %Y}")
    owner.press(show(owner, settled(loan)), "Confirm and send for review")
    loan = settled(loan)
    assert (loan.state, loan.starts_at.date()) == ("ready_for_review", at(3).date())


def test_overlong_words_are_refused_and_kept(owner):
    page = owner.press(owner.get("/"), "Draft my request", text="camera " * 1000)
    assert (page.status_code, page.text.count("camera camera ") > 400) == (400, True)
    assert not Loan.objects.exists()


def test_one_click_takes_an_alternative(owner, cast):
    booked(cast.colleague, "MK190X3")
    loan = ask(cast.owner, "MK190X3")
    page = show(owner, loan)
    owner.press(page, "Move it to")
    owner.press(page, "Move it to")
    assert (settled(loan).state, loan.requests.count()) == ("ready_for_review", 2)


def test_a_suggestion_is_shown_beside_the_request_and_accepted(owner, cast):
    loan = ask(cast.owner)
    give(
        loan,
        "request_changes",
        comment="<i>Less</i>",
        suggestion={"ends_at": at(2, 15).isoformat()},
    )
    page = show(owner, settled(loan))
    assert "&lt;i&gt;Less&lt;/i&gt;" in page.text
    assert "15:00" in page.text
    owner.press(page, "Accept the suggestion")
    assert settled(loan).ends_at == at(2, 15)


def test_conditions_and_the_receipt_are_shown(owner, cast):
    loan = approve(ask(cast.owner), conditions={"text": "Keep it dry"})
    page = show(owner, loan)
    assert "Keep it dry" in page.text
    assert loan.receipt.external_id in page.text


def test_an_extension_stands_beside_the_booking_even_when_rejected(owner, cast):
    loan = booked(cast.owner)
    form = owner.get(f"/loans/{loan.reference}/extend/")
    refused = owner.press(form, "Ask for the extension", ends_at=at(1).date())
    assert (refused.status_code, 'href="#id_ends_at"' in refused.text) == (400, True)
    owner.press(refused, "Ask for the extension", ends_at=at(6).date())
    assert settled(loan).change.ends_at == at(6)
    assert "Withdraw the change" in show(owner, loan).text

    give(loan, "reject", comment="Needed for exams")
    page = show(owner, settled(loan))
    assert 'data-state="confirmed"' in page.text
    assert "Needed for exams" in page.text


def test_cancelling_twice_releases_once(owner, cast):
    loan = booked(cast.owner)
    form = owner.get(f"/loans/{loan.reference}/cancel/")
    assert settled(loan).state == "confirmed"
    for _ in range(2):
        assert owner.press(form, "Cancel the loan", reason="Rain").status_code == 200
    assert settled(loan).state == "cancelled"
    assert Booking.objects.filter(action="cancel").count() == 1
    assert "data-poll" not in show(owner, loan).text


def test_a_poll_costs_one_query_until_something_changes(owner, visit, cast):
    loan = ask(cast.owner)
    url = poll_url(show(owner, loan))
    with CaptureQueriesContext(connection) as queries:
        assert owner.get(url).status_code == 204
    assert len(queries) == 1

    approve(loan)
    fresh = owner.get(url)
    assert 'data-state="confirmed"' in fresh.text
    assert owner.get(poll_url(fresh)).status_code == 204
    assert visit(cast.colleague).get(url).status_code == 404
    assert Client(HTTP_HOST="localhost").get(url).status_code == 302


def test_each_person_gets_only_their_own_links(visit, cast):
    loan = ask(cast.owner)

    def links(person):
        page = show(visit(person), loan).text
        return {name for name in ("review", "at-desk", "change") if f'id="{name}"' in page}

    assert links(cast.owner) == {"change"}
    assert links(cast.supervisor) == {"review"}
    assert links(cast.desk) == {"change", "at-desk"}
    assert show(visit(cast.other_supervisor), loan).status_code == 404
    assert visit(cast.outsider).get("/request/", {"repeat": loan.reference}).status_code == 404
