"""Bookings whose unit is out of service or overdue elsewhere, and what could stand in."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from loans.availability import free_units
from loans.models import Claim, Custody, Downtime, Loan, Unit
from loans.progress import desk_staff, tell
from loans.rules import current_rules
from loans.states import BOOKED, IN_FLIGHT

# An overdue unit usually comes back, so only bookings this near are at risk from it.
OVERDUE_HORIZON = timedelta(days=7)
MOST_THREATS = 25


@dataclass(frozen=True)
class Threat:
    loan: Loan
    unit: Unit
    cause: str  # downtime or overdue
    substitute: Unit | None


def endangered_claims() -> QuerySet[Claim]:
    """Soonest first, each with `down` telling the two causes apart."""
    now = timezone.now()
    down = Downtime.objects.filter(period__overlap=(now, None))
    late = Custody.objects.filter(Q(due_at=None) | Q(due_at__lte=now), back_at=None)
    collected = Custody.objects.filter(unit=OuterRef("unit"), loan=OuterRef("loan"), back_at=None)
    suspects = [*down.values_list("unit", flat=True), *late.values_list("unit", flat=True)]
    is_late = Exists(late.filter(unit=OuterRef("unit")))
    return (
        Claim.objects.filter(unit__in=suspects, period__overlap=(now, None))
        .annotate(
            down=Exists(down.filter(unit=OuterRef("unit"), period__overlap=OuterRef("period")))
        )
        .filter(Q(down=True) | Q(is_late, period__overlap=(now, now + OVERDUE_HORIZON)))
        .filter(~Exists(collected), loan__state__in=BOOKED | IN_FLIGHT)
        .select_related("loan__borrower", "unit__model")
        .order_by("period")
    )


def threats(limit: int = MOST_THREATS, *, unit: Unit | None = None) -> list[Threat]:
    rules = current_rules()
    found: list[Threat] = []
    claims = endangered_claims()
    for claim in (claims.filter(unit=unit) if unit else claims)[:limit]:
        loan, unit = claim.loan, claim.unit
        if unit.pk not in loan.unit_ids:
            continue
        assert loan.starts_at and loan.ends_at
        substitute = None
        if all(item.get("unit_id") != unit.pk for item in loan.items):
            offered = [threat.substitute.pk for threat in found if threat.substitute]
            free = free_units(loan.starts_at, loan.ends_at, rules=rules).exclude(pk__in=offered)
            substitute = free.filter(model=unit.model_id).order_by("pk").first()
        cause = "downtime" if claim.down else "overdue"  # type: ignore[attr-defined]
        found.append(Threat(loan, unit, cause, substitute))
    return found


def warn_desk() -> None:
    """Each booking and unit is reported once."""
    claims = [claim for claim in endangered_claims() if claim.unit_id in claim.loan.unit_ids]
    staff = desk_staff() if claims else []
    for claim in claims:
        loan, tag = claim.loan, claim.unit.tag
        tell(loan, "loan.notice.threatened", to=staff, once=f"threat:{loan.pk}:{tag}", tag=tag)
