from uuid import uuid4

from orchestration.models import Run
from orchestration.testing import drain
from tests.approvals.console import flows
from tests.support.desk import ask


def control(console, run, name, **body):
    return console.send(f"runs/{run.id}/{name}/", **{"reason": "Because"} | body)


def test_a_failed_run_shows_what_would_run_again_and_a_retry_runs_just_that(console, broken):
    broken.add("write")
    run = flows.report.start("March")
    drain(check=False)

    shown = console.read(f"runs/{run.id}/")
    assert shown["on_resume"] == {"kept": ["gather"], "kept_failures": [], "again": ["write"]}
    assert shown["versions"] == {"workflow": "1", "prompt": "p7"}
    assert "The &lt;disk&gt; is full" in console.text(f"/console/runs/{run.id}/")
    [case] = console.read("cases/failed-runs/")["results"]
    assert (case["owner"], case["next_step"]) == ("Administrator", "retry")

    broken.clear()
    console.post(f"/console/runs/{run.id}/", {"control": "retry", "reason": "Disk cleared"})
    drain()

    assert run.result(0) == "FACTS ABOUT MARCH"
    assert flows.calls == ["gather", "write", "write"]
    assert "Disk cleared" in console.text("/console/log/", topic="run")


def test_a_run_is_suspended_resumed_and_cancelled(console, broken):
    run = flows.survey.start("April")
    assert control(console, run, "suspend").json()["status"] == "suspended"
    drain()
    assert flows.calls == []
    assert console.read("cases/suspended-runs/")["results"][0]["next_step"] == "resume"

    control(console, run, "resume")
    drain()
    assert "Which room?" in console.text(f"/console/runs/{run.id}/")
    assert console.read("cases/waiting-runs/")["results"][0]["next_step"] == "answer"

    assert control(console, run, "cancel").json()["controls"] == []
    assert control(console, run, "resume").status_code == 409


def test_a_run_is_migrated_to_a_version_that_a_migration_leads_to(console, broken):
    run = flows.survey.start("May")
    drain()
    assert console.read(f"runs/{run.id}/")["migration_targets"] == ["2"]
    assert control(console, run, "migrate", version="9").status_code == 400

    assert control(console, run, "migrate").json()["version"] == "2"
    drain()

    assert (run.result(0), flows.calls) == ("facts about May", ["gather"])


def test_a_run_whose_code_is_gone_is_in_the_held_queue(console, broken):
    run = flows.report.start("June")
    Run.objects.filter(pk=run.id).update(version="0")
    drain(check=False)

    [case] = console.read("cases/held-runs/")["results"]

    assert "No worker has" in case["reason"] and case["next_step"] == "correct_source"
    assert "No worker has" in console.text(case["url"])


def test_a_control_needs_a_reason_and_a_run(console, broken):
    run = flows.survey.start("July")

    assert control(console, run, "cancel", reason=" ").status_code == 400
    page = f"/console/runs/{run.id}/"
    assert console.post(page, {"control": "available", "reason": "x"}).status_code == 400
    assert console.get(f"/console/runs/{uuid4()}/").status_code == 404
    assert Run.objects.get().status == "ready"


def test_runs_are_found_by_reference_id_or_workflow(console, cast, shelf, broken):
    done, waiting, loan = flows.report.start("x"), flows.survey.start("y"), ask(cast.owner)

    def found(**query):
        return {run["id"] for run in console.read("runs/", **query)["results"]}

    assert found() == {str(waiting.id), str(loan.request.run_id)}
    assert found(q=loan.reference.lower()) == {str(loan.request.run_id)}
    assert found(q=str(done.id)) == found(status="done") == {str(done.id)}
    assert found(q="console.survey") == {str(waiting.id)}


def test_any_workflows_unknown_outcome_is_settled_here(console, broken):
    broken.add("reserve")
    run = flows.reservation.start("12")
    drain()
    [case] = console.read("cases/unknown/")["results"]
    assert "room:12" in console.text("/console/reconciliation/")
    assert "will happen twice" in console.text(case["url"])
    assert case["url"] in console.text(f"/console/runs/{run.id}/")

    console.send(
        f"operations/{case['id']}/resolve/", finding="happened", receipt_id="R", evidence="Seen"
    )
    drain()

    assert run.result(0) == "R"


def test_a_failed_compensation_stays_in_its_queue_until_someone_deals_with_it(console, broken):
    flows.regret.start("14")
    drain(check=False)
    [case] = console.read("cases/compensations/")["results"]
    assert "Record it as dealt with" in console.text(case["url"])

    console.post(f"{case['url']}acknowledge/", {"evidence": "Released it by phone"})

    assert console.read("cases/compensations/")["results"] == []
    assert "Released it by phone" in console.text("/console/log/")
