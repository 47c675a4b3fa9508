"""Reviewers and administrators in a browser."""

import re

from django.utils import timezone
from playwright.sync_api import expect

from approvals.models import Decision
from approvals.rows import current_policy
from tests.approvals.support import (
    decide,
    ids,
    later,
    propose,
    set_policy,
    stand_in,
    status,
)
from tests.support import desk
from tests.support.browser import assert_accessible

PHONE = {"width": 390, "height": 800}


def button(page, name):
    return page.get_by_role("button", name=name)


def opened(page, title):
    expect(page.get_by_role("heading", level=1)).to_contain_text(title)
    page.wait_for_load_state()


def test_a_supervisor_clears_the_inbox_by_keyboard_and_sees_each_result(site, page, cast, shelf):
    site.sign_in(page, cast.supervisor, "/reviews/")
    with site.paused():
        camera = desk.ask(cast.owner, "EOS 90D", start=desk.at(2))
        tripod = desk.ask(cast.colleague, "MK190X3", start=desk.at(3))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("a[data-row]")).to_have_count(2)

    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    opened(page, "Tripod")
    page.keyboard.press("s")
    opened(page, "EOS 90D")
    page.keyboard.press("a")
    assert not Decision.objects.exists()
    page.keyboard.press("Enter")

    opened(page, "Tripod")
    expect(page.locator("#results")).to_contain_text("Confirmed")
    page.keyboard.press("r")
    page.keyboard.type("Needed for a class")
    page.keyboard.press("Control+Enter")

    opened(page, "Inbox")
    expect(page.locator("#results li")).to_contain_text(["Rejected", "Confirmed"])
    for loan, state in [(camera, "confirmed"), (tripod, "rejected")]:
        loan.refresh_from_db()
        assert loan.state == state


def test_of_two_tabs_deciding_at_once_one_is_told_that_it_was_too_late(site, page, cast):
    proposal = propose(cast.owner)
    site.sign_in(page, cast.supervisor, proposal.get_absolute_url())
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_text("Reject", exact=True).click()
    other.get_by_label("Reason for rejecting").fill("Too dear")

    presses = [(page, "Approve version 1"), (other, "Reject version 1")]
    moment = page.evaluate("Date.now() + 300")
    for tab, name in presses:
        press = "(button, moment) => { setTimeout(() => button.click(), moment - Date.now()) }"
        button(tab, name).evaluate(press, moment)

    for tab in (page, other):
        expect(tab.locator("#results, .error-summary")).to_be_visible()
    loser = other if Decision.objects.get().verdict == "approve" else page
    expect(loser.get_by_role("alert")).to_contain_text("Your decision was not recorded")


def test_an_edit_made_while_the_page_is_open_is_never_approved_unseen(site, page, cast):
    first = propose(cast.owner)
    site.sign_in(page, cast.supervisor, first.get_absolute_url())
    page.get_by_label("Comment (optional)").fill("Good price")

    second = propose(cast.owner, first.reference, content={"item": "Lens", "price": 900})

    expect(page.get_by_text("There is a newer version")).to_be_visible()
    button(page, "Approve version 1").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was decided")
    expect(page.locator("tr.changed")).to_have_text(re.compile(r"Price.*400.*900", re.S))
    expect(page.get_by_label("Comment (optional)")).to_have_value("Good price")
    assert not Decision.objects.exists()
    assert_accessible(page)

    button(page, "Approve version 2").click()
    opened(page, "Inbox")
    assert Decision.objects.get().digest == second.digest


def test_the_second_half_of_a_double_click_does_not_decide_the_next_request(site, page, cast):
    proposal = propose(cast.owner)
    site.sign_in(page, cast.supervisor, proposal.get_absolute_url())
    button(page, "Approve version 1").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_role("link", name="Inbox").last.click()
    opened(page, "Inbox")
    assert status(proposal) == "open"


def test_several_are_approved_together_after_a_warning_that_they_clash(site, page, cast, shelf):
    with site.paused():
        for person in (cast.owner, cast.colleague):
            desk.ask(person, "MK190X3")
    site.sign_in(page, cast.supervisor, "/reviews/")
    for key in "jxjxd":
        page.keyboard.press(key)

    expect(page.get_by_text("2 wanted at once")).to_be_visible()
    assert_accessible(page)
    button(page, "Approve the ticked requests").click()

    results = page.locator("#results li")
    expect(results.filter(has_text="Confirmed")).to_have_count(1)
    expect(results.filter(has_text="Needs information")).to_have_count(1)


def test_on_a_phone_an_approval_gets_conditions_and_is_withdrawn(site, new_page, cast, shelf):
    with site.paused():
        loan = desk.ask(cast.owner)
    page, url = new_page(viewport=PHONE), loan.request.proposal.get_absolute_url()
    site.sign_in(page, cast.supervisor, url)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_text("Add conditions").click()
    page.get_by_label("Conditions", exact=True).fill("Indoors only")
    page.get_by_label("Latest return").fill(f"{desk.at(1):%Y-%m-%dT%H:%M}")
    button(page, "Approve version 1").click()
    expect(page.get_by_role("alert")).to_contain_text("Latest return")
    page.get_by_label("Latest return").fill(f"{desk.at(9):%Y-%m-%dT%H:%M}")
    button(page, "Approve version 1").click()
    expect(page.locator("#results")).to_contain_text("Confirmed")

    page.goto(site.url + url)
    expect(page.locator("#history")).to_contain_text("Indoors only")
    page.get_by_text("Withdraw the approval").click()
    page.get_by_label("Reason for withdrawing").fill("The shoot is off")
    button(page, "Withdraw approval").click()

    expect(page.locator("#results")).to_contain_text("Cancelled")


def test_an_administrator_changes_the_policy_and_appoints_a_stand_in(site, page, cast, shelf):
    site.sign_in(page, cast.admin, "/policy/")
    fallback = page.locator(".field", has=page.get_by_label("Fallback reviewers"))
    for name in ("Desk", "Supervisor"):
        fallback.get_by_role("combobox").select_option(label=name)
        button(fallback, "Add").click()
    page.get_by_label("Categories that need a second approver").select_option("Cameras")
    page.get_by_label("Why you are changing it").fill("Term starts")
    button(page, "Save as a new version").click()
    expect(page.get_by_text("Version 1 of the policy is in force.")).to_be_visible()
    assert sorted(current_policy().fallback_reviewers) == ids(cast.desk, cast.supervisor)

    page.get_by_role("link", name="History").click()
    expect(page.locator("tr.changed")).to_contain_text(["Desk, Supervisor", "Cameras"])

    page.get_by_role("link", name="Stand-ins").click()
    page.get_by_label("Who is away").select_option(label="Supervisor")
    page.get_by_label("Who stands in").select_option(label="Desk")
    page.get_by_label("Last day").fill(f"{timezone.localdate(later(days=3))}")
    button(page, "Appoint").click()
    expect(page.get_by_role("cell", name="Active")).to_be_visible()


def test_the_pages_are_accessible_on_a_phone_in_the_dark(site, new_page, cast):
    set_policy(cast, groups=[{"categories": ["Cameras"], "reviewers": ids(cast.desk)}])
    stand_in(cast.supervisor, cast.admin)
    decide(cast.admin, decided := propose(cast.owner), conditions={"text": "Indoors"})
    waiting = propose(cast.owner, due_at=later(hours=-1))
    page = new_page(viewport=PHONE, color_scheme="dark")
    site.sign_in(page, cast.admin)
    for path in [
        f"/reviews/?decided={decided.pk}",
        waiting.get_absolute_url(),
        *("/policy/history/", "/console/"),
    ]:
        page.goto(site.url + path)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert_accessible(page)
