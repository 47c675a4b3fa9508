from uuid import uuid4

import pytest
from django.utils import timezone

from loans.models import Loan
from orchestration.models import AuditEntry
from orchestration.testing import drain
from tests.approvals.console.conftest import Console, held_for
from tests.support.desk import eventually

EVIDENCE = "Looked in the booking service"


def loan_of(operation):
    drain()
    return Loan.objects.get(reference=operation.reference)


def test_a_finding_that_it_happened_confirms_the_loan_without_sending(console, troubled, service):
    operation = troubled("lose_reply")
    [booking] = held_for(service, operation)
    [listed] = console.read("operations/", state="needs_review")["results"]
    assert (listed["id"], listed["key"]) == (str(operation.pk), operation.key)

    finding = {"finding": "happened", "receipt_id": booking["id"], "evidence": EVIDENCE}
    answer = console.send(f"operations/{operation.pk}/resolve/", **finding)

    assert (answer.status_code, answer.json()["state"]) == (200, "done")
    loan = loan_of(operation)
    assert (loan.state, loan.receipt.external_id) == ("confirmed", booking["id"])
    assert held_for(service, operation) == [booking]
    assert console.read("operations/", state="needs_review") == {"results": [], "next": None}
    assert console.send(f"operations/{operation.pk}/resolve/", **finding).status_code == 409


def test_a_finding_that_it_did_not_happen_sends_it_once_more(console, troubled, service):
    operation = troubled("lose_request")

    console.send(
        f"operations/{operation.pk}/resolve/",
        finding="did_not_happen",
        receipt_id=None,
        evidence=EVIDENCE,
    )

    assert eventually(loan_of(operation), "confirmed")
    assert len(held_for(service, operation)) == 1


def test_a_finding_needs_an_administrator_evidence_and_what_was_seen(console, troubled, cast):
    operation = troubled()
    path = f"operations/{operation.pk}/resolve/"
    finding = {"finding": "happened", "receipt_id": "B1", "evidence": EVIDENCE}

    for wrong in [
        {"evidence": " "},
        {"receipt_id": ""},
        {"receipt_id": "\0"},
        {"finding": "maybe"},
    ]:
        answer = console.send(path, **finding | wrong)
        assert (answer.status_code, list(answer.json()["errors"])) == (400, list(wrong))
    assert console.send(path, **finding, seen=0).status_code == 409
    assert console.send(f"operations/{uuid4()}/resolve/", **finding).status_code == 404
    for person in (cast.owner, cast.supervisor, cast.desk):
        assert Console(person).send(path, **finding).status_code == 403
    assert loan_of(operation).state == "reconciling"


def test_the_queue_puts_the_soonest_pick_up_first_and_says_whether_to_wait(console, troubled):
    later, sooner = troubled(days=9), troubled(days=3)

    page = console.text("/console/reconciliation/")

    assert page.index(sooner.reference) < page.index(later.reference)
    assert "Waiting will not help" in page
    assert console.read(f"operations/{later.pk}/")["doubt"]["safe_to_wait"] is False


def test_checking_now_ends_the_backoff(console, troubled, service, settings):
    operation = troubled()
    settings.LOANS_DESTINATIONS = {"booking": service.table(lookup=True)}

    assert console.send("operations/check/", destination="elsewhere").json() == {"count": 0}
    assert console.send("operations/check/").json() == {"count": 1}

    assert eventually(loan_of(operation), "confirmed")
    assert len(held_for(service, operation)) == 1
    assert AuditEntry.objects.filter(code="operation.check_asked", manual=True).count() == 1


def test_one_page_tells_it_from_the_decision_to_the_receipt(console, troubled, service, settings):
    settings.LOANS_DESTINATIONS = {"booking": service.table(lookup=True)}
    operation = troubled("error_after", reason="<b>Open day</b>")
    loan = eventually(loan_of(operation), "confirmed")

    timeline = console.read(f"operations/{operation.pk}/")["timeline"]
    page = console.text(f"/console/operations/{operation.pk}/")

    assert [(event["sentence"], event["by"]) for event in timeline] == [
        ("Version 1 was put up for review.", "Owner"),
        ("Approved", "Supervisor"),
        ("The intent and its key were stored, before anything was sent.", ""),
        ("Attempt 1: Outcome unknown", ""),
        ("Look-up: Found", ""),
        (f"Receipt {loan.receipt.external_id}", ""),
    ]
    assert operation.key in page and loan.request.proposal.digest[:12] in page
    assert "&lt;b&gt;Open day" in page and "<b>Open day" not in page


def rows(*findings):
    posted = {"form-TOTAL_FORMS": len(findings), "form-INITIAL_FORMS": len(findings)}
    for number, (operation, finding, receipt_id) in enumerate(findings):
        row = {"operation": operation.pk, "seen": 1, "finding": finding, "receipt_id": receipt_id}
        posted |= {f"form-{number}-{name}": value for name, value in row.items()}
    return posted | {"evidence": EVIDENCE}


def test_like_look_ups_are_told_once_with_the_times_of_the_rest(console, troubled):
    operation = troubled()
    for result in ("no_answer", "no_answer", "no_answer", "not_found"):
        operation.lookups.create(started_at=timezone.now(), result=result)
    watch = f"/console/operations/{operation.pk}/watch/"

    story = console.text(watch, lookups=0)

    assert story.count("Look-up:") == 2 and "The same 2 times before" in story
    assert console.get(watch, {"lookups": 4}).status_code == 204


def test_findings_in_bulk_are_previewed_and_one_that_moved_on_spoils_no_other(console, troubled):
    first, second, third = troubled(days=3), troubled(days=6), troubled(days=9)
    posted = rows((first, "happened", "B1"), (second, "happened", "B2"), (third, "", ""))

    preview = console.post("/console/reconciliation/findings/", posted)
    assert "Record 2 findings" in preview.text and loan_of(first).state == "reconciling"

    console.send(
        f"operations/{first.pk}/resolve/", finding="happened", receipt_id="X", evidence="y"
    )
    done = console.post(
        "/console/reconciliation/findings/", posted | {"step": "record"}, follow=True
    )

    assert f"{first.reference}: This outcome is not in doubt" in done.text
    assert "1 finding was recorded" in done.text
    assert [loan_of(o).receipt.external_id for o in (first, second)] == ["X", "B2"]
    assert loan_of(third).state == "reconciling"


def test_findings_in_bulk_through_the_api(console, troubled):
    operation = troubled()
    findings = [
        {"operation": pk, "finding": "happened", "receipt_id": "B1"}
        for pk in (uuid4(), operation.pk)
    ]

    answer = console.send("operations/resolve/", findings=findings, evidence=EVIDENCE).json()

    assert [bool(result["refusal"]) for result in answer["results"]] == [True, False]
    assert loan_of(operation).state == "confirmed"


@pytest.mark.parametrize(
    "spoiled",
    [
        {"evidence": ""},
        {"form-0-receipt_id": ""},
        {"form-0-finding": ""},
        {"form-0-operation": "\0"},
        {"form-TOTAL_FORMS": "100000"},
        {"form-TOTAL_FORMS": "x"},
    ],
    ids=str,
)
def test_a_bad_bulk_form_records_nothing(console, troubled, spoiled):
    operation = troubled()
    posted = rows((operation, "happened", "B1")) | {"step": "record"} | spoiled

    assert console.post("/console/reconciliation/findings/", posted).status_code == 400
    assert not operation.findings.exists()


def test_a_late_finding_is_refused_and_its_words_are_kept(console, troubled):
    operation = troubled()
    path = f"/console/operations/{operation.pk}/resolve/"
    console.post(path, {"finding": "happened", "receipt_id": "B1", "evidence": "First", "seen": 1})

    late = console.post(path, {"finding": "did_not_happen", "evidence": "My long notes", "seen": 1})

    assert late.status_code == 409 and "My long notes" in late.text
    assert [finding.evidence for finding in operation.findings.all()] == ["First"]


def test_a_denied_send_asks_for_a_correction_and_can_be_retried(console, troubled, service):
    operation = troubled("deny")
    [case] = console.read("cases/stalled/")["results"]
    assert (case["reference"], case["next_step"]) == (operation.reference, "correct_source")

    assert console.send(f"operations/{operation.pk}/retry/").status_code == 200

    assert eventually(loan_of(operation), "confirmed")
    assert len(held_for(service, operation)) == 1
    assert console.send(f"operations/{operation.pk}/retry/").status_code == 409
