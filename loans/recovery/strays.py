"""A loan that was booked in the gap takes that booking over instead of making a second one."""

from typing import Any

from django.db import Error
from django.db.backends.postgresql.psycopg_any import DateTimeTZRange
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver

from loans.booking.intents import LEDGER, OUTSIDE_RECORD
from loans.destinations.contract import Adapter, Order, Record, receipt_for
from loans.models import Booking, Loan, Unit
from loans.recovery.models import Gap, Stray, StrayUnit
from loans.rules import current_rules
from orchestration import Mismatch, Receipt, Unavailable
from orchestration.pool import in_pool
from orchestration.prepared import prepared


def keep(destination: str, record: Record, loan: Loan | None) -> None:
    stray, _ = Stray.objects.update_or_create(
        destination=destination,
        reference=record.reference,
        defaults={"record": record.model_dump(mode="json")},
    )
    stray.units.all().delete()
    if destination == OUTSIDE_RECORD and record.starts_at < record.ends_at:
        period = DateTimeTZRange(record.starts_at, record.ends_at + current_rules().turnaround)
        StrayUnit.objects.bulk_create(
            StrayUnit(stray=stray, unit=unit, period=period, loan=loan)
            for unit in Unit.objects.filter(tag__in=record.units)
        )


def strays_of(loan: Loan) -> QuerySet[Stray]:
    return Stray.objects.filter(reference=loan.reference)


async def send_once(adapter: Adapter, order: Order, key: str) -> Receipt:
    """`adapter.send`, unless a restore has made us forget that this was booked already."""
    restored, stray = await _since_restore(adapter, order)
    if stray:
        if order.differences(stray):
            return await adapter.send(*_takeover(order, key, stray))
        return receipt_for(order, stray)
    if restored and adapter.destination.lookup and (found := await _look(adapter, order, key)):
        return found
    return await adapter.send(order, key)


async def look_up(adapter: Adapter, order: Order, key: str) -> Receipt | None:
    """`adapter.look_up`, for whatever `send_once` sends."""
    _, stray = await _since_restore(adapter, order)
    if stray and order.differences(stray):
        order, key = _takeover(order, key, stray)
    return await adapter.look_up(order, key)


def _takeover(order: Order, key: str, stray: Record) -> tuple[Order, str]:
    # The plain key may be the one that made the stray, with another body.
    return Order(action="change", booking_id=stray.id, booking=order.booking), f"{key}:restored"


async def _since_restore(adapter: Adapter, order: Order) -> tuple[bool, Record | None]:
    """Read for each call, since an order that was stored before the backup knows of no restore."""
    if order.action != "book":
        return False, None
    try:
        return await in_pool(_read_gap, adapter.destination.name, order.booking.reference)
    except Error as error:
        raise Unavailable("Not sent: the database could not be read first.") from error


def _read_gap(destination: str, reference: str) -> tuple[bool, Record | None]:
    if not _outlived_a_restore(reference):
        return False, None
    stray = Stray.objects.filter(destination=destination, reference=reference).first()
    return True, Record.model_validate(stray.record) if stray else None


@prepared
def _outlived_a_restore(reference: str) -> QuerySet[Loan, int]:
    restored = Exists(Gap.objects.filter(until__gt=OuterRef("created_at")))
    return Loan.objects.filter(restored, reference=reference).values_list("pk", flat=True)


async def _look(adapter: Adapter, order: Order, key: str) -> Receipt | None:
    try:
        return await adapter.look_up(order, key)
    except Mismatch:
        raise
    except Exception as error:
        raise Unavailable(
            f"Cannot check whether this was sent before the restore: {error}"
        ) from None


@receiver(post_save, sender=Booking)
def forget_when_settled(instance: Booking, **signal: Any) -> None:
    """A fresh receipt means that the destination holds what we think it does."""
    settled = instance.status in (Booking.Status.LIVE, Booking.Status.RELEASED)
    if settled and instance.destination != LEDGER:
        reference = Loan.objects.filter(pk=instance.loan_id).values("reference")
        Stray.objects.filter(destination=instance.destination, reference__in=reference).delete()
