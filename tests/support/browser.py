"""Browser fixtures: `page`, `new_page` and `site`, the desk served from this process."""

import asyncio
import select
import threading
from contextlib import contextmanager
from functools import cache
from types import FunctionType

import pytest
from django.conf import settings as django_settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.servers.basehttp import ThreadedWSGIServer
from django.db import connections
from django.test import Client
from django.test.testcases import QuietWSGIRequestHandler

from tests.support import chromium

PATIENCE_MS = 60_000
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


@contextmanager
def running(loop):
    before = asyncio._get_running_loop()
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(before)


def confine(function, loop):
    def confined(*arguments, **options):
        with running(loop):
            return function(*arguments, **options)

    return confined


def confine_api(patch, loop):
    """Playwright leaves its loop marked as running between calls, which stops both Django's ORM
    and `asyncio.run`. After this it is marked only during a call."""
    from playwright._impl._sync_base import EventContextManager, EventInfo
    from playwright.sync_api import _generated

    api = [each for each in vars(_generated).values() if isinstance(each, type)]
    api = [each for each in api if each.__module__ == _generated.__name__]
    for owner in (*api, EventContextManager, EventInfo, _generated.SyncBase):
        for name, member in list(vars(owner).items()):
            if isinstance(member, FunctionType):
                patch.setattr(owner, name, confine(member, loop))
            elif isinstance(member, property):
                patch.setattr(owner, name, member.getter(confine(member.fget, loop)))


def load_after_clicks(patch):
    """A click waits only until the next page begins. Its styles and scripts must be there too."""
    from playwright.sync_api import Locator

    click = Locator.click

    def click_and_load(locator, **options):
        click(locator, **options)
        locator.page.wait_for_load_state()

    patch.setattr(Locator, "click", click_and_load)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import Error, expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with running(None):
        playwright = sync_playwright().start()
        loop = asyncio.get_running_loop()
    with pytest.MonkeyPatch.context() as patch:
        confine_api(patch, loop)
        load_after_clicks(patch)
        try:
            try:
                launched = playwright.chromium.launch(
                    executable_path=chromium.on_path(), args=chromium.LEAN
                )
            except Error:
                pytest.skip(chromium.HOW_TO_GET_ONE)
            yield launched
            launched.close()
        finally:
            confine(playwright.stop, loop)()


@pytest.fixture
def new_page(browser):
    """Opens a page with cookies of its own. A script error or a CSP breach fails the test."""
    contexts, faults = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(**options):
        context = browser.new_context(**options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


def fill_live(page, label, text):
    """In a form that redraws itself after typing. A click during the redrawing would be lost."""
    with page.expect_response(lambda response: "hx-request" in response.request.headers):
        page.get_by_label(label).fill(text)
    page.locator(".htmx-request").wait_for(state="detached")


@cache
def axe():
    from axe_playwright_python.sync_playwright import Axe

    return Axe()


def assert_accessible(page):
    """No violation of WCAG 2.2 AA that axe can find."""
    page.wait_for_load_state()
    options = {"reporter": "no-passes", "runOnly": {"type": "tag", "values": WCAG}}
    # Preloading injects a <style>, which the pages' content security policy refuses.
    results = axe().run(page, options=options | {"preload": False})
    assert not results.violations_count, f"{page.url}\n{results.generate_report()}"


class Site:
    """Pages and a worker on threads of this process, over the `database` fixture."""

    def __init__(self):
        self.server = ThreadedWSGIServer(("127.0.0.1", 0), Handler)
        self.server.daemon_threads = False
        self.server.set_app(WSGIHandler())
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.stopping = threading.Event()
        self.server.closing = self.stopping.is_set
        self.working = threading.Lock()
        self.failures = []
        self.threads = [
            threading.Thread(target=self.server.serve_forever, args=[0.02]),
            threading.Thread(target=self._work),
        ]
        for thread in self.threads:
            thread.start()

    def sign_in(self, page, person, path=None):
        """Without the form. Then opens `path`, if one is given."""
        client, name = Client(), django_settings.SESSION_COOKIE_NAME
        client.force_login(person)
        cookie = {"name": name, "value": client.cookies[name].value, "url": self.url}
        page.context.add_cookies([cookie])
        if path:
            page.goto(self.url + path)

    def paused(self):
        """`with site.paused():` keeps the worker from running."""
        return self.working

    def close(self):
        self.stopping.set()
        self.server.shutdown()
        for thread in self.threads:
            thread.join()
        self.server.server_close()
        if self.failures:
            raise self.failures[0]

    def _work(self):
        from orchestration.testing import drain

        while not self.stopping.wait(0.1):
            try:
                with self.working:
                    drain()
            except Exception as error:
                self.failures.append(error)
            finally:
                connections.close_all()


class Handler(QuietWSGIRequestHandler):
    """Lets go of a browser's idle connections, so that closing can wait for the busy ones."""

    def handle_one_request(self):
        while not self.server.closing():
            if select.select([self.connection], [], [], 0.05)[0]:
                return super().handle_one_request()
        self.close_connection = True


@pytest.fixture
def site(database, settings):
    served = Site()
    settings.PUBLIC_URL = served.url
    yield served
    served.close()
