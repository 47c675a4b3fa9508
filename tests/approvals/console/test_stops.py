import pytest

from orchestration import stops
from orchestration.refusals import Paused
from tests.support.desk import approve, ask, eventually, settled


def test_stopping_intake_refuses_new_requests_and_lets_earlier_ones_finish(console, cast, shelf):
    earlier = ask(cast.owner)
    assert console.send("stops/", kind="intake", reason="Stocktaking").status_code == 201

    with pytest.raises(Paused, match="Stocktaking"):
        ask(cast.colleague)
    assert approve(earlier).state == "confirmed"

    assert console.send("stops/resume/", kind="intake", reason="Done").status_code == 204
    assert ask(cast.colleague).state == "ready_for_review"


def test_suspending_work_keeps_requests_and_runs_them_on_resume(console, cast, shelf):
    console.post("/console/stops/", {"kind": "work", "reason": "Upgrade"})
    loan = ask(cast.owner)
    assert loan.state == "received"
    assert "Upgrade" in console.text("/console/")
    assert [case["reference"] for case in console.read("cases/stopped/")["results"]] == [
        loan.reference
    ]

    console.post("/console/stops/", {"kind": "work", "reason": "Upgraded", "resume": ""})
    assert settled(loan).state == "ready_for_review"


def test_a_disabled_destination_gets_nothing_until_it_is_enabled(console, cast, shelf, service):
    target = {"kind": "destination", "name": "booking"}
    before = service.accepted()
    console.send("stops/", **target, reason="Migration")

    loan = approve(ask(cast.owner))
    assert (loan.state, service.accepted()) == ("approved", before)
    assert [case["reference"] for case in console.read("cases/stopped/")["results"]] == [
        loan.reference
    ]
    assert console.read("stops/")["results"][0].items() >= (target | {"by": "admin"}).items()

    console.send("stops/resume/", **target, reason="Migrated")
    assert eventually(loan, "confirmed")
    assert len(service.accepted()) == len(before) + 1


def test_a_stop_needs_a_reason_and_a_real_target(console, service):
    assert console.post("/console/stops/", {"kind": "work", "reason": " "}).status_code == 400
    typo = console.send("stops/", kind="destination", name="bookings", reason="Down")
    assert typo.status_code == 400 and "booking" in typo.json()["errors"]["name"][0]
    assert console.send("stops/resume/", kind="work", reason="Never set").status_code == 409
    assert console.read("stops/")["results"] == []


def test_a_restored_desks_stop_is_shown_and_cannot_be_lifted_here(console):
    stops.stop("restore", "", "Restored from Monday", None)

    refused = console.post("/console/stops/", {"kind": "restore", "reason": "Go", "resume": ""})

    assert refused.status_code == 400 and "Restored from Monday" in refused.text
    assert [stop["kind"] for stop in console.read("stops/")["results"]] == ["restore"]


def test_a_reason_must_be_text(console):
    assert console.send("stops/", kind="intake", reason=0).json()["errors"].keys() == {"reason"}
