"""Every page in the table, in a browser: axe finds nothing, and it fits a phone."""

import pytest
from django.test import Client

from tests.permissions import table, world
from tests.support.browser import assert_accessible
from tests.support.clients import browsing

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
OPEN_EVERYTHING = "document.querySelectorAll('main details').forEach(each => each.open = true)"
# The admin draws every model with the same few templates.
IN_THE_ADMIN = [
    "/admin/approvals/reconciliation/",
    "/admin/approvals/reconciliation/{operation}/change/",
    "/admin/approvals/reapproval/{proposal}/change/",
    "/admin/approvals/proposal/{proposal}/change/",
    "/admin/loans/unit/{unit}/change/",
]


def pages(names, cast):
    """Each with the first role that may open it. No downloads, fragments or redirects."""
    clients = {role: browsing(person) for role, person in vars(cast).items()}
    clients["anonymous"] = Client()
    posting = {call.path: call for call in world.calls(names) if call.method == "POST"}
    for call in world.calls(names):
        if call.method == "GET" and not call.path.startswith("/api/"):
            role = posting.get(call.path, call).audience[0]
            if b"<html" in clients[role].get(call.path).getvalue():
                yield role, call.path
    yield from ((table.ADMINISTRATORS[0], path.format(**names)) for path in IN_THE_ADMIN)


@pytest.mark.timeout(900)
def test_every_page_is_accessible_and_fits_a_phone(site, new_page, cast, shelf):
    wrong, tabs = [], {"anonymous": new_page()}
    with site.paused():
        for role, path in list(pages(world.build(cast, shelf), cast)):
            if role not in tabs:
                tabs[role] = new_page()
                site.sign_in(tabs[role], getattr(cast, role))
            page = tabs[role]
            page.set_viewport_size(DESKTOP)
            page.goto(site.url + path)
            page.evaluate(OPEN_EVERYTHING)
            try:
                assert_accessible(page)
            except AssertionError as violations:
                wrong.append(str(violations))
            page.set_viewport_size(PHONE)
            if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
                wrong.append(f"{path} is wider than a phone")

    assert not wrong, "\n".join(wrong)
