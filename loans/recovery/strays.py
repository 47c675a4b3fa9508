"""A loan that was booked in the gap takes that booking over instead of making a second one."""

from typing import Any

from django.db.backends.postgresql.psycopg_any import DateTimeTZRange
from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver

from loans.booking.intents import LEDGER, OUTSIDE_RECORD
from loans.destinations.contract import Adapter, Order, Record, receipt_for
from loans.models import Booking, Loan, Unit
from loans.recovery.models import Gap, Stray, StrayUnit
from loans.rules import current_rules
from orchestration import Mismatch, Receipt, Unavailable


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


def since_restore(loan: Loan, destination: str) -> dict[str, Any]:
    """What the gate adds to an order for a loan that is older than a restore."""
    if not Gap.objects.filter(until__gt=loan.created_at).exists():
        return {}
    stray = strays_of(loan).filter(destination=destination).first()
    return {"restored": {"stray": stray and stray.record}}


async def send_once(adapter: Adapter, stored: dict[str, Any], key: str) -> Receipt:
    """`adapter.send`, unless a restore has made us forget that this was booked already."""
    order, restored = Order.model_validate(stored), stored.get("restored")
    if restored is None:
        return await adapter.send(order, key)
    stray = restored["stray"] and Record.model_validate(restored["stray"])
    if stray and not order.differences(stray):
        return receipt_for(order, stray)
    if stray:
        change = Order(action="change", booking_id=stray.id, booking=order.booking)
        # The plain key may be the one that made the stray, with another body.
        return await adapter.send(change, f"{key}:restored")
    if adapter.destination.lookup and (found := await _look(adapter, order, key)):
        return found
    return await adapter.send(order, key)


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
