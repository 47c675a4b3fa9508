"""Bookings whose unit is out of service or overdue elsewhere, and what could stand in."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.contrib.postgres.fields import DateTimeRangeField
from django.db.models import Case, Exists, Func, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone

from loans.availability import spare_unit
from loans.models import Claim, Custody, Downtime, Loan, Unit
from loans.progress import desk_staff, tell
from loans.rules import current_rules
from loans.states import BOOKED, IN_FLIGHT
from orchestration.prepared import AnyOf, prepared

# An overdue unit usually comes back, so only bookings this near are at risk from it.
OVERDUE_HORIZON = timedelta(days=7)
MOST_THREATS = 25


@dataclass(frozen=True)
class Threat:
    loan: Loan
    unit: Unit
    cause: str  # downtime or overdue
    substitute: Unit | None


def _during(start: datetime, end: datetime | None = None) -> Func:
    return Func(start, end, function="tstzrange", output_field=DateTimeRangeField())


def _down(now: datetime) -> QuerySet[Downtime]:
    return Downtime.objects.filter(period__overlap=_during(now))


def _late(now: datetime) -> QuerySet[Custody]:
    return Custody.objects.filter(Q(due_at=None) | Q(due_at__lte=now), back_at=None)


@prepared
def _suspects(now: datetime) -> QuerySet[Downtime, int]:
    """Fetched first, so that the claims are then reached through their index on units."""
    late = _late(now).values_list("unit", flat=True)
    return _down(now).values_list("unit", flat=True).union(late)


@prepared
def _claims(
    unit_ids: list[int], now: datetime, horizon: datetime, *, most: int | None
) -> QuerySet[Claim]:
    same_unit = Q(unit=OuterRef("unit"))
    is_down = Exists(_down(now).filter(same_unit, period__overlap=OuterRef("period")))
    is_late = Q(Exists(_late(now).filter(same_unit)), period__overlap=_during(now, horizon))
    collected = Exists(Custody.objects.filter(same_unit, loan=OuterRef("loan"), back_at=None))
    return (
        Claim.objects.filter(AnyOf("unit", unit_ids), period__overlap=_during(now))
        .annotate(cause=Case(When(is_down, then=Value("downtime")), default=Value("overdue")))
        .filter(Q(is_down) | is_late, ~collected, loan__state__in=sorted(BOOKED | IN_FLIGHT))
        .filter(loan__unit_ids__contains=Func("unit", template="ARRAY[%(expressions)s]"))
        .select_related("loan__borrower", "unit__model")
        .order_by("period")[:most]
    )


def _endangered(most: int | None = None, unit: Unit | None = None) -> list[Any]:
    """Claims, soonest first, each with its `cause`."""
    now = timezone.now()
    suspects = [unit.pk] if unit else _suspects(now)
    return _claims(suspects, now, now + OVERDUE_HORIZON, most=most) if suspects else []


def threats(limit: int = MOST_THREATS, *, unit: Unit | None = None) -> list[Threat]:
    rules = current_rules()
    found: list[Threat] = []
    for claim in _endangered(limit, unit):
        loan, substitute = claim.loan, None
        if all(item.get("unit_id") != claim.unit_id for item in loan.items):
            offered = [threat.substitute.pk for threat in found if threat.substitute]
            period = loan.starts_at, loan.ends_at
            substitute = spare_unit(claim.unit.model_id, period, rules, offered)
        found.append(Threat(loan, claim.unit, claim.cause, substitute))
    return found


def warn_desk() -> None:
    """Each booking and unit is reported once."""
    claims = _endangered()
    staff = desk_staff() if claims else []
    for claim in claims:
        loan, tag = claim.loan, claim.unit.tag
        tell(loan, "loan.notice.threatened", to=staff, once=f"threat:{loan.pk}:{tag}", tag=tag)
