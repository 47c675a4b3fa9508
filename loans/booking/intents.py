"""What a loan wants of a destination. The key follows from the business intent alone."""

from typing import Literal
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from typing_extensions import TypedDict

from loans.models import Booking, Loan
from orchestration.prepared import prepared

LEDGER = "ledger"
OUTSIDE_RECORD = "booking"


class Intent(TypedDict):
    key: str
    # "book" carries out a version, which creates a booking or changes the standing one.
    purpose: Literal["book", "adjust", "cancel"]
    reference: str
    request: int
    proposal: str
    destination: str
    service: str


def booking_key(proposal_id: UUID | str) -> str:
    return f"{proposal_id}:book"


def to_book(reference: str, request_id: int, proposal_id: str, destination: str) -> Intent:
    return {
        "key": booking_key(proposal_id),
        "purpose": "book",
        "reference": reference,
        "request": request_id,
        "proposal": proposal_id,
        "destination": destination,
        "service": "",
    }


def follow_up(
    loan: Loan, purpose: Literal["book", "adjust", "cancel"], destination: str, service: str
) -> Intent:
    """A further operation under the standing version: a linked service, a shrink or a release.

    A second one of a kind, such as a retry that a person chose after a refusal, is numbered.
    """
    proposal_id = str(loan.request.proposal_id)
    key = f"{proposal_id}:{purpose}:{destination}"
    earlier = loan.bookings.filter(key__startswith=f"{key}:").count()
    return {
        **to_book(loan.reference, loan.request_id, proposal_id, destination),
        "key": f"{key}:{earlier + 1}",
        "purpose": purpose,
        "service": service,
    }


def system_of_record(reference: str, proposal_id: str) -> tuple[str, bool]:
    """Where this version is booked, and whether it has passed the gate already.

    A loan stays with the destination that holds its booking, whatever the settings say by now.
    """
    destination = OUTSIDE_RECORD if OUTSIDE_RECORD in settings.LOANS_DESTINATIONS else LEDGER
    for key, status, held_at in _equipment_bookings(reference):
        if key == booking_key(proposal_id):
            return held_at, True
        if status == Booking.Status.LIVE:
            destination = held_at
    return destination, False


@prepared
def _equipment_bookings(reference: str) -> QuerySet[Booking, tuple[str, str, str]]:
    bookings = Booking.objects.filter(loan__reference=reference, service="")
    return bookings.values_list("key", "status", "destination")
