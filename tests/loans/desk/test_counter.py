"""Handing over, taking back, swapping and scanning, by page and by API."""

import html
import re
from datetime import timedelta

import pytest
from django.urls import reverse

from loans.actions.custody import hand_over, take_back
from loans.desk.labels import label_address
from loans.models import Custody, Downtime, Unit
from tests.loans.importing.files import saved
from tests.support.clients import Calling, browsing
from tests.support.desk import approve, ask, booked, booked_from_now, settled


def page_of(loan):
    return reverse("desk:loan", args=[loan.reference])


def out():
    return sorted(Custody.objects.filter(back_at=None).values_list("unit__tag", flat=True))


def pool_on(response):
    return html.unescape(re.search(r'name="pool" value="([^"]*)"', response.text)[1])


def test_a_scanned_label_hands_over_that_unit_even_if_another_was_set_aside(desk, cast):
    loan = booked_from_now(cast.owner)
    for _ in range(2):
        desk.post(page_of(loan), {"action": "hand_over", "code": label_address("CAM-2")})
    assert out() == ["CAM-2"] and Custody.objects.count() == 1


def test_an_empty_scan_hands_nothing_over(desk, cast):
    loan = booked_from_now(cast.owner)
    refused = desk.post(page_of(loan), {"action": "hand_over", "scanned": "", "code": ""})
    assert refused.status_code == 400 and out() == []


def test_part_of_a_pool_posted_twice_comes_back_once(desk, cast):
    loan = booked_from_now(cast.owner, {"model": "HDMI 5m", "quantity": 3})
    hand_over(cast.desk, loan.reference)
    form = {"action": "take_back", "pool": pool_on(desk.get(page_of(loan))), "count": 1}
    for _ in range(2):
        assert desk.post(page_of(loan), form).status_code == 302
    assert len(out()) == 2


def test_a_page_left_open_does_not_take_a_unit_from_its_next_borrower(desk, cast):
    first = booked_from_now(cast.owner, "MK190X3")
    hand_over(cast.desk, first.reference)
    take_back(cast.desk, ["TRI-1"])
    hand_over(cast.desk, booked_from_now(cast.colleague, "MK190X3").reference)
    desk.post(page_of(first), {"action": "take_back", "tags": "TRI-1"})
    assert Custody.objects.get(back_at=None).holder == cast.colleague


def test_the_desk_sees_an_approvals_conditions(desk, cast):
    loan = approve(ask(cast.owner), conditions={"text": "Indoors <only>"})
    assert "Indoors &lt;only&gt;" in desk.get(page_of(loan)).text


def test_opening_a_label_changes_nothing(desk, cast, shelf):
    hand_over(cast.desk, booked_from_now(cast.owner).reference)
    shown = desk.get(label_address("cam-1"), follow=True)
    assert "Owner" in shown.text and "Take back" in shown.text
    assert out() == ["CAM-1"]
    elsewhere = browsing(cast.outsider).get(label_address("CAM-1"))
    assert elsewhere.url == reverse("loans:model", args=[shelf.camera.pk])


def test_a_reference_or_a_name_finds_the_loan(desk, cast):
    loan = booked(cast.owner)
    for code in (loan.reference.lower(), "own"):
        assert desk.get(reverse("desk:scan"), {"tag": code}).url == page_of(loan)
    assert "No unit, loan or borrower" in desk.get(reverse("desk:scan"), {"tag": "nobody"}).text


def test_a_tag_with_any_characters_survives_its_label(desk, shelf):
    unit = Unit.objects.create(tag="A/1 &tag=٣+#", model=shelf.camera)
    for found in (
        desk.get(label_address(unit.tag)),
        desk.get(reverse("desk:scan"), {"tag": label_address(unit.tag)}),
    ):
        assert found.url == reverse("desk:unit", args=[unit.pk])


def test_the_api_swaps_hands_over_and_takes_back(api, cast):
    loan = booked_from_now(cast.owner, "EOS 90D", "MK190X3")
    path = f"loans/{loan.reference}/"
    assert sorted(api.post(f"{path}swap/", {"old_tag": "CAM-1"}).json()["units"]) == [
        "CAM-2",
        "TRI-1",
    ]
    assert api.post(f"{path}hand-over/", {}).json()["state"] == "on_loan"
    assert api.get("desk/scan/", {"code": "CAM-2"}).json()["custody"]["holder"] == "owner"
    back = api.post("returns/", {"tags": ["CAM-2"], "condition": "damaged"}).json()["results"]
    assert [(each["tag"], each["loan"]) for each in back] == [("CAM-2", loan.reference)]
    assert Downtime.objects.get().unit.tag == "CAM-2"
    standing = {
        each["tag"]: each["standing"] for each in api.get(f"{path}units/").json()["results"]
    }
    assert standing == {"CAM-2": "damaged", "TRI-1": "out"}
    api.post("returns/", {"tags": ["TRI-1"]})
    assert settled(loan).state == "returned"


def test_a_unit_that_is_still_out_threatens_the_next_booking(api, desk, cast, morning):
    first = booked_from_now(cast.owner, {"tag": "CAM-1"}, hours=1)
    hand_over(cast.desk, first.reference)
    second = booked(cast.colleague, start=first.ends_at, end=first.ends_at + timedelta(hours=2))
    api.post(f"loans/{second.reference}/swap/", {"old_tag": "CAM-2", "new_tag": "CAM-1"})
    morning.shift(timedelta(minutes=70))
    today = api.get("desk/today/").json()
    assert [(t["tag"], t["cause"], t["substitute"]) for t in today["threats"]] == [
        ("CAM-1", "overdue", "CAM-2")
    ]
    assert [loan["reference"] for loan in today["overdue"]["first"]] == [first.reference]
    assert "Still out with someone else" in desk.get(page_of(second)).text
    assert api.post(f"loans/{second.reference}/hand-over/", {}).status_code == 409


@pytest.mark.parametrize("role", ["owner", "supervisor"])
def test_only_the_desk_works_the_counter(cast, shelf, role):
    loan, person = booked_from_now(cast.owner), getattr(cast, role)
    assert (
        browsing(person).post(page_of(loan), {"action": "hand_over", "tags": "CAM-1"}).status_code
        == 403
    )
    assert Calling(person).post(f"loans/{loan.reference}/hand-over/", {}).status_code == 403
    assert out() == []


def test_the_hand_over_form_posted_twice_hands_over_once(desk, cast):
    loan = booked_from_now(cast.owner, {"model": "EOS 90D", "quantity": 2})
    for _ in range(2):
        form = {"action": "hand_over", "tags": "CAM-1"}
        assert desk.post(reverse("desk:loan", args=[loan.reference]), form).status_code == 302
    assert Custody.objects.get().unit.tag == "CAM-1"


def test_a_label_offers_its_unit_to_whoever_is_collecting_that_model(desk, cast):
    loan = booked_from_now(cast.owner)
    other = reverse("desk:unit", args=[Unit.objects.get(tag="CAM-2").pk])
    assert desk.get(other).context["stand_in"] == [loan]
    hand_over(cast.desk, loan.reference)
    assert desk.get(other).context["stand_in"] == []


def test_a_misspelt_field_hands_nothing_over(api, cast):
    loan = booked_from_now(cast.owner, "EOS 90D", "MK190X3")
    refused = api.post(f"loans/{loan.reference}/hand-over/", {"tag": "CAM-1"})
    assert list(refused.json()["errors"]) == ["tag"] and not Custody.objects.exists()


def test_part_of_a_pool_that_was_imported_as_out_comes_back_by_number(desk):
    saved("Name,Quantity,Custodian\nBattery,3,Thea\n")
    pool = reverse("desk:model", args=[Unit.objects.latest("pk").model_id])
    ((holder, tags),) = desk.get(pool).context["holders"]
    desk.post(reverse("desk:returns"), {"pool": "\n".join(tags), "count": 2})
    assert (holder, Custody.objects.filter(back_at=None).count()) == ("Thea", 1)


def test_deactivating_through_the_api_lists_what_is_held_and_cancels_the_rest(api, cast):
    hand_over(cast.desk, booked_from_now(cast.owner).reference)
    later = booked(cast.owner, "MK190X3")
    held = api.get("people/Owner/held/").json()
    assert [custody["tag"] for custody in held["results"]] == ["CAM-1"]
    assert Calling(cast.admin).post("people/owner/deactivate/").json() == held
    assert settled(later).state == "cancelled"


def test_a_scanned_return_takes_the_chosen_condition_and_only_that_unit(desk, cast):
    loan = booked_from_now(cast.owner, "EOS 90D", "MK190X3")
    hand_over(cast.desk, loan.reference)
    forms = re.findall(r"<form.*?</form>", desk.get(page_of(loan)).text, re.DOTALL)
    (form,) = [form for form in forms if "scan-take_back" in form]
    assert 'name="condition"' in form and 'name="note"' in form
    sent = {"action": "take_back", "scanned": "", "tags": ["CAM-1", "TRI-1"]}
    desk.post(page_of(loan), sent | {"code": "CAM-1", "condition": "damaged", "note": "Dent"})
    assert (out(), Downtime.objects.get().note) == (["TRI-1"], "Dent")
    desk.post(page_of(loan), sent | {"chosen": ""})
    assert out() == []


def test_a_refused_form_keeps_its_ticks_and_numbers(desk, cast):
    loan = booked_from_now(cast.owner, "EOS 90D", "MK190X3", {"model": "HDMI 5m", "quantity": 3})
    hand_over(cast.desk, loan.reference)
    sent = {"tags": "CAM-1", "pool": pool_on(desk.get(page_of(loan))), "count": 1}
    refused = desk.post(page_of(loan), sent | {"action": "take_back", "note": "x" * 2001})
    assert refused.status_code == 400
    assert re.findall(r'name="tags" value="([^"]+)" checked', refused.text) == ["CAM-1"]
    assert re.findall(r'name="count"[^>]* value="(\d+)"', refused.text) == ["1"]


def test_a_beep_after_the_last_unit_is_looked_up_and_moves_nothing(desk, cast):
    loan = booked_from_now(cast.owner)
    shown = desk.post(page_of(loan), {"action": "hand_over", "code": "CAM-1"}, follow=True)
    assert re.findall(r'id="([^"]*)"[^>]*data-scanner', shown.text) == ["look-up"]
    shown = desk.get(page_of(loan))
    assert re.findall(r'id="([^"]*)"[^>]*data-scanner', shown.text) == ["scan-take_back"]
