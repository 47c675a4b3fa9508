"""One loan's units as the counter sees them, and what a scanned code stands for."""

import re
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import parse_qs

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from loans.actions.custody import EARLY_PICK_UP
from loans.models import Claim, Custody, Downtime, EquipmentModel, Loan, Person, Unit
from loans.queries.people import people_like
from loans.states import BOOKED, IN_FLIGHT
from loans.terms import named_like


@dataclass(frozen=True)
class Line:
    unit: Unit
    # waiting, out, or the condition that it came back in
    standing: str
    # Why a waiting unit cannot be handed over now: out_elsewhere or out_of_service.
    obstacle: str = ""
    swappable: bool = False


@dataclass(frozen=True)
class Pool:
    model: EquipmentModel
    tags: list[str]


def loan_by_reference(reference: str) -> Loan:
    loans = Loan.objects.select_related("borrower", "request__proposal__review", "change")
    for loan in loans.filter(reference=reference.replace("\0", "?")):
        return loan
    raise Http404


def lines_of(loan: Loan) -> list[Line]:
    now = timezone.now()
    history = {c.unit_id: c for c in loan.custodies.order_by("pk")}
    units = Unit.objects.filter(pk__in=[*loan.unit_ids, *history]).select_related("model")
    out = Custody.objects.filter(unit__in=loan.unit_ids, back_at=None)
    down = Downtime.objects.filter(
        unit__in=loan.unit_ids, period__overlap=(now, max(now, loan.ends_at or now))
    )
    obstacles = dict.fromkeys(down.values_list("unit", flat=True), "out_of_service")
    obstacles |= dict.fromkeys(out.values_list("unit", flat=True), "out_elsewhere")
    by_tag = {item.get("unit_id") for item in loan.items}
    lines = []
    for unit in units.order_by("model", "tag"):
        custody, swappable = history.get(unit.pk), unit.pk not in by_tag
        if custody and custody.back_at is None:
            lines.append(Line(unit, "out", swappable=swappable))
        elif unit.pk in loan.unit_ids:
            lines.append(Line(unit, "waiting", obstacles.get(unit.pk, ""), swappable))
        elif custody:
            lines.append(Line(unit, custody.condition or Custody.Condition.GOOD))
    return lines


def split_pools(lines: list[Line]) -> tuple[list[Line], list[Pool]]:
    """Tagged units are handled one by one, and a pool's by number."""
    pools = defaultdict(list)
    for line in lines:
        if line.unit.model.pooled:
            pools[line.unit.model].append(line.unit.tag)
    tagged = [line for line in lines if not line.unit.model.pooled]
    return tagged, [Pool(model, tags) for model, tags in pools.items()]


def tally(lines: list[Line]) -> list[tuple[Line, int]]:
    """Each tagged unit's line; for a pool, one line for each standing, with its count."""
    groups = defaultdict(list)
    for line in lines:
        groups[line.unit.model if line.unit.model.pooled else line.unit, line.standing].append(line)
    return [(group[0], len(group)) for group in groups.values()]


def tag_in(code: str) -> str:
    """A scanner that reads QR codes types the label's whole address."""
    label = re.fullmatch(r"https?://\S*\?(tag=\S+)", code.strip(), flags=re.IGNORECASE)
    return (parse_qs(label[1]).get("tag", [code])[0] if label else code).replace("\0", "").strip()


def unit_by_code(code: str) -> Unit | None:
    return named_like(Unit.objects.select_related("model__category"), "tag", tag_in(code))


def open_loans_like(text: str) -> QuerySet[Loan]:
    """By reference, or by the borrower's name for those who come without one."""
    people: list[Person] = list(people_like(text)[:50])
    theirs = Q(borrower__in=people, state__in=BOOKED | IN_FLIGHT)
    found = Loan.objects.filter(Q(reference=text.upper()) | theirs)
    return found.select_related("borrower").order_by("starts_at")


@dataclass(frozen=True)
class Whereabouts:
    unit: Unit
    custody: Custody | None
    downtimes: list[Downtime]
    bookings: list[Loan]

    @property
    def is_out_of_service(self) -> bool:
        return any(timezone.now() in downtime.period for downtime in self.downtimes)

    @property
    def standing(self) -> tuple[str, str]:
        """A word and its tone."""
        if self.custody:
            late = self.custody.due_at and self.custody.due_at <= timezone.now()
            return (_("Overdue"), "danger") if late else (_("Out"), "info")
        if self.is_out_of_service:
            return _("Out of service"), "warning"
        return _("On the shelf"), "success"

    @property
    def next_pick_up(self) -> Loan | None:
        """The booking that the unit could be handed over for, here and now."""
        if self.custody or self.is_out_of_service or not self.bookings:
            return None
        loan = self.bookings[0]
        is_near = loan.starts_at is not None and loan.starts_at <= timezone.now() + EARLY_PICK_UP
        return loan if loan.state in BOOKED and is_near else None


def could_stand_in_for(unit: Unit) -> list[Loan]:
    """Bookings that can be collected now and ask for any unit of this one's model."""
    now = timezone.now()
    waiting = Claim.objects.filter(
        ~Exists(Custody.objects.filter(unit=OuterRef("unit"), loan=OuterRef("loan"))),
        unit__model=unit.model_id,
        period__overlap=(now, now + EARLY_PICK_UP),
    )
    loans = Loan.objects.filter(
        pk__in=waiting.values("loan"), state__in=BOOKED, cancel_asked_at=None, ends_at__gt=now
    )
    others = loans.exclude(unit_ids__contains=[unit.pk]).select_related("borrower")
    return [
        loan
        for loan in others.order_by("starts_at")[:5]
        if any(item["model_id"] == unit.model_id and "tag" not in item for item in loan.items)
    ]


def whereabouts(unit: Unit) -> Whereabouts:
    ahead = (timezone.now(), None)
    custody = unit.custodies.filter(back_at=None).select_related("loan", "holder").first()
    claims = Claim.objects.filter(unit=unit, period__overlap=ahead).select_related("loan__borrower")
    loans = dict.fromkeys(claim.loan for claim in claims.order_by("period")[:10])
    return Whereabouts(
        unit,
        custody,
        list(unit.downtimes.filter(period__overlap=ahead).order_by("period")),
        [
            loan
            for loan in loans
            if unit.pk in loan.unit_ids and not (custody and custody.loan_id == loan.pk)
        ],
    )
