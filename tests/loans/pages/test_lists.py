import io

from django.core.files.base import ContentFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from PIL import Image

from loans.actions.requests import cancel, revise
from loans.models import DeskRules, Kit
from loans.terms import Ask
from tests.support.cast import stock
from tests.support.desk import ask, at, booked, settled


def test_my_loans_has_tabs_and_a_search(owner, cast):
    current, past = ask(cast.owner, "MK190X3"), ask(cast.owner)
    cancel(cast.owner, past.reference, "")
    ask(cast.colleague)

    def listed(**query):
        return [row.loan for row in owner.get("/loans/", query).context["loans"]]

    assert listed() == listed(q="manfrotto") == [current]
    assert listed(tab="past") == listed(q=past.reference.lower()) == [past]
    assert listed(tab="asking") == listed(q="quantity") == []
    assert listed(tab="all", after="nonsense") == [past, current]


def test_the_calendar_counts_each_day(owner, cast, shelf):
    DeskRules.objects.create(closed_days=[at(40).date().isoformat()])
    booked(cast.colleague, end=at(2, 12))

    def cell(days):
        page = owner.get(f"/catalogue/{shelf.camera.pk}/", {"month": at(days).date()})
        cells = [day for week in page.context["weeks"] for day in week if day]
        return next((day.free, day.closed) for day in cells if day.date == at(days).date())

    assert [cell(n) for n in (-1, 2, 3, 40)] == [
        (None, False),
        (1, False),
        (2, False),
        (None, True),
    ]
    for odd in ({"month": "9999-12-01"}, {"starts_at": "0001-01-01"}, {"quantity": "-1"}):
        assert owner.get(f"/catalogue/{shelf.camera.pk}/", odd).status_code == 200


def test_a_taken_model_shows_the_nearest_period_and_similar_models(owner, cast, shelf):
    stock("Befree", "Supports", "TRI-2")
    booked(cast.colleague, "MK190X3")
    page = owner.get(f"/catalogue/{shelf.tripod.pk}/", {"starts_at": at(2).date()})
    assert "Nearest free period" in page.text
    assert "Befree" in page.text


def test_photos_are_for_people_who_are_signed_in(owner, shelf):
    picture = io.BytesIO()
    Image.new("RGB", (4, 4)).save(picture, "PNG")
    shelf.camera.photo.save("camera.png", ContentFile(picture.getvalue()))
    path = f"/catalogue/{shelf.camera.pk}/photo/"
    assert path in owner.get("/catalogue/").text
    assert owner.get(path).getvalue() == picture.getvalue()
    assert Client(HTTP_HOST="localhost").get(path).status_code == 302
    assert owner.get(f"/catalogue/{shelf.tripod.pk}/photo/").status_code == 404


def test_no_page_makes_more_queries_as_rows_are_added(owner, cast, shelf):
    loan = booked(cast.owner)
    when = f"starts_at={at(30).date()}"
    paths = ["/", "/loans/", f"/catalogue/?{when}", f"/catalogue/{shelf.camera.pk}/?{when}"]
    paths += [f"/request/?{when}", loan.get_absolute_url()]

    def grow(number):
        model = stock(f"Model {number}", f"Category {number}", f"T-{number}")
        Kit.objects.create(name=f"Kit {number}").items.create(model=model)
        revise(cast.owner, loan.reference, Ask(reason=f"Edit {number}"))
        ask(cast.owner, model.name, borrower=cast.colleague)
        assert settled(loan).change.state == "ready_for_review"

    def counts():
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                assert owner.get(path).status_code == 200
            yield path, len(queries)

    grow(0)
    few = dict(counts())
    for number in range(1, 4):
        grow(number)
    assert dict(counts()) == few
