"""The API's writing calls, and the forms that are sent most, each in a situation that allows it."""

import io
import json
import re
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlencode

import httpx
from PIL import Image

from benchmarks.desk.client import stopwatch, summary
from benchmarks.desk.data import sheets
from benchmarks.desk.rig import Desk
from lendwright.sample_service.client import SampleService
from tests.support.stack import eventually

WARM_UP, SAMPLES = 1, 20
# Lets the worker finish what the last call started, so that each call meets an idle desk.
PAUSE = 0.03
CSRF = "b" * 32
WHY = {"reason": "Benchmark"}


def writes(desk: Desk) -> dict[str, Any]:
    caller = Caller(desk)
    for number in range(WARM_UP + SAMPLES):
        for errand in (_catalogue, _requests, _reviews, _counter, _forms, _administration):
            errand(caller, f"Bench {errand.__name__.strip('_')} {number}")
    with SampleService(desk.scratch / "bookings") as service:
        desk.stop()
        outside = {"kind": "http", "url": service.url}
        desk.configure(destinations={"booking": outside, "delivery": outside})
        desk.up().settle()
        caller.client = desk.client()
        for number in range(WARM_UP + SAMPLES):
            _services(caller, f"Delivery {number}")
        _findings(caller)
    described = caller.client.send("GET", "/api/v1/schema/?format=json", caller.headers("admin"))
    offered = {
        _label(method.upper(), path.removeprefix("/api/v1/"))
        for path, methods in json.loads(described[1])["paths"].items()
        for method in methods.keys() - {"get"}
    }
    return {
        "calls": {name: summary(ms[WARM_UP:] or ms) for name, ms in caller.times.items()},
        "untimed": sorted(offered - caller.times.keys()),
    }


def _label(method: str, path: str) -> str:
    return f"{method} " + re.sub(r"\{\w+\}|LN-[\w-]+|[0-9a-f-]{36}|\b\d+\b", "ID", path)


class Caller:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.client = desk, desk.client()
        self.times: dict[str, list[float]] = defaultdict(list)

    def headers(self, who: str) -> dict[str, str]:
        return self.desk.credentials[f"{who} token"]

    def __call__(self, who: str, call: str, body: object = None) -> Any:
        method, path = call.split()
        time.sleep(PAUSE)
        with stopwatch(self.times[_label(method, path)]):
            return self.client.api(who, method, path, body)

    def upload(self, call: str, **parts: Any) -> Any:
        method, path = call.split()
        encoded = httpx.Request(method, "/", **parts)
        headers = self.headers("admin") | {"Content-Type": encoded.headers["Content-Type"]}
        with stopwatch(self.times[_label(method, path)]):
            answer = self.client.send(method, f"/api/v1/{path}", headers, encoded.read())[1]
        return json.loads(answer or "null")

    def form(self, who: str, path: str, **fields: str) -> None:
        cookie = self.desk.credentials[f"{who} session"]["Cookie"]
        headers = {
            "Cookie": f"{cookie}; csrftoken={CSRF}",
            "X-CSRFToken": CSRF,
            "Content-Type": "application/x-www-form-urlencoded",
        }
        time.sleep(PAUSE)
        with stopwatch(self.times[_label("POST", path)]):
            status, _ = self.client.send("POST", path, headers, urlencode(fields).encode())
        assert status in (302, 303), f"{path} did not accept {fields}"

    def loan(self, reference: str, state: str) -> Any:
        return self.client.follow("staff", reference, state)


def _soon(**ahead: float) -> str:
    return (datetime.now(UTC).replace(microsecond=0) + timedelta(**ahead)).isoformat()


def _model(call: Caller, name: str, **more: object) -> str:
    made = call("admin", "POST equipment/models/", {"name": name, "category": "Cameras", **more})
    return f"equipment/models/{made['id']}/"


def _catalogue(call: Caller, name: str) -> None:
    model = _model(call, name)
    call("admin", f"PATCH {model}", {"title": f"{name} camera"})
    photo = io.BytesIO()
    Image.linear_gradient("L").resize((800, 600)).save(photo, "JPEG")
    call.upload(f"PUT {model}photo/", files={"photo": ("photo.jpg", photo.getvalue())})
    call("admin", f"DELETE {model}photo/")
    call("admin", f"POST {model}units/", {"tags": [name]})
    [(unit,)] = call.desk.sql("SELECT id FROM loans_unit WHERE tag = %s", name)
    call("admin", f"PATCH equipment/units/{unit}/", {"location": "Store"})
    repair = {"tag": name, "cause": "maintenance", "starts_at": _soon(days=1)}
    call("desk", f"DELETE downtimes/{call('desk', 'POST downtimes/', repair)['id']}/")
    for group, more in {"categories": {}, "kits": {"items": [{"model": name}]}}.items():
        made = call("admin", f"POST equipment/{group}/", {"name": name, **more})
        call("admin", f"PATCH equipment/{group}/{made['id']}/", {"name": f"{name}, renamed"})
        call("admin", f"DELETE equipment/{group}/{made['id']}/")
    call("admin", f"DELETE equipment/units/{unit}/")
    call("admin", f"DELETE {model}")
    call("admin", f"PUT {_model(call, f'{name} pool', pooled=True)}pool/", {"size": 10})


def _requests(call: Caller, name: str) -> None:
    reference = call("staff", "POST loans/", next(call.desk.requests))["reference"]
    here = f"loans/{reference}/"
    call.loan(reference, "ready_for_review")
    call("staff", f"PATCH {here}", {"reason": name})
    _decide(call, call.loan(reference, "ready_for_review"), "request_changes")
    call.loan(reference, "needs_information")
    call("staff", f"POST {here}answers/", {"reason": f"{name}, explained"})
    loan = call.loan(reference, "ready_for_review")
    ends_at = datetime.fromisoformat(loan["ends_at"]) - timedelta(minutes=30)
    _decide(call, loan, "request_changes", suggestion={"ends_at": ends_at.isoformat()})
    call.loan(reference, "needs_information")
    call("staff", f"POST {here}suggestion/")
    _decide(call, call.loan(reference, "ready_for_review"), "approve")
    call.loan(reference, "confirmed")
    call("staff", f"PATCH {here}", {"ends_at": loan["ends_at"]})
    call("staff", f"DELETE {here}change/")
    call("staff", f"POST {here}cancel/", WHY)
    call.loan(reference, "cancelled")


def _decide(call: Caller, loan: Any, verdict: str, **more: object) -> None:
    decision = {"verdict": verdict, "digest": loan["proposal"]["digest"], "comment": "So", **more}
    call("supervisor", f"POST proposals/{loan['proposal']['id']}/decisions/", decision)


def _reviews(call: Caller, name: str) -> None:
    loan = call.desk.in_review(call.client)
    proposal = {field: loan["proposal"][field] for field in ("id", "digest")}
    [(run,)] = call.desk.sql(
        "SELECT id FROM orchestration_run WHERE reference = %s", loan["reference"]
    )
    [(desk,)] = call.desk.sql("SELECT id::text FROM loans_person WHERE username = 'desk'")
    call("admin", f"POST proposals/{proposal['id']}/reassign/", {"reviewers": [desk], **WHY})
    call("admin", f"POST runs/{run}/suspend/", WHY)
    call("desk", "POST proposals/decide/", {"verdict": "approve", "proposals": [proposal]})
    call("desk", f"POST proposals/{proposal['id']}/withdraw/", {"comment": name})
    call("admin", f"POST runs/{run}/resume/", WHY)
    call.loan(loan["reference"], "ready_for_review")
    call("admin", f"POST runs/{run}/cancel/", WHY)
    away = {"deputy": desk, "starts_at": _soon(), "ends_at": _soon(days=7)}
    call("supervisor", f"POST stand-ins/{call('supervisor', 'POST stand-ins/', away)['id']}/end/")
    call("staff", "POST notices/read/", {"up_to": 2**40})


def _ready_to_collect(call: Caller, name: str) -> tuple[Any, list[str]]:
    tags = [f"{name}a", f"{name}b"]
    call("admin", f"POST {_model(call, name)}units/", {"tags": tags})
    wanted = {"items": [{"model": name}], "starts_at": _soon(), "ends_at": _soon(hours=4), **WHY}
    return call.loan(call("staff", "POST loans/", wanted)["reference"], "ready_for_review"), tags


def _counter(call: Caller, name: str) -> None:
    loan, (first, second) = _ready_to_collect(call, name)
    _decide(call, loan, "approve")
    reference = call.loan(loan["reference"], "confirmed")["reference"]
    call("desk", f"POST loans/{reference}/swap/", {"old_tag": first, "new_tag": second})
    call("desk", f"POST loans/{reference}/hand-over/", {})
    call("desk", "POST returns/", {"tags": [second]})
    call.loan(reference, "returned")


def _forms(call: Caller, name: str) -> None:
    loan, (tag, _) = _ready_to_collect(call, name)
    reference, proposal = loan["reference"], loan["proposal"]
    review = f"/reviews/{proposal['id']}/"
    call.form("supervisor", review, verdict="approve", digest=proposal["digest"])
    call.loan(reference, "confirmed")
    for action in ("hand_over", "take_back"):
        call.form("desk", f"/desk/loans/{reference}/", action=action, code=tag)
    call.loan(reference, "returned")
    call.form("staff", f"/loans/{call.desk.in_review(call.client)['reference']}/cancel/")
    call.form("staff", "/", text="A projector next Thursday for a seminar", key=name)
    time.sleep(10 * PAUSE)


def _administration(call: Caller, name: str) -> None:
    call("staff", "POST calendar-feed/")
    call("staff", "DELETE calendar-feed/")
    number = int(name.split()[-1])
    call("admin", "PATCH rules/", {"reminder_lead_minutes": 600 + number})
    call("admin", "POST stops/", {"kind": "intake", **WHY})
    call("admin", "POST stops/resume/", {"kind": "intake", **WHY})
    call("admin", "POST operations/check/", {})
    sheet = {"file": ("people.csv", sheets.people(50).encode())}
    job = f"imports/{call.upload('POST imports/', data={'kind': 'people'}, files=sheet)['id']}/"
    call("admin", f"PUT {job}", {})
    call("admin", f"POST {job}start/", {})
    eventually(lambda: call.client.api("admin", "GET", job)["stage"] == "done")
    call("admin", "PATCH policy/", {"remind_after_hours": 30 + number})


def _services(call: Caller, name: str) -> None:
    made = call("admin", "POST equipment/services/", {"name": name, "destination": "delivery"})
    call("admin", f"PATCH equipment/services/{made['id']}/", {"recovery": "release"})
    call("admin", f"DELETE equipment/services/{made['id']}/")


def _findings(call: Caller) -> None:
    """The desk has only a few unknown outcomes, so these have fewer samples."""
    cases = call.client.api("admin", "GET", "operations/?state=needs_review")["results"]
    for number, case in enumerate(cases):
        finding = {"finding": "happened", "receipt_id": f"receipt-{number}"}
        if number % 2:
            several = {"findings": [finding | {"operation": case["id"]}], "evidence": "Seen"}
            call("admin", "POST operations/resolve/", several)
        else:
            call("admin", f"POST operations/{case['id']}/resolve/", finding | {"evidence": "Seen"})
