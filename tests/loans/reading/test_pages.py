import pytest
from playwright.sync_api import expect

from loans.actions.aliases import add_alias
from loans.models import Alias, Loan
from tests.support.browser import assert_accessible
from tests.support.clients import browsing
from tests.support.desk import at


def test_a_word_that_an_administrator_adds_is_understood_in_arabic_at_once(
    site, new_page, cast, shelf
):
    office = new_page()
    site.sign_in(office, cast.admin, "/vocabulary/")
    office.get_by_label("What people call it").fill("أبو رجلين")
    office.get_by_label("Model").fill("mk190x3")
    office.get_by_role("button", name="Add to the vocabulary").click()
    expect(office.get_by_role("row", name="أبو رجلين")).to_contain_text("Manfrotto")
    assert_accessible(office)

    page = new_page(locale="ar")
    site.sign_in(page, cast.owner, "/")
    page.locator("[name=text]").fill("أبغى كاميرتين وأبو رجلين لتصوير الحفل")
    page.locator(".ask .primary").click()
    expect(page.locator("#understood")).to_contain_text("Manfrotto")
    expect(page.locator(".question")).to_have_count(2)
    page.locator("#questions [name=text]").fill(f"يوم {at(3):%Y-%m-%d} من ٩ إلى ١٢")
    page.locator("#questions form").last.get_by_role("button").click()
    page.locator("[value=confirm]").click()
    expect(page.locator("#loan")).to_have_attribute("data-state", "ready_for_review")
    loan = Loan.objects.get()
    assert [item["quantity"] for item in loan.items] == [2, 1]
    assert (loan.starts_at, loan.ends_at) == (at(3, 9), at(3, 12))


@pytest.mark.parametrize(
    ("phrase", "model", "message"),
    [
        ("STICKS", "MK190X3", "already in use"),
        ("next Monday", "MK190X3", "need these words"),
        ("legs", "Nothing", "No model is called"),
    ],
)
def test_an_alias_that_cannot_work_is_refused(cast, shelf, phrase, model, message):
    add_alias(cast.admin, "sticks", shelf.tripod)
    answer = browsing(cast.admin).post("/vocabulary/", {"phrase": phrase, "model": model})
    assert (answer.status_code, Alias.objects.count()) == (400, 1)
    assert message in answer.text


def test_only_an_administrator_removes_an_alias(cast, shelf):
    url = f"/vocabulary/{add_alias(cast.admin, 'sticks', shelf.tripod).pk}/remove/"
    assert browsing(cast.desk).post(url).status_code == 403
    assert "No words of your own yet" in browsing(cast.admin).post(url, follow=True).text
