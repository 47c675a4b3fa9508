"""PostgreSQL itself refuses what no code path may do."""

from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.db import DatabaseError

from loans.actions.requests import revise
from loans.models import Booking, Claim, Loan, Person
from loans.states import FINISHED, MOVES, State
from loans.status import status_of
from loans.terms import Ask
from orchestration.models import AuditEntry, OperationReceipt
from tests.support.desk import ask, at, booked, give, settled

pytestmark = pytest.mark.usefixtures("shelf")


def copy_of(booking, **changes):
    booking.pk, booking.key = None, "another"
    for name, value in changes.items():
        setattr(booking, name, value)
    booking.save()


def test_receipts_audit_rows_and_bookings_are_kept(cast):
    booked(cast.owner)
    for change in (
        lambda: OperationReceipt.objects.update(external_id="forged"),
        lambda: AuditEntry.objects.update(code="forged"),
        lambda: AuditEntry.objects.all().delete(),
        lambda: Booking.objects.update(unit_ids=[]),
        lambda: Booking.objects.all().delete(),
    ):
        with pytest.raises(DatabaseError):
            change()


def test_claims_on_a_unit_cannot_overlap(cast):
    claim = booked(cast.owner).claims.get()
    other = ask(cast.colleague)
    Claim.objects.create(loan=other, unit=claim.unit, period=(claim.period.upper, at(9)))
    with pytest.raises(DatabaseError, match="claims_never_overlap"):
        late = claim.period.lower + timedelta(seconds=1)
        Claim.objects.create(loan=other, unit=claim.unit, period=(at(0), late))


def test_a_loan_is_confirmed_only_with_a_receipt_of_its_own(cast):
    foreign = booked(cast.colleague).receipt
    waiting = Loan.objects.filter(pk=ask(cast.owner).pk)
    for receipt in (None, foreign):
        with pytest.raises(DatabaseError, match="needs its receipt"):
            waiting.update(state="confirmed", receipt=receipt)


def test_a_booking_needs_an_approved_version_of_its_own_loan(cast):
    booking, waiting = booked(cast.colleague).bookings.get(), ask(cast.owner)
    for proposal in (booking.proposal, waiting.request.proposal):
        with pytest.raises(DatabaseError, match="needs its loan approved"):
            copy_of(booking, loan=waiting, proposal=proposal)


def test_a_version_is_carried_out_once_and_a_loan_has_one_live_booking(cast):
    loan = booked(cast.owner)
    with pytest.raises(DatabaseError, match="version_carried_out_once"):
        copy_of(loan.bookings.get(), status="pending")
    with pytest.raises(DatabaseError, match="one_live_booking"):
        copy_of(loan.bookings.get(), action="adjust")
    copy_of(loan.bookings.get(), action="adjust", status="pending")
    with pytest.raises(DatabaseError, match="one_unsettled_booking"):
        copy_of(loan.bookings.latest("pk"), key="a third")


def test_nobody_approves_what_they_last_edited(cast):
    Person.objects.filter(pk=cast.owner.pk).update(supervisor=cast.admin)
    loan = settled(revise(cast.admin, ask(cast.owner).reference, Ask(reason="Edited")))
    with pytest.raises(PermissionDenied):
        give(loan, "approve", by=cast.admin)


@pytest.mark.parametrize("state", State)
def test_every_unfinished_state_has_a_reason_an_owner_and_a_next_step(state):
    status = status_of(Loan(state=state))
    assert status.reason and status.next_step
    assert bool(status.owner) == (state not in FINISHED)
    assert state in MOVES
