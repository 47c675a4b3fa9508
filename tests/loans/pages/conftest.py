from html.parser import HTMLParser

import pytest
from django.test import Client


class Forms(HTMLParser):
    """A page's forms, with the values that a browser would send for each."""

    def __init__(self, html):
        super().__init__()
        self.forms, self.textarea, self.button = [], None, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append({"action": given.get("action"), "values": {}, "buttons": []})
        elif tag == "input" and "name" in given:
            ticked = "on" if "checked" in given else None
            value = ticked if given.get("type") == "checkbox" else given.get("value", "")
            if value is not None:
                self.forms[-1]["values"].setdefault(given["name"], []).append(value)
        elif tag == "textarea":
            self.textarea = self.forms[-1]["values"][given["name"]] = [""]
        elif tag == "button" and self.forms:
            sent = {given["name"]: given.get("value", "")} if "name" in given else {}
            self.button = ["", sent]
            self.forms[-1]["buttons"].append(self.button)

    def handle_data(self, text):
        if self.textarea:
            self.textarea[0] += text.removeprefix("\n")
        if self.button:
            self.button[0] += text

    def handle_endtag(self, tag):
        if tag in ("textarea", "button"):
            self.textarea = self.button = None


class Visitor(Client):
    """A person whose browser runs no JavaScript."""

    def __init__(self, person):
        super().__init__(HTTP_HOST="localhost")
        self.force_login(person)

    def press(self, page, label, **typed):
        for form in Forms(page.text).forms:
            for text, sent in form["buttons"]:
                if text.strip().startswith(label):
                    action = form["action"] or page.request["PATH_INFO"]
                    return self.post(action, form["values"] | typed | sent, follow=True)
        raise AssertionError(f"The page has no button {label!r}")


@pytest.fixture
def visit(cast, shelf):
    return Visitor


@pytest.fixture
def owner(cast, visit):
    return visit(cast.owner)
