from collections.abc import Iterator
from typing import Any

from django.db.models import Exists
from django.utils import timezone

from loans.destinations.contract import Record
from loans.models import Booking, Unit
from loans.recovery.models import Gap, Stray
from orchestration.models import Stop


def open_gap(*, lock: bool = False) -> Gap | None:
    """The latest restore's gap, for as long as it keeps the gate shut."""
    gaps = Gap.objects.filter(Exists(Stop.objects.filter(kind=Stop.Kind.RESTORE))).order_by("pk")
    return (gaps.select_for_update() if lock else gaps).last()


def standing_strays() -> list[tuple[Stray, Record]]:
    strays = [(each, Record.model_validate(each.record)) for each in Stray.objects.order_by("pk")]
    return [(stray, record) for stray, record in strays if record.ends_at > timezone.now()]


def our_bookings(gap: Gap) -> Iterator[list[Any]]:
    """Destination, reference, booking id, tags, start and end: what to compare by hand."""
    tags = dict(Unit.objects.values_list("pk", "tag"))
    live = Booking.objects.filter(
        destination__in=list(gap.listed), status=Booking.Status.LIVE, ends_at__gt=gap.since
    )
    for booking in live.select_related("loan").order_by("destination", "starts_at").iterator():
        units = ", ".join(sorted(tags[pk] for pk in booking.unit_ids))
        identity = [booking.destination, booking.loan.reference, booking.external_id]
        yield [*identity, units, booking.starts_at, booking.ends_at]
