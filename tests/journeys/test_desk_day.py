"""A day at the desk, in a browser, from the first pick-up to the reports."""

from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from approvals.actions import save_policy
from loans.desk.labels import label_address
from loans.models import Custody, Downtime
from tests.support.browser import assert_accessible
from tests.support.desk import ask, booked, booked_from_now, settled

PHONE = {"width": 390, "height": 800}


def scan(page, code):
    """As a scanner does: type wherever the focus is, then press Enter."""
    page.wait_for_load_state()
    with page.expect_navigation():
        page.keyboard.type(f"{code}\n")


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def go(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).first.click()


def out():
    return sorted(Custody.objects.filter(back_at=None).values_list("unit__tag", flat=True))


def test_a_day_at_the_desk(morning, site, page, new_page, cast, shelf):
    with site.paused():
        save_policy(cast.admin, {"walk_up": True})
        shoot = booked_from_now(cast.owner, {"tag": "CAM-1"}, {"model": "HDMI 5m", "quantity": 2})
        evening = shoot.ends_at + timedelta(hours=1)
        later = booked(cast.colleague, start=evening, end=evening + timedelta(hours=2))
    site.sign_in(page, cast.desk, "/desk/")
    expect(page.locator("#pick_ups li")).to_have_count(2)
    assert_accessible(page)

    # The first borrower collects: the camera is scanned, and the cables are counted.
    go(page, "Owner")
    assert_accessible(page)
    scan(page, "TRI-1")
    expect(page.get_by_text("TRI-1 is not part of this loan.")).to_be_visible()
    scan(page, "CAM-1")
    press(page, "Hand over the chosen units")
    assert out() == ["CAM-1", "POOL-1", "POOL-2"]

    # Someone walks up and asks; the request appears by itself, and the desk approves it.
    go(page, "Today")
    go(page, "Walk-up loan")
    now = timezone.now().replace(microsecond=0)
    with site.paused():
        walk_up = ask(
            cast.outsider, "MK190X3", start=now, end=now + timedelta(hours=1), walk_up=True
        )
    expect(page.get_by_text("At the counter", exact=True)).to_be_visible()
    assert_accessible(page)
    press(page, "Approve")
    expect(page.get_by_label("Scan to hand over")).to_be_visible()
    scan(page, "TRI-1")

    # The camera comes back early and damaged, through its label on a phone.
    morning.shift(timedelta(hours=2))
    phone = new_page(viewport=PHONE)
    site.sign_in(phone, cast.desk)
    phone.goto(label_address("CAM-1"))
    assert_accessible(phone)
    phone.get_by_label("Condition").select_option("Damaged")
    press(phone, "Take back")
    assert Downtime.objects.get().unit.tag == "CAM-1"

    # That threatens the evening's booking, so the substitute is swapped in.
    go(page, "Today")
    expect(page.locator("#overdue")).to_contain_text("Outsider")
    expect(page.locator("#at-risk")).to_contain_text("CAM-1 is out of service")
    assert_accessible(page)
    press(page, "Swap in CAM-2")
    expect(page.locator("#at-risk")).to_have_count(0)

    # The late tripod is scanned in, and the cables are clicked in.
    go(page, "Scan returns")
    scan(page, label_address("TRI-1"))
    assert_accessible(page)
    go(page, "Today")
    scan(page, shoot.reference)
    press(page, "Take back the chosen units")
    assert out() == []

    # The camera is mended, and the evening's borrower collects the other.
    scan(page, "CAM-1")
    press(page, "Put back in service")
    scan(page, "CAM-2")
    press(page, "Hand over")
    with site.paused():
        states = [settled(loan).state for loan in (shoot, walk_up, later)]
    assert states == ["returned", "returned", "on_loan"] and out() == ["CAM-2"]

    for name, shown in (
        ("Timeline", "Colleague"),
        ("Reports", "MK190X3"),
        ("Equipment", "Pool"),
        ("Labels", "TRI-1"),
    ):
        go(page, name)
        expect(page.get_by_role("main")).to_contain_text(shown)
        if name in ("Timeline", "Reports"):
            assert_accessible(page)
