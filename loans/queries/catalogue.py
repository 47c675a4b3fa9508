"""The catalogue: models, kits and units, and a model's free days."""

import calendar
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Count, Exists, OuterRef, Prefetch, Q, QuerySet, Value
from django.db.models.functions import Coalesce, Lower, Now, NullIf
from django.utils import timezone

from loans.availability import free_by_period, free_counts
from loans.models import Category, Downtime, EquipmentModel, Kit, KitItem, Loan, Unit
from loans.rules import current_rules, day_period, hours_on

MOST_WORDS = 8
Period = tuple[datetime, datetime]


def _with_every_word(text: str, *fields: str) -> Q:
    words = text.split()[:MOST_WORDS]
    return Q(
        *(
            Q(*((f"{field}__icontains", word) for field in fields), _connector=Q.OR)
            for word in words
        )
    )


def models(text: str = "", category: str = "") -> QuerySet[EquipmentModel]:
    fields = ("name", "title", "manufacturer", "category__name")
    found = EquipmentModel.objects.filter(_with_every_word(text, *fields))
    if category:
        found = found.filter(category__name__iexact=category)
    return found.select_related("category")


def by_title(found: QuerySet[EquipmentModel]) -> QuerySet[EquipmentModel]:
    """In the order of what people see, which is annotated as `order`."""
    shown = Lower(Coalesce(NullIf("title", Value("")), "name"))
    return found.annotate(order=shown).order_by("order", "pk")


def categories() -> QuerySet[Category]:
    in_use = Exists(EquipmentModel.objects.filter(category=OuterRef("pk")))
    return Category.objects.filter(in_use).order_by("name")


def kits(text: str = "") -> QuerySet[Kit]:
    parts = Prefetch("items", KitItem.objects.select_related("model").order_by("pk"))
    return Kit.objects.filter(_with_every_word(text, "name")).prefetch_related(parts)


def units(text: str = "", model: str = "") -> QuerySet[Unit]:
    found = Unit.objects.filter(_with_every_word(text, "tag", "name"))
    if model:
        found = found.filter(model__name__iexact=model)
    return found.select_related("model").defer("imported").annotate(folded_tag=Lower("tag"))


def lendable_units() -> QuerySet[Unit]:
    """All but those that have left the stock for good."""
    causes = [Downtime.Cause.LOST, Downtime.Cause.RETIRED, Downtime.Cause.UNBOOKABLE]
    gone = Downtime.objects.filter(
        unit=OuterRef("pk"), cause__in=causes, period__upper_inf=True, period__startswith__lte=Now()
    )
    return Unit.objects.filter(~Exists(gone))


@dataclass(frozen=True)
class Stock:
    model: EquipmentModel
    units: int
    # None when no period was asked about.
    free: int | None


def stock_of(
    shown: Iterable[EquipmentModel], period: Period | None, for_loan: Loan | None = None
) -> list[Stock]:
    by_id = {model.pk: model for model in shown}
    counted = lendable_units().filter(model__in=by_id).values_list("model").annotate(n=Count("*"))
    totals = dict(counted)
    free = free_counts(by_id, *period, for_loan=for_loan) if period else {}
    return [Stock(model, totals.get(pk, 0), free.get(pk)) for pk, model in by_id.items()]


@dataclass(frozen=True)
class Day:
    date: date
    # How many are free for the whole day; None if it is over or the desk stays shut.
    free: int | None
    closed: bool


def free_days(model: EquipmentModel, days: Sequence[date]) -> list[Day]:
    rules, now = current_rules(), timezone.now()
    periods = {day: day_period(day, day, rules) for day in days if hours_on(day, rules)}
    ahead = {day: period for day, period in periods.items() if period[1] > now}
    counts = free_by_period(model.pk, list(ahead.values()), rules=rules)
    free = dict(zip(ahead, counts, strict=True))
    return [Day(day, free.get(day), day not in periods) for day in days]


def days_of_month(month: date) -> list[date]:
    last = calendar.monthrange(month.year, month.month)[1]
    return [month.replace(day=number) for number in range(1, last + 1)]
