"""Models, units, downtime, kits, categories, linked services and rules."""

import io
from datetime import date, timedelta

import pytest
import zxingcpp
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image

from loans.actions.custody import hand_over
from loans.availability import free_counts
from loans.desk.labels import label_address
from loans.models import Category, Downtime, EquipmentModel, Kit, LinkedService, Unit
from loans.rules import current_rules
from tests.support.clients import Calling, browsing
from tests.support.desk import ask, at, booked, booked_from_now, settled


def free(model, day=2):
    return free_counts([model.pk], at(day), at(day, 12))[model.pk]


def unit_path(tag):
    return f"equipment/units/{Unit.objects.get(tag=tag).pk}/"


def test_downtime_for_dates_blocks_only_those_dates_and_can_be_ended(api, shelf):
    body = {"tag": "TRI-1", "cause": "maintenance", "starts_at": at(2), "ends_at": at(3)}
    first, again = (api.post("downtimes/", body).json() for _ in range(2))
    assert first == again
    assert [free(shelf.tripod, day) for day in (1, 2, 3)] == [1, 0, 1]
    assert api.delete(f"downtimes/{first['id']}/").status_code == 204
    assert free(shelf.tripod) == 1


def test_downtime_that_ends_before_it_starts_is_refused(api):
    body = {"tag": "TRI-1", "cause": "maintenance", "starts_at": at(3), "ends_at": at(2)}
    assert list(api.post("downtimes/", body).json()["errors"]) == ["ends_at"]


def test_retiring_a_booked_unit_tells_the_desk_and_offers_a_substitute(desk, cast):
    loan, unit = booked(cast.owner), Unit.objects.get(tag="CAM-1")
    shown = desk.post(reverse("desk:unit", args=[unit.pk]), {"cause": "retired"}, follow=True)
    assert [threat.substitute.tag for threat in shown.context["threats"]] == ["CAM-2"]
    assert loan.reference in desk.get(reverse("approvals:notices")).text


def test_marking_a_lent_unit_lost_ends_its_loan(api, cast):
    loan = booked_from_now(cast.owner)
    hand_over(cast.desk, loan.reference)
    assert api.post("downtimes/", {"tag": "CAM-1", "cause": "lost"}).status_code == 201
    assert settled(loan).state == "returned" and Downtime.objects.get().cause == "lost"


def test_a_pool_never_shrinks_below_what_is_booked(api, cast, shelf):
    booked(cast.owner, {"model": "HDMI 5m", "quantity": 2})
    path = f"equipment/models/{shelf.cable.pk}/pool/"
    assert api.put(path, {"size": 1}).status_code == 400
    for size in (2, 6, 6):
        api.put(path, {"size": size})
        assert (free(shelf.cable), free(shelf.cable, 9)) == (size - 2, size)


def test_a_model_is_added_with_its_units_and_a_photo(desk):
    Image.new("RGB", (2400, 600)).save(photo := io.BytesIO(), "JPEG")
    fields = {
        "name": "H5",
        "category": "cameras",
        "photo": SimpleUploadedFile("a.jpg", photo.getvalue()),
    }
    url = desk.post(reverse("desk:new_model"), fields).url
    desk.post(url, {"tags": "REC-1\r\n REC-2 \r\n", "quantity": 1})
    model = EquipmentModel.objects.get(name="H5")
    assert (model.category.name, model.photo.width, model.photo.name[-5:]) == (
        "Cameras",
        1200,
        ".webp",
    )
    assert sorted(unit.tag for unit in model.units.all()) == ["LW-00001", "REC-1", "REC-2"]
    assert "“CAM-1” is already in use" in desk.post(url, {"tags": "NEW\ncam-1"}).text
    assert model.units.count() == 3


def test_what_is_no_picture_is_refused(api, shelf):
    file = SimpleUploadedFile("a.png", b"<svg></svg>")
    answer = api.put(
        f"equipment/models/{shelf.camera.pk}/photo/", {"photo": file}, format="multipart"
    )
    assert list(answer.json()["errors"]) == ["photo"]


def test_a_name_is_taken_once_in_any_letter_case(api):
    answer = api.post("equipment/models/", {"name": "eos 90d", "category": "New"})
    assert list(answer.json()["errors"]) == ["name"]
    assert not Category.objects.filter(name="New").exists()


def test_a_booked_unit_keeps_its_tag_and_model_and_is_not_deleted(api, cast, shelf):
    booked(cast.owner)
    for body in ({"tag": "OTHER"}, {"model": "MK190X3"}):
        assert api.patch(unit_path("CAM-1"), body).status_code == 400
    assert api.patch(unit_path("CAM-1"), {"location": "Studio"}).json()["location"] == "Studio"
    assert api.delete(unit_path("CAM-1")).status_code == 409
    assert api.delete(unit_path("CAM-2")).status_code == 204
    assert api.delete(f"equipment/models/{shelf.camera.pk}/").status_code == 409


def test_a_kit_typed_by_the_desk_can_be_requested(desk, api, cast):
    desk.post(reverse("desk:new_kit"), {"name": "Shoot", "items": "eos 90d\n2 x HDMI 5m"})
    loan = ask(cast.owner, {"kit": "Shoot"})
    assert [(item["model"], item["quantity"]) for item in loan.items] == [
        ("EOS 90D", 1),
        ("HDMI 5m", 2),
    ]
    path = f"equipment/kits/{Kit.objects.get().pk}/"
    assert api.patch(path, {"items": [{"quantity": 2}]}).status_code == 400
    assert api.patch(path, {"items": [{"model": "MK190X3"}]}).json()["items"] == [
        {"model": "MK190X3", "quantity": 1}
    ]


def test_an_administrator_says_who_may_borrow_a_category_and_for_how_long(desk, cast, shelf):
    url = reverse("desk:category", args=[shelf.camera.category_id])
    fields = {
        "name": "Cameras",
        "longest_loan": "0.5",
        "allowed_roles": "desk",
        "allowed_people": "owner",
    }
    assert desk.post(url, fields).status_code == 403
    browsing(cast.admin).post(url, fields)
    category = Category.objects.get(name="Cameras")
    assert [category.is_open_to(p) for p in (cast.owner, cast.desk, cast.colleague)] == [
        True,
        True,
        False,
    ]
    shown = Calling(cast.desk).get(f"equipment/categories/{category.pk}/").json()
    assert (shown["allowed_people"], shown["longest_loan_minutes"]) == (["owner"], 720)
    with pytest.raises(ValidationError, match="ends_at"):
        ask(cast.owner)


def test_a_linked_service_needs_a_destination_from_the_settings(cast, shelf, settings):
    settings.LOANS_DESTINATIONS = {"courier": {"kind": "http", "url": "http://127.0.0.1:1"}}
    api, body = Calling(cast.admin), {"name": "Delivery", "category": "Cameras"}
    assert api.post("equipment/services/", body | {"destination": "other"}).status_code == 400
    assert api.post("equipment/services/", body | {"destination": "courier"}).status_code == 201
    assert LinkedService.objects.get().category == shelf.camera.category


RULES = {
    "opens_0": "09:00",
    "closes_0": "17:00",
    "closed_days": "2031-12-24 to 2031-12-26\n2031-01-01",
    "notice": "1.5",
    "turnaround": "30",
    "latest_return": "2031-06-30",
}


def test_the_rules_page_saves_what_the_api_shows(cast):
    client = browsing(cast.admin)
    assert client.post(reverse("desk:rules"), RULES).status_code == 302
    assert current_rules().latest_return == date(2031, 6, 30)
    shown = Calling(cast.desk).get("rules/").json()
    assert shown["opening_hours"] == [{"weekday": 0, "opens": "09:00", "closes": "17:00"}]
    assert shown["closed_days"] == ["2031-01-01", "2031-12-24", "2031-12-25", "2031-12-26"]
    assert (shown["notice_minutes"], shown["longest_loan_minutes"]) == (90, None)
    assert Calling(cast.admin).patch("rules/", shown | {"turnaround_minutes": 5}).status_code == 200
    assert current_rules().turnaround == timedelta(minutes=5)
    assert 'value="1.5"' in client.get(reverse("desk:rules")).text
    assert Calling(cast.desk).patch("rules/", {"notice_minutes": 0}).status_code == 403


@pytest.mark.parametrize(
    "wrong",
    [
        {"closes_0": "08:00"},
        {"closes_0": ""},
        {"closed_days": "03/04/2031"},
        {"notice": "-1"},
        {"time_zone": "Mars"},
    ],
)
def test_rules_that_make_no_sense_change_nothing(cast, wrong):
    assert browsing(cast.admin).post(reverse("desk:rules"), RULES | wrong).status_code == 400
    assert current_rules().opening_hours == {}


def test_adding_units_posted_twice_adds_once_for_each_page_shown(desk, shelf):
    url = reverse("desk:model", args=[shelf.tripod.pk])
    for total in (6, 11):
        form = {"quantity": 5, "shown": desk.get(url).context["shown"]}
        assert [desk.post(url, form).status_code for _ in range(2)] == [302, 302]
        assert shelf.tripod.units.count() == total


def test_units_for_a_model_number_out_of_range_are_not_found(api):
    assert api.post(f"equipment/models/{'9' * 30}/units/", {"quantity": 1}).status_code == 404


def test_a_printed_label_scans_to_its_unit(site, page, cast, shelf):
    site.sign_in(page, cast.desk)
    page.goto(f"{site.url}/desk/equipment/labels/?q=TRI-1")
    picture = Image.open(io.BytesIO(page.locator(".labels .qr").screenshot()))
    assert zxingcpp.read_barcode(picture).text == label_address("TRI-1")


def test_a_repeated_call_with_one_key_adds_its_units_once(api, shelf):
    def add(key, quantity=2):
        path = f"equipment/models/{shelf.tripod.pk}/units/"
        return api.post(path, {"quantity": quantity}, headers={"Idempotency-Key": key})

    first, other, again = add("a"), add("b"), add("a")
    assert again.status_code == 201 and again.json() == first.json() != other.json()
    assert add("a", 3).status_code == 422
    assert shelf.tripod.units.count() == 5
