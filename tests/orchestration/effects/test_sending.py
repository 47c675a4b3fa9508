"""One intent, one key, and what follows from each class of failure."""

import asyncio
import time
from types import SimpleNamespace

import pytest
from django.db import ProgrammingError, connection, transaction

from orchestration import Denied, Invalid, Stale, Unavailable, effect, stops, wake, workflow
from orchestration.effects import Destination, actions, traffic, withdraw
from orchestration.effects.queries import for_a_person
from orchestration.models import AuditEntry, Operation
from orchestration.refusals import Conflict
from orchestration.testing import drain
from tests.orchestration.effects.rig import eventually, operation, outcome, outcomes_of, reaches


def test_the_intent_and_attempt_are_committed_before_the_call(database):
    seen = []

    @effect(key=lambda n: f"order:{n}")
    def send(n):
        assert not connection.in_atomic_block
        seen.append((operation().state, outcomes_of()))
        return 42

    @workflow(name="intent-first")
    async def flow(n: int) -> str:
        return (await send(n)).id

    assert outcome(flow.start(1, reference="R1")) == "42"
    assert seen == [("sending", [""])]
    assert (operation().state, operation().reference, outcomes_of()) == ("done", "R1", ["done"])
    codes = AuditEntry.objects.filter(code__startswith="operation.").order_by("id")
    assert [entry.code for entry in codes] == ["operation.sending", "operation.done"]


def test_runs_that_meet_at_one_key_share_one_send(peer):
    peer.takes = 0.2
    act = peer.declare()
    runs = [act.start() for _ in range(4)]
    assert [outcome(run) for run in runs] == ["B1"] * 4
    assert outcome(act.start()) == "B1"
    assert len(peer.sends) == 1


def test_two_branches_of_one_run_share_one_send(peer):
    peer.takes = 0.1
    act = peer.declare()

    @workflow(name="two-branches")
    async def flow(intent: dict) -> list[str]:
        return [receipt.id for receipt in await asyncio.gather(act(intent), act(intent))]

    assert outcome(flow.start({"n": 1})) == ["B1", "B1"]
    assert len(peer.sends) == 1


def test_what_was_provably_not_processed_is_sent_again(peer):
    peer.script = [Unavailable("Connection refused")]
    assert outcome(peer.declare().start()) == "B1"
    assert outcomes_of() == ["unavailable", "done"]
    assert peer.changes == ["sending", "pending", "sending", "done"]


def test_a_refusal_is_raised_and_never_resent(peer):
    peer.script = [Invalid("No such unit", data={"unit": "X"})]
    act = peer.declare()
    assert [outcome(act.start()), outcome(act.start())] == ["Invalid", "Invalid"]
    assert (operation().detail, operation().failure_data) == ("No such unit", {"unit": "X"})
    assert len(peer.sends) == 1


def test_a_denial_waits_for_an_administrator(peer, admin):
    peer.script = [Denied("Wrong token")]
    run = peer.declare().start()
    stalled = reaches("stalled")
    assert list(for_a_person()) == [stalled] and stalled.next_at is None
    actions.retry(stalled.pk, admin)
    assert outcome(run) == "B1"
    with pytest.raises(Conflict):
        actions.retry(stalled.pk, admin)


def test_retries_are_bounded_and_then_raise_if_so_declared(peer):
    peer.outage = Unavailable("Down")
    assert outcome(peer.declare({"attempts": 2}, when_stalled="raise").start()) == "Unavailable"
    assert outcomes_of() == ["unavailable"] * 2


def test_a_stalled_operation_resumes_when_another_finds_the_destination_back(peer):
    peer.outage = Unavailable("Down")
    act = peer.declare({"attempts": 3})
    stalled = act.start(1)
    reaches("stalled")
    peer.outage = None
    traffic.reopen("peer")
    assert outcome(act.start(2)) == "B1"
    assert operation(1).hurried_at
    assert outcome(stalled) == "B2"


def test_the_guard_runs_before_every_attempt_and_the_payload_stays(peer):
    calls = []

    def guard(intent, operation, locked):
        calls.append((operation is None, locked, connection.in_atomic_block))
        return {"unit": f"U{len(calls)}"}

    peer.script = [Unavailable()]
    outcome(peer.declare(guard=guard, lock=lambda intent: "row").start())
    assert calls == [(True, "row", True), (False, "row", True)]
    assert peer.records[0]["body"] == {"unit": "U1"}


def test_a_guard_that_refuses_a_later_attempt_ends_the_operation(peer):
    def guard(intent, operation):
        if operation:
            AuditEntry.objects.create(code="half done")
            raise Stale("Revoked")

    peer.script = [Unavailable()]
    assert outcome(peer.declare(guard=guard).start()) == "Stale"
    assert (operation().state, peer.records) == ("failed", [])
    assert not AuditEntry.objects.filter(code="half done")


def test_a_first_refusal_that_the_workflow_caught_stays_a_refusal_on_replay(peer):
    refusals = [Invalid("Not now")]

    def guard(intent):
        if intent["n"] == 1 and refusals:
            raise refusals.pop()

    act = peer.declare(guard=guard)

    @workflow(name="second-choice")
    async def flow(_: str) -> str:
        try:
            return (await act({"n": 1})).id
        except Invalid:
            return (await act({"n": 2})).id

    peer.script = [Unavailable()]
    assert outcome(flow.start("")) == "B1"
    assert [record["key"] for record in peer.records] == ["order:2"]
    assert Operation.objects.count() == 1


def test_withdrawing_succeeds_only_while_nothing_can_have_happened(peer):
    act = peer.declare()
    peer.script = [Denied(), "lose_reply"]
    run = act.start(1)
    reaches("stalled", 1)
    act.start(2)
    reaches("needs_review", 2)
    outcome(act.start(3))
    assert [withdraw(f"order:{n}") for n in (1, 2, 3, 4)] == [True, False, False, True]
    assert outcome(run) == "Withdrawn"
    assert not peer.find("order:1")


@pytest.mark.parametrize("stop", [("destination", "peer"), ("restore", "")])
def test_a_stop_holds_sends_before_the_guard_until_it_is_lifted(peer, admin, stop):
    guarded = []
    stops.stop(*stop, "Maintenance", admin)
    run = peer.declare(guard=lambda intent: guarded.append(intent)).start()
    drain()
    wake(run.id)
    drain()
    assert (guarded, peer.sends, Operation.objects.count()) == ([], [], 0)
    stops.resume(*stop, "Done", admin)
    assert outcome(run) == "B1"


def test_a_sender_held_up_after_storing_its_attempt_does_not_send_on_the_old_check(
    peer, monkeypatch
):
    delays = [0.6]
    monkeypatch.setattr(traffic, "GRACE", 0.5)
    act = peer.declare(on_change=lambda operation: time.sleep(delays.pop() if delays else 0))
    assert outcome(act.start()) == "B1"
    assert outcomes_of()[0] == "unavailable" and len(peer.sends) == 1


def approved(content, identity="A1", objections=()):
    objections = list(objections)

    def require_in_force():
        if objections and (objection := objections.pop(0)):
            raise objection

    return SimpleNamespace(id=identity, content=content, require_in_force=require_in_force)


async def test_only_the_approved_payload_is_sent(peer):
    act = peer.declare()
    with pytest.raises(Stale, match="not the payload that was approved"):
        await act({"n": 1, "sum": 900}, approval=approved({"n": 1, "sum": 9}))
    assert peer.sends == []


async def test_an_approval_is_rechecked_for_each_attempt_and_a_new_one_revives_the_key(peer):
    act, intent = peer.declare(), {"n": 1}
    peer.script = [Unavailable()]
    with pytest.raises(Stale, match="Expired"):
        await act(intent, approval=approved(intent, "A1", [None, Stale("Expired")]))
    with pytest.raises(Stale):
        await act(intent)
    assert (await act(intent, approval=approved(intent, "A2"))).id == "B1"
    attempts = (await Operation.objects.aget()).attempts.all()
    assert [attempt.approval_id async for attempt in attempts] == ["A1", "A2"]


def test_an_atomic_effect_commits_with_its_receipt_or_not_at_all(database):
    changes = []

    @effect(
        key=lambda n: f"order:{n}",
        destination=Destination("ledger"),
        atomic=True,
        on_change=lambda operation, receipt: changes.append((operation.state, receipt.external_id)),
    )
    def write(n):
        entry = AuditEntry.objects.create(code="ledger line", data={"n": n})
        if n < 0:
            raise Invalid("Negative")
        return entry.pk

    @workflow(name="ledger")
    async def flow(n: int) -> str:
        try:
            return (await write(n)).id
        except Invalid:
            return "refused"

    first, again, refused = (outcome(flow.start(n)) for n in (1, 1, -1))
    assert (again, refused, changes) == (first, "refused", [("done", first)])
    assert AuditEntry.objects.filter(code="ledger line").count() == 1
    assert Operation.objects.get().attempts.get().outcome == "done"


def test_a_fault_in_on_change_does_not_lose_the_receipt(peer):
    faults = [RuntimeError("A bug")]

    def on_change(operation):
        if operation.state == "done" and faults:
            raise faults.pop()

    act = peer.declare(on_change=on_change)
    act.start()
    with pytest.raises(Exception, match="A bug"):
        eventually(lambda: False)
    assert outcome(act.start()) == "B1"
    assert len(peer.sends) == 1


def test_the_database_keeps_the_evidence_unchanged(peer):
    outcome(peer.declare().start())
    done = operation()
    for change in (
        lambda: done.attempts.update(outcome="unavailable"),
        lambda: done.attempts.all().delete(),
        lambda: done.receipts.update(external_id="other"),
        lambda: Operation.objects.update(payload={}),
    ):
        with pytest.raises(ProgrammingError), transaction.atomic():
            change()
