import re

from playwright.sync_api import expect

from lendwright.accounts import invitations
from loans.models import DeskRules
from tests.support.browser import assert_accessible
from tests.support.cast import person

PASSWORD = "plain marble lantern"


def choose_password(page):
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    assert_accessible(page)
    page.keyboard.press("Enter")


def test_an_administrator_sets_up_a_desk_and_a_colleague_joins(site, page, new_page):
    page.goto(invitations.first_administrator_link())
    page.get_by_label("Username").fill("ada")
    choose_password(page)
    page.get_by_label("Time zone", exact=True).select_option("Europe/London")
    person("sam", "supervisor")
    page.get_by_role("button", name="Save the time zone").click()
    expect(page.get_by_text("People with no eligible reviewer: 2")).to_be_visible()
    assert DeskRules.objects.get().time_zone == "Europe/London"
    assert_accessible(page)
    for name in ("ada", "Sam"):
        page.get_by_role("combobox", name="Fallback reviewers").select_option(label=name)
        page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("button", name="Save the fallback reviewers").click()
    expect(page.get_by_text("Everyone has an eligible reviewer")).to_be_visible()

    page.get_by_role("link", name="Add a person").click()
    page.get_by_label("Username").fill("noor")
    page.get_by_role("button", name="Add the person").click()
    page.get_by_role("button", name="Make a one-time link").click()
    link = page.get_by_role("textbox", name="One-time link").input_value()
    assert_accessible(page)
    page.goto(f"{site.url}/nowhere/")
    assert_accessible(page)

    colleague = new_page()
    colleague.goto(site.url)
    assert_accessible(colleague)
    colleague.goto(link)
    choose_password(colleague)
    colleague.wait_for_url(site.url + "/")
    colleague.goto(site.url + "/accounts/2fa/totp/activate/")
    expect(colleague.get_by_role("heading", level=1)).to_have_text(re.compile("Confirm|Activate"))
    assert_accessible(colleague)
