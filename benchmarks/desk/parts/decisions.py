"""How long a decision takes: on an idle desk, and while 200 open pages poll."""

import html
import json
import multiprocessing
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import cycle, islice
from typing import Any

import psycopg

from benchmarks.desk.client import PATIENCE_SECONDS, Client, stopwatch, summary
from benchmarks.desk.rig import Desk

ROUNDS, DECISIONS, PAUSE = 4, 25, 0.1
LOAN_PAGES, REVIEW_PAGES, INBOXES, DESK_PAGES = 160, 20, 15, 5
POLL = re.compile(r"""data-poll="([\d.]+)" hx-get="([^"]+)"(?:[^>]*hx-headers='([^']+)')?""")

# The seconds between a page's polls, their address and their headers.
Poll = tuple[float, str, dict[str, str]]


def decisions(desk: Desk) -> dict[str, Any]:
    """Rounds with and without the open pages alternate, so that drift hits both alike."""
    client = desk.client()
    polls = _open_pages(desk, client)
    _decide(desk, client, defaultdict(list))
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(ROUNDS):
        for name, beside in (("idle", nullcontext()), ("polled", _polling(desk, polls))):
            with beside:
                _decide(desk, client, times[name])
    figures = {name: {what: summary(ms) for what, ms in of.items()} for name, of in times.items()}
    return figures | {"polls_per_second": sum(1 / seconds for seconds, *_ in polls)}


def _decide(desk: Desk, client: Client, times: dict[str, list[float]]) -> None:
    """The database is asked directly for the confirmation, so that asking does not delay it."""
    loans = [desk.in_review(client) for _ in range(DECISIONS)]
    state = "SELECT state FROM loans_loan WHERE reference = %s"
    with psycopg.connect(desk.cluster.url(), autocommit=True) as database:
        for loan in loans:
            time.sleep(PAUSE)
            deadline = time.monotonic() + PATIENCE_SECONDS
            with stopwatch(times["confirmed"]):
                with stopwatch(times["answered"]):
                    client.decide("supervisor", loan)
                while database.execute(state, [loan["reference"]]).fetchone() != ("confirmed",):
                    assert time.monotonic() < deadline, f"{loan['reference']} was not confirmed"
                    time.sleep(0.001)
    desk.require_booked_once([loan["reference"] for loan in loans])


def _open_pages(desk: Desk, client: Client) -> list[Poll]:
    """Each page says itself what it polls, and how often."""
    loans = [desk.in_review(client) for _ in range(REVIEW_PAGES)]
    pages = [
        *islice(cycle(("staff", f"/loans/{loan['reference']}/") for loan in loans), LOAN_PAGES),
        *(("supervisor", f"/reviews/{loan['proposal']['id']}/") for loan in loans),
        *[("desk", "/reviews/")] * INBOXES,
        *[("desk", "/desk/")] * DESK_PAGES,
    ]
    polls = []
    for who, path in pages:
        regions = POLL.findall(client.page(who, path))
        assert regions, f"{path} does not poll"
        headers = desk.credentials[f"{who} session"] | {"HX-Request": "true"}
        polls += [
            (float(seconds), html.unescape(url), headers | json.loads(more or "{}"))
            for seconds, url, more in regions
        ]
    return polls


@contextmanager
def _polling(desk: Desk, polls: list[Poll]) -> Iterator[None]:
    """In a process of their own, so that they do not hold up the stopwatch."""
    spawn = multiprocessing.get_context("spawn")
    started, stop = spawn.Event(), spawn.Event()
    browsers = spawn.Process(target=_poll, args=(desk.port, polls, started, stop))
    browsers.start()
    try:
        started.wait(PATIENCE_SECONDS)
        yield
    finally:
        stop.set()
        browsers.join()
    assert browsers.exitcode == 0, "A poll failed"


def _poll(port: int, polls: list[Poll], started: Any, stop: Any) -> None:
    failures = []

    def browser(number: int, seconds: float, url: str, headers: dict[str, str]) -> None:
        client = Client(port, {})
        # Steps of the golden ratio spread the polls evenly over their interval.
        time.sleep(seconds * (number * 0.618 % 1))
        while True:
            try:
                assert client.send("GET", url, headers)[0] == 204, f"{url} has changed"
            except Exception as error:
                failures.append(error)
            time.sleep(seconds)

    for number, poll in enumerate(polls):
        threading.Thread(target=browser, args=(number, *poll), daemon=True).start()
    started.set()
    stop.wait()
    assert not failures, failures[0]
