"""An administrator's day in the console, in a real browser."""

from playwright.sync_api import expect

from orchestration.testing import drain
from tests.approvals.console import flows
from tests.support.browser import assert_accessible
from tests.support.desk import approve_meeting, ask, at, eventually


def follow(page, name, role="link"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def test_unknown_outcomes_are_settled_singly_and_in_bulk(
    site, page, cast, shelf, booking_service, settings
):
    settings.LOANS_DESTINATIONS = {"booking": booking_service.table()}
    with site.paused():
        loans = [
            approve_meeting(fault, booking_service, ask(cast.owner, start=at(days)))
            for days, fault in [(3, "lose_reply"), (6, "error_after"), (9, "lose_request")]
        ]
    first, second = (booking["id"] for booking in booking_service.bookings())

    site.sign_in(page, cast.admin, "/console/")
    page.get_by_role("link", name="Reconcile", exact=True).first.click()
    page.get_by_label("It happened").check()
    page.get_by_label("Evidence").fill("It is on the booking service's page.")
    follow(page, "Record the finding", "button")
    expect(page.get_by_role("link", name="Give the destination's own id")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Receipt").fill(first)
    follow(page, "Record the finding", "button")
    expect(page.get_by_text(f"Receipt {first}")).to_be_visible()

    page.goto(f"{site.url}/console/reconciliation/")
    page.get_by_label("Tick all").check()
    follow(page, "Enter findings", "button")
    booked, lost = (page.get_by_role("group", name=loan.reference) for loan in loans[1:])
    booked.get_by_label("Finding").select_option("happened")
    booked.get_by_label("Receipt").fill(second)
    lost.get_by_label("Finding").select_option("did_not_happen")
    page.get_by_label("Evidence").fill("Compared with the service's list.")
    assert_accessible(page)
    follow(page, "Preview", "button")
    expect(page.get_by_text("it will be booked twice")).to_be_visible()
    assert_accessible(page)
    follow(page, "Record 2 findings", "button")
    expect(page.get_by_text("Every outcome is known")).to_be_visible()

    assert all(eventually(loan, "confirmed") for loan in loans)
    assert [b["reference"] for b in booking_service.bookings()] == [n.reference for n in loans]
    page.goto(booking_service.url)
    expect(page.get_by_text("3 active, 0 booked twice")).to_be_visible()
    assert_accessible(page)


def test_work_is_stopped_and_a_run_is_handled_from_a_phone(site, new_page, cast):
    page = new_page(viewport={"width": 390, "height": 800})
    with site.paused():
        run = flows.survey.start("April")
        drain()
    site.sign_in(page, cast.admin, "/console/stops/")

    page.locator("#work").get_by_label("Reason").fill("Upgrade")
    follow(page, "Suspend work", "button")
    expect(page.locator("#work")).to_contain_text("In force")
    assert_accessible(page)

    page.goto(f"{site.url}/console/runs/")
    follow(page, "console.survey")
    page.get_by_label("Reason").fill("The question was dropped")
    assert_accessible(page)
    follow(page, "Migrate", "button")

    page.goto(f"{site.url}/console/stops/")
    page.locator("#work").get_by_label("Reason").fill("Upgraded")
    follow(page, "Resume work", "button")
    assert run.result(60) == "facts about April"

    page.goto(f"{site.url}/console/log/?q=dropped")
    expect(page.locator("tbody tr")).to_have_count(1)
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
