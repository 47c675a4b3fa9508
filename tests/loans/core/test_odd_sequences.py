"""Things that happen one on top of another. None may leave a loan stuck or its status untrue."""

from datetime import datetime, timedelta

import httpx
import pytest
import time_machine
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from loans.actions.custody import hand_over, swap, take_back
from loans.actions.people import deactivate
from loans.actions.recovery import recover
from loans.actions.requests import answer, cancel, drop_change, revise
from loans.chores import withdraw_unwanted_sends
from loans.locks import lock_loan
from loans.models import Downtime, Unit
from loans.recovery import actions as restore
from loans.recovery.models import Stray
from loans.runs import start_upkeep
from loans.status import status_of
from loans.terms import Ask
from orchestration import stops
from orchestration.effects.actions import hurry, resolve
from orchestration.effects.recording import apply
from orchestration.models import Operation
from orchestration.models.operations import DestinationState
from orchestration.refusals import Conflict
from tests.support.desk import (
    approve,
    approve_meeting,
    ask,
    at,
    booked,
    booked_from_now,
    eventually,
    find,
    give,
    settled,
)

pytestmark = pytest.mark.usefixtures("shelf")


@pytest.fixture
def unknown_extension(cast, outside):
    service, loan = outside(), booked(cast.owner)
    loan = settled(revise(cast.owner, loan.reference, Ask(ends_at=at(5))))
    service.fail_next("lose_reply")
    loan = approve(loan)
    assert loan.change.state == "reconciling"
    return loan, service


def test_a_rejected_move_does_not_stop_a_later_extension(cast):
    loan = booked_from_now(cast.owner)
    later = Ask(starts_at=loan.starts_at + timedelta(hours=1))
    give(settled(revise(cast.owner, loan.reference, later)), "reject", comment="No")
    hand_over(cast.desk, settled(loan).reference)
    with time_machine.travel(timezone.now() + timedelta(minutes=30)):
        revise(cast.owner, loan.reference, Ask(ends_at=at(3)))
    assert approve(settled(loan)).ends_at == at(3)


def test_a_loan_can_be_extended_after_the_clerk_who_filed_it_has_left(cast):
    loan = approve(ask(cast.desk, start=timezone.now(), borrower=cast.owner))
    hand_over(cast.desk, loan.reference)
    deactivate(cast.admin, cast.desk)
    assert approve(settled(revise(cast.owner, loan.reference, Ask(ends_at=at(3))))).ends_at == at(3)


def test_correcting_a_refused_early_return_by_hand_frees_the_unit(cast, outside):
    service, start = outside(), timezone.now().replace(microsecond=0) - timedelta(minutes=5)
    loan = booked(cast.owner, "MK190X3", start=start, end=at(60))
    hand_over(cast.desk, loan.reference)
    service.fail_next("refuse")
    take_back(cast.desk, ["TRI-1"])
    assert settled(loan).why == "loan.adjust_failed"

    recover(cast.desk, loan.reference, "waive", "Corrected by hand")

    assert ask(cast.colleague, "MK190X3").state == "ready_for_review"


def test_a_second_edit_does_not_hide_an_unknown_change(cast, unknown_extension):
    loan, _ = unknown_extension
    loan = settled(revise(cast.owner, loan.reference, Ask(ends_at=at(6))))
    assert "may or may not be booked" in status_of(loan.change).reason
    with pytest.raises(Conflict):
        drop_change(cast.owner, loan.reference)

    find(cast, "happened", loan.receipt.external_id)

    loan = eventually(loan, "confirmed", ends_at=at(5))
    assert (loan.change.state, loan.change.why) == ("ready_for_review", "")


def test_cancelling_just_as_a_changes_reply_comes_in(cast, unknown_extension):
    loan, service = unknown_extension
    stored = {"source": "reply", "attempt_number": 1, "external_id": loan.receipt.external_id}
    Operation.objects.get(state="needs_review").receipts.create(**stored)

    eventually(cancel(cast.owner, loan.reference), "cancelled")

    assert service.bookings("active") == []


def test_a_cancellation_behind_an_unknown_change_names_who_holds_it_up(cast, unknown_extension):
    loan, service = unknown_extension
    assert status_of(settled(cancel(cast.owner, loan.reference))).owner == "Administrator"
    find(cast, "did_not_happen")
    eventually(loan, "cancelled")
    assert service.bookings("active") == []


def test_a_changes_late_receipt_is_applied_to_a_loan_that_is_being_cancelled(
    cast, unknown_extension
):
    loan, service = unknown_extension
    case = Operation.objects.get(state="needs_review")
    stops.stop("destination", "booking", "Upgrade", cast.admin)
    find(cast, "did_not_happen")
    settled(cancel(cast.owner, loan.reference))

    case.receipts.create(source="reply", attempt_number=1, external_id=loan.receipt.external_id)
    apply(case)

    loan = settled(loan)
    assert (loan.state, loan.claims.get().period.upper) == ("cancelling", at(5))
    stops.resume("destination", "booking", "Upgraded", cast.admin)
    eventually(loan, "cancelled")
    assert service.bookings("active") == []


@pytest.mark.parametrize(("edits", "state"), [(False, "cancelled"), (True, "ready_for_review")])
def test_what_waited_for_an_outcome_goes_ahead_though_nothing_can_be_sent(
    cast, outside, edits, state
):
    service = outside()
    loan = approve_meeting("lose_request", service, ask(cast.owner))
    if edits:
        revise(cast.owner, loan.reference, Ask(ends_at=at(4)))
    else:
        cancel(cast.owner, loan.reference)
    stops.stop("destination", "booking", "Upgrade", cast.admin)
    find(cast, "did_not_happen")
    settled(loan)

    withdraw_unwanted_sends()

    loan = settled(loan)
    assert (loan.state, loan.claims.count(), service.bookings()) == (state, 0, [])


def test_correcting_by_hand_while_a_stop_holds_the_next_adjustment(cast, outside):
    service, loan = outside(), booked(cast.owner, {"model": "HDMI 5m", "quantity": 1})
    service.fail_next("refuse")
    swap(cast.desk, loan.reference, Unit.objects.get(pk=loan.unit_ids[0]).tag)
    assert settled(loan).why == "loan.adjust_failed"
    stops.stop("destination", "booking", "Upgrade", cast.admin)
    with transaction.atomic():
        start_upkeep(lock_loan(loan.reference))
    settled(loan)

    recover(cast.desk, loan.reference, "waive", "Corrected by hand")
    stops.resume("destination", "booking", "Upgraded", cast.admin)

    loan = settled(loan)
    assert service.bookings("active")[0]["units"] == [Unit.objects.get(pk=loan.unit_ids[0]).tag]


def test_nothing_is_handed_over_while_a_move_to_other_dates_is_unknown(cast, outside):
    service, loan = outside(), booked_from_now(cast.owner)
    moved = settled(revise(cast.owner, loan.reference, Ask(starts_at=at(30), ends_at=at(31))))
    approve_meeting("lose_reply", service, moved)
    with pytest.raises(Conflict, match="being booked"):
        hand_over(cast.desk, loan.reference)


def test_a_substitute_saves_a_booking_whose_unit_broke_before_it_was_sent(cast, outside):
    service = outside()
    loan = approve_meeting("lose_request", service, ask(cast.owner))
    Downtime.objects.create(unit_id=loan.unit_ids[0], period=(timezone.now(), None))
    swap(cast.desk, loan.reference, "CAM-1")

    find(cast, "did_not_happen")

    eventually(loan, "confirmed", until=lambda _: service.bookings()[0]["units"] == ["CAM-2"])


def test_an_unknown_swap_is_shown_until_it_is_settled(cast, outside):
    service, loan = outside(), booked(cast.owner)
    service.fail_next("lose_reply")
    swap(cast.desk, loan.reference, "CAM-1")
    assert status_of(settled(loan)).owner == "Administrator"
    find(cast, "happened", loan.receipt.external_id)
    assert status_of(settled(loan)).owner == "Borrower"


def test_a_loan_that_went_out_unbooked_can_be_sent_again_after_a_refusal(cast, outside):
    service = outside()
    service.fail_next("lose_request")
    loan = approve(ask(cast.owner, start=timezone.now()))
    hand_over(cast.desk, loan.reference, reason="Outage")
    service.fail_next("refuse")
    find(cast, "did_not_happen")
    eventually(loan, "on_loan", until=lambda loan: loan.request.state == "needs_information")

    approve(settled(answer(cast.owner, loan.reference, Ask(), confirm=True)))

    eventually(loan, "on_loan", until=lambda loan: loan.receipt)
    assert len(service.bookings("active")) == 1


def post(service, key, body):
    headers = {"Idempotency-Key": f'"{key}"'}
    httpx.post(f"{service.url}/bookings", json=body, headers=headers, trust_env=False, timeout=60)


def book_in_the_gap(service, loan, until):
    body = {"reference": loan.reference, "borrower": "owner", "units": ["TRI-1"], "reason": "x"}
    period = {"starts_at": loan.starts_at.isoformat(), "ends_at": until.isoformat()}
    post(service, "gap", body | period)


def restore_now(cast):
    restore.begin(timezone.now(), ["booking"], False)
    restore.compare_by_listing()
    restore.open_gate(cast.admin, "Compared")


def test_an_approval_that_was_never_sent_is_reviewed_again_after_a_restore(cast, outside):
    service, loan = outside(lookup=True), ask(cast.owner)
    give(loan, "approve")
    restore_now(cast)
    assert (settled(loan).state, service.bookings()) == ("ready_for_review", [])


def test_a_loan_booked_in_a_restores_gap_is_not_cancelled_until_it_is_released(cast, outside):
    service, loan = outside(lookup=True), ask(cast.owner, "MK190X3")
    book_in_the_gap(service, loan, until=loan.ends_at)
    restore_now(cast)

    loan = settled(cancel(cast.owner, loan.reference))
    assert (loan.state, status_of(loan).owner) == ("cancelling", "Administrator")

    restore.release(cast.admin, Stray.objects.get().pk)
    assert settled(loan).state == "cancelled"


@pytest.mark.parametrize("promises", [{}, {"lookup": True, "settles_within": 0}])
def test_a_send_that_was_pending_in_the_backup_and_made_in_the_gap_is_not_made_again(
    cast, outside, promises
):
    service = outside(**promises)
    service.set(next=["throttle"], retry_after=3600)
    loan = approve(ask(cast.owner))
    pending = Operation.objects.get(state="pending")
    post(service, pending.key, pending.payload["booking"])
    DestinationState.objects.update(retry_at=None)
    hurry(Operation.objects.all())

    restore_now(cast)

    loan = eventually(loan, "confirmed")
    assert [booking["id"] for booking in service.bookings()] == [loan.receipt.external_id]


def test_a_lost_reply_to_a_takeover_is_looked_up_under_the_key_that_was_sent(cast, outside):
    service, loan = outside(lookup=True), ask(cast.owner, "MK190X3")
    book_in_the_gap(service, loan, until=at(4))
    restore_now(cast)
    service.fail_next("lose_reply")

    eventually(approve(loan), "confirmed")

    assert [datetime.fromisoformat(b["ends_at"]) for b in service.bookings()] == [loan.ends_at]


def test_a_finding_about_a_change_keeps_the_bookings_id(cast, unknown_extension):
    loan, service = unknown_extension
    find(cast, "happened", "ticket 4711")
    eventually(cancel(cast.owner, settled(loan).reference), "cancelled")
    assert service.bookings("active") == []


def test_a_finding_cannot_give_a_loan_another_loans_booking(cast, outside):
    service, first = outside(), booked(cast.colleague)
    service.fail_next("lose_reply")
    second = approve(ask(cast.owner))
    with pytest.raises(ValidationError, match=first.reference):
        find(cast, "happened", first.receipt.external_id)
    assert settled(second).state == "reconciling"

    case, evidence = Operation.objects.get(state="needs_review"), f"Reused from {first.reference}"
    resolve(case.pk, cast.admin, "happened", first.receipt.external_id, evidence)
    assert settled(second).state == "confirmed"


def test_a_release_that_cannot_be_sent_is_settled_by_a_finding(cast, outside, client):
    service, loan = outside(), booked(cast.owner)
    service.fail_next("deny")
    eventually(cancel(cast.owner, loan.reference), "cancelling", why="loan.stalled")
    stalled = Operation.objects.get(state="stalled")
    client.force_login(cast.admin)
    assert "Record a finding" in client.get(reverse("console:operation", args=[stalled.pk])).text

    finding = {"finding": "happened", "receipt_id": "1", "evidence": "Deleted there", "seen": 1}
    client.post(reverse("console:resolve", args=[stalled.pk]), finding)

    assert not eventually(loan, "cancelled").claims.exists()
