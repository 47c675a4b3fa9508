from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
import time_machine
from django.utils import timezone

from loans.models import DeskRules, Kit, Loan
from tests.support.cast import stock
from tests.support.desk import ask, at, booked, settled

CHECK, SEND = "Check your answers", "Send the request"


def day(days):
    return at(days).date().isoformat()


def items_of(terms):
    return [(item.get("tag", item["model"]), item["quantity"]) for item in terms.items]


def test_models_tags_pools_and_kits_go_into_one_request(owner, cast, shelf):
    Kit.objects.create(name="Wiring").items.create(model=shelf.cable, quantity=1)
    page = owner.get("/request/", {"model": "hdmi 5m"})
    page = owner.press(page, "Search", items="cam-2", starts_at=day(2), reason="Open day")
    page = owner.press(page, "Add Canon")
    page = owner.press(owner.press(page, "Search", items="wiring"), "Add Wiring")
    page = owner.press(owner.press(page, "Search", items="tripod"), "Add Manfrotto")
    page = owner.press(page, "Remove Manfrotto")
    quantity = {f"quantity-model-{shelf.cable.pk}": "2"}
    check = owner.press(page, CHECK, start_time="09:00", end_time="11:30", **quantity)
    assert "3 × HDMI 5m" in check.text
    assert not Loan.objects.exists()

    owner.press(owner.press(owner.press(check, "Change my answers"), CHECK), SEND)
    loan = Loan.objects.get()
    assert items_of(loan) == [("HDMI 5m", 3), ("CAM-2", 1)]
    assert (loan.starts_at, loan.ends_at, loan.reason) == (at(2, 9), at(2, 11, 30), "Open day")


def test_posting_the_last_step_twice_is_one_loan_and_asking_again_is_two(morning, owner):
    form = owner.get("/request/", {"model": "EOS 90D", "starts_at": day(0), "ends_at": day(1)})
    check = owner.press(form, CHECK)
    owner.press(check, SEND)
    with time_machine.travel(timezone.now() + timedelta(minutes=2)):
        assert owner.press(check, SEND).context["loan"] == Loan.objects.get()
    owner.press(owner.press(form, CHECK), SEND)
    assert Loan.objects.count() == 2


def test_a_mistake_is_named_and_nothing_typed_is_lost(owner, shelf):
    quantity = f"quantity-model-{shelf.camera.pk}"
    form = owner.get("/request/", {"model": "EOS 90D", "starts_at": day(3)})
    for field, value in [
        ("ends_at", day(2)),
        ("ends_at", "9999-12-31"),
        ("starts_at", ""),
        ("starts_at", "03/04/2027"),
        ("start_time", "25:00"),
        (quantity, "0"),
        (quantity, "9" * 5000),
        ("borrower", "nobody"),
        ("borrower", "a\0b"),
        ("items", "a\0b"),
    ]:
        page = owner.press(form, CHECK, reason="<b>Open day</b>", **{field: value})
        assert page.status_code == 400, (field, value)
        assert f'href="#id_{field}"' in page.text, (field, value)
        assert "&lt;b&gt;Open day&lt;/b&gt;" in page.text
    empty = owner.press(owner.get("/request/"), CHECK, starts_at=day(2))
    assert "Choose at least one item." in empty.text


def test_odd_addresses_and_steps_draw_the_form(owner):
    odd = {"model": "?", "kit": "x", "quantity": "²", "starts_at": "0001-01-01"}
    assert owner.get("/request/", odd).status_code == 200
    for step in [
        "add model:" + "9" * 30,
        "add \0",
        "swap a b",
        "move 1 2 3 4",
        "remove",
        "add x:²",
    ]:
        assert owner.post("/request/", {"step": step, "line": "tag:0"}).status_code == 200


def test_notice_is_judged_when_the_request_is_sent(owner):
    DeskRules.objects.create(notice=timedelta(days=1))
    check = owner.press(owner.get("/request/", {"model": "EOS 90D"}), CHECK, starts_at=day(2))
    with time_machine.travel(at(1, 12)):
        page = owner.press(check, SEND)
    assert "more notice" in page.text
    assert not Loan.objects.exists()


def test_what_is_taken_offers_other_days_and_other_models(owner, cast):
    stock("Befree", "Supports", "TRI-2")
    booked(cast.colleague, "MK190X3")
    page = owner.get("/request/", {"model": "MK190X3", "starts_at": day(2)})
    assert "Not enough are free" in page.text
    assert "Not enough are free" in owner.press(page, CHECK).text
    for offer in ("Move it to", "Take Befree"):
        owner.press(owner.press(owner.press(page, offer), CHECK), SEND)
        assert settled(Loan.objects.latest("pk")).state == "ready_for_review"


def test_a_shortage_offers_as_many_as_are_free(owner):
    page = owner.get("/request/", {"model": "EOS 90D", "quantity": 5, "starts_at": day(2)})
    owner.press(owner.press(owner.press(page, "Take the 2 that are free"), CHECK), SEND)
    assert Loan.objects.get().items[0]["quantity"] == 2


@pytest.mark.parametrize(
    ("zone", "on", "hours"),
    [
        ("Europe/Berlin", "2027-03-28", 23),
        ("Europe/Berlin", "2027-10-31", 25),
        ("Australia/Lord_Howe", "2027-10-03", 23.5),
        ("America/Santiago", "2027-09-05", 23),  # Its midnight does not exist.
    ],
)
def test_a_whole_day_is_the_desks_day_when_the_clocks_change(
    visit, cast, settings, zone, on, hours
):
    settings.LOANS_TIME_ZONE = zone
    with time_machine.travel("2027-03-01T12:00Z"):
        owner = visit(cast.owner)
        page = owner.get("/request/", {"model": "EOS 90D", "starts_at": on})
        owner.press(owner.press(page, CHECK), SEND)
    loan = Loan.objects.get()
    assert loan.ends_at - loan.starts_at == timedelta(hours=hours, minutes=-1)
    ends = (loan.starts_at, loan.ends_at)
    assert {moment.astimezone(ZoneInfo(zone)).date().isoformat() for moment in ends} == {on}


def test_a_request_on_someones_behalf_can_be_repeated(owner, cast):
    earlier = ask(cast.owner, "MK190X3", {"tag": "CAM-1"}, borrower=cast.colleague)
    form = owner.get("/request/", {"repeat": earlier.reference})
    owner.press(owner.press(form, CHECK, starts_at=day(9), ends_at=day(10)), SEND)
    again = Loan.objects.latest("pk")
    assert (again.items, again.borrower, again.starts_at) == (earlier.items, cast.colleague, at(9))


def test_a_change_keeps_the_exact_times_that_were_not_touched(owner, cast):
    loan = booked(cast.owner, start=at(2) + timedelta(seconds=17))
    check = owner.press(owner.get(f"/loans/{loan.reference}/change/"), CHECK, ends_at=day(5))
    owner.press(check, "Send the change")
    owner.press(check, "Send the change")
    changed = settled(loan)
    assert (changed.change.starts_at, changed.change.ends_at) == (loan.starts_at, at(5))
    assert (changed.ends_at, changed.requests.count()) == (loan.ends_at, 2)


def test_a_change_from_a_stale_page_is_refused_once(owner, cast):
    loan = ask(cast.owner)
    form = owner.get(f"/loans/{loan.reference}/change/")
    owner.press(owner.press(form, CHECK, reason="First tab"), "Send the change")
    refused = owner.press(owner.press(form, CHECK, reason="Second tab"), "Send the change")
    assert (refused.status_code, settled(loan).reason) == (409, "First tab")
    owner.press(owner.press(refused, CHECK), "Send the change")
    assert settled(loan).reason == "Second tab"


def test_every_screen_counts_the_same_free_units(owner, visit, cast, shelf):
    booked(cast.colleague, {"model": "HDMI 5m", "quantity": 1})
    waiting = ask(cast.owner, "HDMI 5m")
    typed = {"starts_at": day(2), "start_time": "10:00", "ends_at": day(3), "end_time": "10:00"}
    form = owner.get("/request/", {"model": "HDMI 5m", **typed})
    model = owner.get(f"/catalogue/{shelf.cable.pk}/", typed)
    browse = owner.get("/catalogue/", {"q": "hdmi", **typed})
    review = visit(cast.supervisor).get(waiting.request.proposal.get_absolute_url())
    period = {"starts_at": at(2).isoformat(), "ends_at": at(3).isoformat()}
    api = owner.get("/api/v1/availability/", {"model": "HDMI 5m", **period})
    assert "2 free" in form.text
    assert "2 free" in browse.text
    assert model.context["stock"].free == review.context["stock"][0]["free"] == 2
    assert api.json()["free"] == 2
