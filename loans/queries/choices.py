"""The things that a request form can add, and how many of each are free."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from loans.availability import free_counts, free_units
from loans.models import EquipmentModel, Kit, Loan, Unit
from loans.queries import catalogue
from loans.terms import Item, named_like

MOST_MODELS, MOST_KITS = 6, 3


@dataclass
class Choice:
    """A model, a kit or one unit. Its `key` is its kind and id, such as `kit:3`."""

    kind: str
    pk: int
    name: str
    title: str
    detail: str
    # How many units of each model one of it takes.
    needs: dict[int, int] = field(default_factory=dict)
    free: int | None = None

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.pk}"

    def asked(self, quantity: int) -> dict[str, Any]:
        return {self.kind: self.name, "quantity": quantity}


def key_of(item: Item) -> str:
    return f"tag:{item['unit_id']}" if "unit_id" in item else f"model:{item['model_id']}"


def key_named(kind: str, name: str) -> str | None:
    table, column = {"model": (EquipmentModel, "name"), "kit": (Kit, "name"), "tag": (Unit, "tag")}[
        kind
    ]
    row = named_like(table._default_manager.all(), column, name)
    return f"{kind}:{row.pk}" if row else None


def by_key(keys: Iterable[str]) -> dict[str, Choice]:
    """Keys that name nothing are left out."""
    ids: dict[str, list[int]] = {"model": [], "kit": [], "tag": []}
    for key in keys:
        kind, _colon, number = key.partition(":")
        if kind in ids and number.isdecimal() and len(number) < 19:
            ids[kind].append(int(number))
    found = [
        *map(_of_model, catalogue.models().filter(pk__in=ids["model"])),
        *map(_of_kit, catalogue.kits().filter(pk__in=ids["kit"])),
        *map(_of_unit, catalogue.units().filter(pk__in=ids["tag"])),
    ]
    return {choice.key: choice for choice in found}


def search(text: str) -> list[Choice]:
    unit = text and named_like(catalogue.units().filter(model__pooled=False), "tag", text)
    return [
        *([_of_unit(unit)] if unit else []),
        *map(_of_model, catalogue.by_title(catalogue.models(text))[:MOST_MODELS]),
        *map(_of_kit, catalogue.kits(text).order_by("name")[:MOST_KITS]),
    ]


def count_free(choices: Sequence[Choice], period: catalogue.Period, loan: Loan | None) -> None:
    free = free_counts({pk for c in choices for pk in c.needs}, *period, for_loan=loan)
    tagged = [choice.pk for choice in choices if choice.kind == "tag"]
    if tagged:
        units = free_units(*period, for_loan=loan).filter(pk__in=tagged)
        tagged = list(units.values_list("pk", flat=True))
    for choice in choices:
        if choice.kind == "tag":
            choice.free = int(choice.pk in tagged)
        else:
            choice.free = min((free[pk] // n for pk, n in choice.needs.items()), default=0)


def _of_model(model: EquipmentModel) -> Choice:
    return Choice("model", model.pk, model.name, str(model), model.category.name, {model.pk: 1})


def _of_unit(unit: Unit) -> Choice:
    detail = _("The unit tagged %(tag)s") % {"tag": unit.tag}
    return Choice("tag", unit.pk, unit.tag, str(unit.model), detail, {unit.model_id: 1})


def _of_kit(kit: Kit) -> Choice:
    parts = kit.items.all()
    detail = _("Kit: %(items)s") % {"items": ", ".join(map(str, parts))}
    needs = {part.model_id: part.quantity for part in parts}
    return Choice("kit", kit.pk, kit.name, kit.name, detail, needs)
