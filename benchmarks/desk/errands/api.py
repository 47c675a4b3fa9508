"""The API's writing calls."""

from datetime import datetime, timedelta
from typing import Any

from benchmarks.desk.data import sheets
from benchmarks.desk.errands.caller import WHY, Caller, photo, soon
from tests.support.waiting import eventually


def _model(call: Caller, name: str, **more: object) -> str:
    made = call("admin", "POST equipment/models/", {"name": name, "category": "Cameras", **more})
    return f"equipment/models/{made['id']}/"


def catalogue(call: Caller, name: str) -> None:
    model = _model(call, name)
    call("admin", f"PATCH {model}", {"title": f"{name} camera"})
    call.upload(f"PUT {model}photo/", files={"photo": photo()})
    call.page("staff", f"/catalogue/{model.split('/')[2]}/photo/")
    stored = call.value("SELECT photo FROM loans_equipmentmodel WHERE name = %s", name)
    call.page("staff", f"/media/{stored}")
    call("admin", f"DELETE {model}photo/")
    call("admin", f"POST {model}units/", {"tags": [name]})
    unit = call.newest("loans_unit")
    call("admin", f"PATCH equipment/units/{unit}/", {"location": "Store"})
    repair = {"tag": name, "cause": "maintenance", "starts_at": soon(days=1)}
    call("desk", f"DELETE downtimes/{call('desk', 'POST downtimes/', repair)['id']}/")
    for group, more in {"categories": {}, "kits": {"items": [{"model": name}]}}.items():
        made = call("admin", f"POST equipment/{group}/", {"name": name, **more})
        call("admin", f"PATCH equipment/{group}/{made['id']}/", {"name": f"{name}, renamed"})
        call("admin", f"DELETE equipment/{group}/{made['id']}/")
    call("admin", f"DELETE equipment/units/{unit}/")
    call("admin", f"DELETE {model}")
    call("admin", f"PUT {_model(call, f'{name} pool', pooled=True)}pool/", {"size": 10})


def requests(call: Caller, name: str) -> None:
    reference = call("staff", "POST loans/", next(call.desk.requests))["reference"]
    here = f"loans/{reference}/"
    call.loan(reference, "ready_for_review")
    call("staff", f"PATCH {here}", {"reason": name})
    decide(call, call.loan(reference, "ready_for_review"), "request_changes")
    call.loan(reference, "needs_information")
    call("staff", f"POST {here}answers/", {"reason": f"{name}, explained"})
    loan = call.loan(reference, "ready_for_review")
    ends_at = datetime.fromisoformat(loan["ends_at"]) - timedelta(minutes=30)
    decide(call, loan, "request_changes", suggestion={"ends_at": ends_at.isoformat()})
    call.loan(reference, "needs_information")
    call("staff", f"POST {here}suggestion/")
    decide(call, call.loan(reference, "ready_for_review"), "approve")
    call.loan(reference, "confirmed")
    call("staff", f"PATCH {here}", {"ends_at": loan["ends_at"]})
    call("staff", f"DELETE {here}change/")
    call("staff", f"POST {here}cancel/", WHY)
    call.loan(reference, "cancelled")


def decide(call: Caller, loan: Any, verdict: str, **more: object) -> None:
    decision = {"verdict": verdict, "digest": loan["proposal"]["digest"], "comment": "So", **more}
    call("supervisor", f"POST proposals/{loan['proposal']['id']}/decisions/", decision)


def reviews(call: Caller, name: str) -> None:
    loan = call.in_review()
    proposal = {field: loan["proposal"][field] for field in ("id", "digest")}
    run = call.value("SELECT id FROM orchestration_run WHERE reference = %s", loan["reference"])
    desk = call.person("desk")
    call("admin", f"POST proposals/{proposal['id']}/reassign/", {"reviewers": [desk], **WHY})
    call("admin", f"POST runs/{run}/suspend/", WHY)
    call("desk", "POST proposals/decide/", {"verdict": "approve", "proposals": [proposal]})
    call("desk", f"POST proposals/{proposal['id']}/withdraw/", {"comment": name})
    call("admin", f"POST runs/{run}/resume/", WHY)
    call.loan(loan["reference"], "ready_for_review")
    call("admin", f"POST runs/{run}/cancel/", WHY)
    away = {"deputy": desk, "starts_at": soon(), "ends_at": soon(days=7)}
    call("supervisor", f"POST stand-ins/{call('supervisor', 'POST stand-ins/', away)['id']}/end/")
    call("staff", "POST notices/read/", {"up_to": 2**40})


def ready_to_collect(call: Caller, name: str) -> tuple[Any, list[str]]:
    tags = [f"{name}a", f"{name}b"]
    call("admin", f"POST {_model(call, name)}units/", {"tags": tags})
    wanted = {"items": [{"model": name}], "starts_at": soon(), "ends_at": soon(hours=4), **WHY}
    return call.loan(call("staff", "POST loans/", wanted)["reference"], "ready_for_review"), tags


def counter(call: Caller, name: str) -> None:
    loan, (first, second) = ready_to_collect(call, name)
    decide(call, loan, "approve")
    reference = call.loan(loan["reference"], "confirmed")["reference"]
    call("desk", f"POST loans/{reference}/swap/", {"old_tag": first, "new_tag": second})
    call("desk", f"POST loans/{reference}/hand-over/", {})
    call("desk", "POST returns/", {"tags": [second]})
    call.loan(reference, "returned")


def administration(call: Caller, name: str) -> None:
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
    eventually(lambda: call.client.api("admin", "GET", job)["stage"] == "done", every=0.01)
    call("admin", "PATCH policy/", {"remind_after_hours": 30 + number % 2})


ERRANDS = [catalogue, requests, reviews, counter, administration]
