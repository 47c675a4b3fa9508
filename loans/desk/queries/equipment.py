"""The stock, as the desk keeps it."""

from collections.abc import Iterable

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, Exists, Func, OuterRef, Prefetch, Q, QuerySet
from django.db.models.functions import Lower
from django.utils import timezone

from loans import destinations
from loans.models import Category, Custody, Downtime, EquipmentModel, LinkedService, Person, Unit
from loans.queries import catalogue
from loans.terms import named_like

SYSTEM_OF_RECORD = "booking"


def units(
    q: str = "", model: int | None = None, category: int | None = None, standing: str = ""
) -> QuerySet[Unit]:
    """`standing` is in, out, imported_out or out_of_service. Order by the indexed `folded`."""
    found = Unit.objects.select_related("model").defer("imported").annotate(folded=Lower("tag"))
    if q:
        # As one text, since changing the letter case of each field takes twice as long.
        own = Func("tag", "serial", "name", "location", arg_joiner=" || E'\\n' || ", function="")
        models = catalogue.models(q).values("pk")
        found = found.alias(own=own).filter(Q(own__icontains=q) | Q(model__in=models))
    if model:
        found = found.filter(model=model)
    if category:
        found = found.filter(model__category=category)
    is_out = Exists(_out().filter(unit=OuterRef("pk")))
    is_down = Exists(_down().filter(unit=OuterRef("pk")))
    conditions = {"in": ~is_out & ~is_down, "out": is_out, "out_of_service": is_down}
    conditions["imported_out"] = Exists(_out().filter(unit=OuterRef("pk"), loan=None))
    return found.filter(conditions[standing]) if standing else found


def with_standing(found: QuerySet[Unit]) -> QuerySet[Unit]:
    """Gives each unit `out` and `down`: its open custody and its present downtimes, as lists."""
    return found.prefetch_related(
        Prefetch("custodies", _out().select_related("holder"), to_attr="out"),
        Prefetch("downtimes", _down(), to_attr="down"),
    )


def _out() -> QuerySet[Custody]:
    return Custody.objects.filter(back_at=None)


def _down() -> QuerySet[Downtime]:
    return Downtime.objects.filter(period__contains=timezone.now())


def imported_holders(model: EquipmentModel) -> list[tuple[str, list[str]]]:
    """Who an imported file said has some of a model, each with the tags of those units."""
    out = _out().filter(unit__model=model, loan=None).values_list("holder_name")
    return list(out.annotate(tags=ArrayAgg("unit__tag", order_by="unit")).order_by("holder_name"))


def history(unit: Unit) -> QuerySet[Custody]:
    return unit.custodies.exclude(back_at=None).select_related("loan", "holder").order_by("-pk")


def model_named(name: str) -> EquipmentModel | None:
    return named_like(EquipmentModel.objects.all(), "name", name)


def categories() -> QuerySet[Category]:
    return Category.objects.annotate(model_count=Count("models"))


def usernames(ids: Iterable[int]) -> dict[int, str]:
    return dict(Person.objects.filter(pk__in=set(ids)).values_list("pk", "username"))


def services() -> QuerySet[LinkedService]:
    return LinkedService.objects.select_related("category")


def service_destinations() -> list[str]:
    return [name for name in destinations.names() if name != SYSTEM_OF_RECORD]
