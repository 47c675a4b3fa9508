"""Effects under a real loan, a real booking service, and real workers that die or freeze."""

import signal

import pytest

from approvals.actions import withdraw
from loans.actions.requests import cancel
from orchestration import get_run, statuses
from orchestration.effects import actions
from orchestration.models import Operation, Run
from tests.orchestration.effects.rig import eventually as until
from tests.support.desk import approve, ask, eventually, give, settled


@pytest.fixture
def promise(settings, booking_service, shelf):
    def state(**promises):
        settings.LOANS_DESTINATIONS = {"booking": booking_service.table(**promises)}

    return state


@pytest.fixture
def approved(cast):
    """A loan whose approval no worker has seen yet."""

    def make():
        loan = ask(cast.owner)
        give(loan, "approve")
        return loan

    return make


def test_the_worker_stops_before_acting(promise, approved, doomed_worker, booking_service):
    promise(lookup=True, settles_within=0.5)
    loan = approved()
    doomed_worker("effect.before_send")
    assert (Operation.objects.get().state, booking_service.requests()) == ("sending", [])
    eventually(loan, "confirmed")
    assert len(booking_service.bookings()) == 1
    assert [a.outcome for a in Operation.objects.get().attempts.all()] == ["unknown", "done"]


def test_the_worker_stops_after_the_action_and_before_recording_the_reply(
    promise, approved, doomed_worker, booking_service
):
    promise(lookup=True)
    loan = approved()
    doomed_worker("effect.after_send")
    (booking,) = booking_service.bookings()
    assert not Operation.objects.get().receipts.exists()
    assert eventually(loan, "confirmed").receipt.external_id == booking["id"]
    assert len(booking_service.requests("book")) == 1


def test_a_frozen_worker_that_sends_late_is_not_doubled(
    promise, approved, doomed_worker, booking_service
):
    promise(lookup=True, settles_within=0)
    loan = approved()
    frozen = doomed_worker("effect.before_send", "SIGSTOP")
    until(lambda: len(booking_service.requests("look_up")) >= 2)
    assert (settled(loan).state, booking_service.requests("book")) == ("reconciling", [])
    frozen.send_signal(signal.SIGCONT)
    eventually(loan, "confirmed")
    assert len(booking_service.bookings()) == 1


def test_a_late_receipt_overrules_a_finding_and_the_cancelled_loan_is_released(
    promise, approved, doomed_worker, booking_service, cast
):
    promise()
    loan = approved()
    frozen = doomed_worker("effect.after_send", "SIGSTOP")
    case = until(Operation.objects.filter(state="needs_review").first)
    cancel(cast.owner, loan.reference)
    actions.resolve(case.pk, cast.admin, "did_not_happen", evidence="Looked in the wrong place")
    eventually(loan, "cancelled")
    frozen.send_signal(signal.SIGCONT)
    until(lambda: booking_service.bookings("cancelled"))
    assert eventually(loan, "cancelled") and booking_service.bookings("active") == []


@pytest.mark.parametrize("lands", [True, False])
@pytest.mark.parametrize("event", ["cancellation", "revocation"])
def test_a_cancellation_or_revocation_arrives_while_reconciling(
    promise, booking_service, cast, event, lands
):
    promise(lookup=True)
    booking_service.fail_next("hold_request" if lands else "lose_request")
    loan = eventually(approve(ask(cast.owner)), "reconciling")
    if event == "cancellation":
        cancel(cast.owner, loan.reference)
    else:
        withdraw(cast.supervisor, loan.latest.proposal_id, comment="A mistake")
    assert settled(loan).state in ("reconciling", "cancelling") and loan.claims.exists()
    if lands:
        booking_service.release()
    else:
        actions.resolve(Operation.objects.get().pk, cast.admin, "did_not_happen", evidence="Asked")
    assert not eventually(loan, "cancelled").claims.exists()
    assert [b["status"] for b in booking_service.bookings()] == (["cancelled"] if lands else [])
    assert len(booking_service.requests("book")) == 1


def test_a_run_is_forked_from_before_its_booking(promise, booking_service, cast):
    promise()
    loan = eventually(approve(ask(cast.owner)), "confirmed")
    run = get_run(loan.request.run_id)
    forks = [run.fork(checkpoint.checkpoint_id).id for checkpoint in run.history()]
    until(lambda: Run.objects.filter(pk__in=forks, status=statuses.DONE).count() == len(forks) > 0)
    assert settled(loan).receipt == loan.receipt
    assert len(booking_service.requests()) == Operation.objects.count() == 1
