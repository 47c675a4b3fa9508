"""What an administrator decides, and what happens when they were wrong."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from uuid import uuid4

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.http import Http404

from orchestration import Stale, stops
from orchestration.effects import actions, settling
from orchestration.effects.definition import EFFECTS
from orchestration.effects.queries import for_a_person
from orchestration.models import AuditEntry
from orchestration.refusals import Conflict, Paused
from orchestration.testing import drain
from tests.orchestration.effects.rig import Frozen, operation, outcome, reaches


def in_doubt(peer, fault, *declared, **options):
    peer.script.insert(0, fault)
    run = peer.declare(*declared, **options).start()
    return run, reaches("needs_review").pk


def test_it_happened_gives_the_workflow_that_receipt(peer, admin):
    run, case = in_doubt(peer, "lose_reply")
    assert actions.resolve(case, admin, "happened", " B1 ", "Seen there").state == "done"
    assert outcome(run) == "B1" and len(peer.sends) == 1
    entry = AuditEntry.objects.get(manual=True)
    assert (entry.actor, entry.reference, entry.data["evidence"]) == (admin, "R1", "Seen there")
    assert operation().receipts.get().source == "finding"


def test_it_did_not_happen_sends_again(peer, admin):
    run, case = in_doubt(peer, "lose_request")
    actions.resolve(case, admin, "did_not_happen", evidence="Not in their list")
    assert outcome(run) == "B1" and len(peer.sends) == 2


@pytest.mark.parametrize(
    ("field", "arguments"),
    [
        ("finding", ("perhaps", "B1", "Seen")),
        ("evidence", ("happened", "B1", "  ")),
        ("evidence", ("did_not_happen", "", "a\x00b")),
        ("evidence", ("did_not_happen", "", "x" * 2001)),
        ("receipt_id", ("happened", "", "Seen")),
    ],
)
def test_a_finding_needs_its_evidence(admin, field, arguments):
    with pytest.raises(ValidationError) as refusal:
        actions.resolve(uuid4(), admin, *arguments)
    assert list(refusal.value.message_dict) == [field]


@pytest.mark.parametrize("identity", [uuid4(), "nonsense"], ids=["absent", "malformed"])
def test_an_unknown_operation_is_not_found(admin, identity):
    with pytest.raises(Http404):
        actions.retry(identity, admin)


def test_two_administrators_resolve_at_once(peer, admin):
    run, case = in_doubt(peer, "lose_request")
    together = Barrier(2)

    def resolve(finding):
        together.wait()
        try:
            return actions.resolve(case, admin, finding, "B9", "Checked").state
        except Conflict:
            return "refused"
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(resolve, ["happened", "did_not_happen"]))
    assert results in (["done", "refused"], ["refused", "pending"])
    assert operation().findings.count() == 1
    assert (outcome(run), len(peer.records)) == (("B9", 0) if "done" in results else ("B1", 1))


def test_a_finding_about_an_earlier_attempt_does_not_settle_a_later_one(peer, admin):
    peer.script = ["lose_reply"]
    _, case = in_doubt(peer, "lose_request")
    actions.resolve(case, admin, "did_not_happen", evidence="Not there", seen=1)
    assert reaches("needs_review").attempt_count == 2
    with pytest.raises(Conflict):
        actions.resolve(case, admin, "did_not_happen", evidence="Not there", seen=1)


def refuse_repeats(intent, operation):
    if operation:
        raise Stale("Cancelled meanwhile")


def test_a_receipt_contradicts_a_finding_after_the_run_has_ended(peer, admin, monkeypatch):
    def on_change(operation, receipt):
        return f"{receipt.external_id} is 100% taken" if receipt else None

    act = peer.declare(guard=refuse_repeats, on_change=on_change)
    frozen, run = Frozen(act, peer, monkeypatch), act.start()
    actions.resolve(reaches("needs_review").pk, admin, "did_not_happen", evidence="Not there")
    assert outcome(run) == "Stale"
    frozen.thaw()
    assert (operation().state, operation().clash_text) == ("done", "B1 is 100% taken")
    assert AuditEntry.objects.filter(code="operation.contradicted", reference="R1").exists()
    assert list(for_a_person()) == [operation()]
    actions.acknowledge(operation().pk, admin, "Moved the other loan")
    assert not for_a_person()


def test_a_late_receipt_after_a_second_send_names_the_duplicate(peer, admin, monkeypatch):
    act = peer.declare()
    frozen, run = Frozen(act, peer, monkeypatch), act.start()
    actions.resolve(reaches("needs_review").pk, admin, "did_not_happen", evidence="Not there")
    assert outcome(run) == "B1"
    frozen.thaw()
    assert [r.external_id for r in operation().receipts.order_by("id")] == ["B1", "B2"]
    assert "holds it twice" in operation().clash_text


def test_a_last_lookup_catches_a_wrong_finding_before_the_resend(peer, admin):
    run, case = in_doubt(peer, "land_late", {"lookup": True})
    actions.resolve(case, admin, "did_not_happen", evidence="Not there")
    peer.land()
    assert outcome(run) == "B1" and len(peer.sends) == 1


def test_lookups_keep_checking_a_finding_after_the_operation_was_given_up(peer, admin, monkeypatch):
    monkeypatch.setattr(settling, "UNATTENDED_AFTER", 0)
    run, case = in_doubt(peer, "land_late", {"lookup": True}, guard=refuse_repeats)
    actions.resolve(case, admin, "did_not_happen", evidence="Not there")
    assert outcome(run) == "Stale"
    peer.land()
    reaches("done", work=lambda: (settling.sweep(), drain()))
    assert peer.changes[-2:] == ["failed", "done"]


def test_an_effect_whose_code_is_gone_is_settled_only_if_it_has_no_hooks(peer, admin, monkeypatch):
    peer.script = ["lose_reply", "lose_reply"]
    for n, act in enumerate([peer.declare(), peer.declare(on_change=None)]):
        act.start(n)
        reaches("needs_review", n)
        monkeypatch.delitem(EFFECTS, act.name)
    with pytest.raises(Conflict, match="not loaded"):
        actions.resolve(operation(0).pk, admin, "happened", "B1", "Seen")
    assert actions.resolve(operation(1).pk, admin, "happened", "B2", "Seen").state == "done"


def test_stops_need_a_reason_and_are_logged_once(admin):
    with pytest.raises(ValidationError):
        stops.stop("intake", "", " ", admin)
    for _ in range(2):
        stops.stop("intake", "", "Stocktaking", admin)
    with pytest.raises(Paused, match="Stocktaking"):
        stops.require_intake()
    assert [stops.resume("intake", "", "Done", admin) for _ in range(2)] == [True, False]
    stops.require_intake()
    log = AuditEntry.objects.filter(manual=True).order_by("id")
    assert [entry.code for entry in log] == ["stop.set", "stop.lifted"]
