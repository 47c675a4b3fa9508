"""The service's own page: its switches, its bookings and the requests it has seen."""

from collections import Counter
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from string import Template

from lendwright.sample_service.service import Answer, Service, instant
from lendwright.sample_service.store import Json
from lendwright.sample_service.switches import FAULTS, Switches

FOLDER = Path(__file__).parent
ASSETS = {"page.css": "text/css", "page.js": "text/javascript"}
HTML = {"Content-Type": "text/html; charset=utf-8"}
ROWS = 50

SWITCHES = {
    "lose_reply": ("Lose the next reply", "Books, then drops the connection."),
    "error_after": ("Answer 500 after booking", "Books the next request, then reports an error."),
    "down": ("Be down", "Answers 503 to everything and books nothing."),
    "no_lookup": ("Offer no look-up", "The desk cannot find out by itself, so it asks a person."),
    "no_deduplication": ("Forget keys", "A request that is sent again is booked again."),
}
ACTIONS = {"look_up": "Look-up", "list": "Listing"}
OUTCOMES = FAULTS | {
    "": "Answered",
    "down": "Down: answered 503",
    "no_lookup": "Not offered",
    "lost_key": "Answered 503",
}


def whole(service: Service) -> Answer:
    frame = Template((FOLDER / "page.html").read_text())
    return Answer(200, frame.substitute(_regions(service)).encode(errors="replace"), HTML)


def activity(service: Service) -> Answer:
    on = {name: _is_on(service.switches, name) for name in SWITCHES}
    return Answer(200, {"on": on, "tables": _regions(service)["tables"]})


def asset(name: str) -> Answer:
    return Answer(200, (FOLDER / name).read_bytes(), {"Content-Type": ASSETS[name]})


def flip(service: Service, name: str) -> Answer:
    switches = service.switches
    with service.store.lock:
        was_on = _is_on(switches, name)
        if name == "down":
            switches.down = not was_on
        elif name == "no_lookup":
            switches.lookup = was_on
        elif name == "no_deduplication":
            switches.deduplicates_for = 86400 if was_on else 0
        else:
            switches.next = [] if was_on else [name]
    return Answer(303, b"", {"Location": "/"})


def _is_on(switches: Switches, name: str) -> bool:
    lasting = {
        "down": switches.down,
        "no_lookup": not switches.lookup,
        "no_deduplication": not switches.deduplicates_for,
    }
    return lasting.get(name, name in switches.next)


def _regions(service: Service) -> dict[str, str]:
    switches = "".join(
        f'<form method="post" action="/switches/{name}">'
        f'<button id="{name}" role="switch" aria-describedby="{name}-does"'
        f' aria-checked="{str(_is_on(service.switches, name)).lower()}">{label}</button>'
        f'<p id="{name}-does">{does}</p></form>'
        for name, (label, does) in SWITCHES.items()
    )
    tables = _bookings(service.store.bookings()) + _requests(service.requests[-ROWS:])
    return {"switches": switches, "tables": tables}


def _bookings(bookings: list[Json]) -> str:
    active = Counter(b["reference"] for b in bookings if b["status"] == "active")
    twice = sum(count > 1 for count in active.values())
    rows = [
        [
            booking["id"],
            booking["reference"],
            booking["borrower"],
            ", ".join(booking["units"]),
            f"{instant(booking['starts_at']).astimezone(UTC):%d %b %H:%M}",
            f"{instant(booking['ends_at']).astimezone(UTC):%d %b %H:%M}",
            booking["status"].title(),
        ]
        for booking in reversed(bookings[-ROWS:])
    ]
    return _section(
        "Bookings",
        f"{active.total()} active, {twice} booked twice",
        ["Id", "Loan", "Borrower", "Units", "From (UTC)", "Until (UTC)", "Status"],
        rows,
        "Nothing is booked yet. Approve a loan in Lendwright and it appears here.",
    )


def _requests(requests: list[Json]) -> str:
    rows = [
        [
            f"{datetime.fromtimestamp(request['at'], UTC):%H:%M:%S}",
            ACTIONS.get(request["action"], request["action"].title()),
            OUTCOMES[request["fault"]],
            request["key"],
        ]
        for request in reversed(requests)
    ]
    return _section(
        "Requests",
        "Newest first",
        ["Time (UTC)", "Request", "What happened", "Key"],
        rows,
        "No request has come since this service started.",
    )


def _section(title: str, note: str, columns: list[str], rows: list[list[str]], empty: str) -> str:
    head = "".join(f'<th scope="col">{column}</th>' for column in columns)
    body = "".join(
        "<tr>" + "".join(f"<td><bdi>{escape(cell)}</bdi></td>" for cell in row) + "</tr>"
        for row in rows
    )
    table = (
        f'<div class="scroll" tabindex="0" role="group" aria-label="{title}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
    content = table if rows else f"<p>{empty}</p>"
    return f"<section><h2>{title} <small>{note}</small></h2>{content}</section>"
