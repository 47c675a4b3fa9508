from playwright.sync_api import expect

from loans.actions.requests import revise
from loans.models import Kit, Loan
from loans.terms import Ask
from tests.support.browser import assert_accessible, fill_live
from tests.support.desk import ask, at, booked, give, settled

PHONE = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_the_catalogue_to_a_booking_that_appears_by_itself(site, page, cast, shelf):
    with site.paused():
        booked(cast.colleague)
    site.sign_in(page, cast.owner, "/catalogue/")
    page.get_by_role("link", name="Canon EOS 90D").click()
    page.get_by_role("link", name="Request this").click()

    fill_live(page, "From", at(2).date().isoformat())
    expect(page.locator(".lines")).to_contain_text("1 free")
    fill_live(page, "Quantity of Canon", "2")
    expect(page.locator(".lines")).to_contain_text("Not enough are free")
    fill_live(page, "Add equipment", "tripod")
    expect(page.locator("#results")).to_contain_text("Manfrotto")
    assert_accessible(page)
    page.get_by_role("button", name="Add Manfrotto").click()

    fill_live(page, "Quantity of Canon", "0")
    page.get_by_role("button", name="Check your answers").click()
    expect(page.locator(".error-summary")).to_be_focused()
    page.locator(".error-summary a").click()
    expect(page.get_by_label("Quantity of Canon")).to_be_focused()
    fill_live(page, "Quantity of Canon", "1")
    page.get_by_role("button", name="Check your answers").click()
    page.get_by_role("button", name="Send the request").click()

    expect(page.locator("#loan")).to_contain_text("Waiting on: Supervisor")
    give(Loan.objects.get(borrower=cast.owner), "approve")
    expect(page.locator("#loan")).to_have_attribute("data-state", "confirmed")
    expect(page.locator("#announcer")).to_contain_text("Collect the equipment")
    assert_accessible(page)


def test_plain_words_on_a_phone_in_the_dark(site, new_page, cast, shelf):
    Kit.objects.create(name="Interview").items.create(model=shelf.camera)
    page = new_page(**PHONE)
    site.sign_in(page, cast.owner, "/")
    assert_accessible(page)
    page.get_by_label("What do you need").fill(f"a tripod on {at(3):%d %B %Y}")
    page.get_by_role("button", name="Draft my request").click()
    expect(page.locator("#understood")).to_contain_text("Manfrotto Photo Tripod")
    assert_accessible(page)
    assert fits_the_screen(page)
    page.get_by_role("button", name="Confirm and send").click()
    expect(page.locator("#loan")).to_have_attribute("data-state", "ready_for_review")

    page.get_by_role("button", name="Menu").click()
    page.get_by_role("navigation").get_by_role("link", name="My loans").click()
    expect(page.get_by_role("heading", name="My loans")).to_be_visible()
    assert_accessible(page)
    for path in [
        "/loans/",
        "/catalogue/",
        f"/catalogue/{shelf.camera.pk}/",
        "/request/?kit=Interview",
    ]:
        page.goto(site.url + path)
        assert fits_the_screen(page), path


def test_a_live_page_never_takes_away_what_is_being_typed(site, page, cast, shelf):
    with site.paused():
        booked(cast.colleague, "MK190X3")
        loan = ask(cast.owner, "MK190X3")
    site.sign_in(page, cast.owner, loan.get_absolute_url())
    answer = page.get_by_label("in your own words")
    answer.fill("Half a thou")

    page.route("**/live/*", lambda route: route.abort())
    expect(page.get_by_text("The desk is not answering")).to_be_visible()
    page.unroute("**/live/*")
    expect(page.get_by_text("The desk is not answering")).to_be_hidden()

    with site.paused():
        revise(cast.desk, loan.reference, Ask(items=[{"model": "EOS 90D"}]))
        settled(loan)
    expect(page.get_by_text("This page has changed")).to_be_visible()
    page.context.clear_cookies()
    expect(page.get_by_text("You have been signed out")).to_be_visible()
    expect(answer).to_have_value("Half a thou")
