"""A loan's claims follow from its bookings; this is the only code that writes them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from loans.availability import Period
from loans.booking.intents import LEDGER
from loans.models import Booking, Claim, Loan
from loans.states import BOOKED, IN_FLIGHT
from orchestration.fetching import fetch

_INSERT = """
    INSERT INTO loans_claim (loan_id, unit_id, period)
    SELECT %s, unit_id, tstzrange(starts_at, ends_at)
    FROM unnest(%s::bigint[], %s::timestamptz[], %s::timestamptz[]) _ (unit_id, starts_at, ends_at)
    RETURNING 1
"""


def hold(loan: Loan) -> None:
    """Claim what the desk has set aside and whatever a destination holds or may hold; no more.

    The caller has the loan's lock, and the models' locks too if this can add a claim.
    """
    bookings = list(loan.bookings.filter(service="").order_by("pk"))
    Claim.objects.filter(loan=loan).delete()
    claim(loan, bookings)


def claim(loan: Loan, bookings: Sequence[Booking]) -> None:
    """`hold`, for a loan that has no claims, given all its equipment bookings."""
    periods: dict[int, list[Period]] = defaultdict(list)

    def add(unit_ids: Iterable[int], start: datetime, end: datetime, extra: timedelta) -> None:
        for unit_id in unit_ids:
            periods[unit_id].append((start, end + extra))

    live = next((b for b in bookings if b.status == Booking.Status.LIVE), None)
    in_ledger = live is not None and live.destination == LEDGER
    if bookings and (in_ledger or loan.state in BOOKED | IN_FLIGHT):
        assert loan.starts_at and loan.ends_at
        add(loan.unit_ids, loan.starts_at, loan.ends_at, (live or bookings[-1]).turnaround)
    for booking in bookings:
        stands = booking is live and not in_ledger
        over = loan.returned_at and booking.ends_at <= loan.returned_at
        if (stands or booking.status == Booking.Status.PENDING) and not over:
            add(booking.unit_ids, booking.starts_at, booking.ends_at, booking.turnaround)
    rows = [(unit, *span) for unit, wanted in sorted(periods.items()) for span in merged(wanted)]
    if rows:
        fetch(_INSERT, [loan.pk, *map(list, zip(*rows, strict=True))])


def merged(periods: Iterable[Period]) -> list[Period]:
    joined: list[Period] = []
    for start, end in sorted(periods):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
