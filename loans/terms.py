"""What somebody asks for, and its items resolved against the catalogue."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NotRequired

from django.db.models import QuerySet, Value
from django.db.models.functions import Lower
from typing_extensions import TypedDict

from loans.models import Custody, EquipmentModel, Kit, LoanRequest, Unit
from loans.questions import Problem, problem
from orchestration.prepared import prepared

MAX_ITEMS = 100
MAX_QUANTITY = 1_000
MAX_REASON = 2_000
MAX_TEXT = 4_000
MAX_KEY = 255
MAX_YEARS_AHEAD = 10


@dataclass(frozen=True)
class Ask:
    """None means not given. An item names a `model` or `kit` with a `quantity`, or a `tag`."""

    items: Sequence[Mapping[str, Any]] | None = None
    starts_at: datetime | None = None
    ends_at: datetime | None = None
    reason: str | None = None
    text: str | None = None


class Item(TypedDict):
    model_id: int
    model: str
    title: str
    quantity: int
    tag: NotRequired[str]
    unit_id: NotRequired[int]


def item_of(model: EquipmentModel, quantity: int) -> Item:
    return {"model_id": model.pk, "model": model.name, "title": str(model), "quantity": quantity}


def as_asked(items: Iterable[Item]) -> list[dict[str, Any]]:
    """The inverse of `resolve_items`."""
    return [
        {"tag": item["tag"]}
        if "tag" in item
        else {"model": item["model"], "quantity": item["quantity"]}
        for item in items
    ]


def quantities(items: Iterable[Item]) -> Counter[int]:
    """How many units of each model, tagged or not."""
    total: Counter[int] = Counter()
    for item in items:
        total[item["model_id"]] += item["quantity"]
    return total


def same_items(first: Iterable[Item], second: Iterable[Item]) -> bool:
    def lines(items: Iterable[Item]) -> set[tuple[int, int | None, int]]:
        return {(item["model_id"], item.get("unit_id"), item["quantity"]) for item in items}

    return lines(first) == lines(second)


def text_problems(field: str, text: str, limit: int) -> list[Problem]:
    if len(text) > limit:
        return [problem(field, "loan.too_long", limit=limit)]
    if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in text):
        return [problem(field, "loan.not_text")]
    return []


def resolve_items(asked: Sequence[Mapping[str, Any]]) -> tuple[list[Item], list[Problem]]:
    """The items, with kits expanded and repeated models added up, and what is wrong with them."""
    if not 0 < len(asked) <= MAX_ITEMS:
        code = "loan.too_many_items" if asked else "loan.no_items"
        return [], [problem("items", code, limit=MAX_ITEMS)]
    lines: dict[tuple[int, int | None], Item] = {}
    problems = []
    for number, line in enumerate(asked, 1):
        found = _resolve(line)
        if isinstance(found, str):
            name = str(line.get("tag") or line.get("model") or line.get("kit") or "")[:200]
            problems.append(problem("items", found, number=number, name=name, limit=MAX_QUANTITY))
            continue
        for item in found:
            kept = lines.setdefault((item["model_id"], item.get("unit_id")), item)
            if kept is not item and "tag" not in item:
                kept["quantity"] += item["quantity"]
    if any(item["quantity"] > MAX_QUANTITY for item in lines.values()):
        problems.append(problem("items", "loan.too_many_units", limit=MAX_QUANTITY))
    return list(lines.values()), problems


def _resolve(line: Mapping[str, Any]) -> list[Item] | str:
    """A line's items, or the code of what is wrong with it."""
    named = {kind: line[kind] for kind in ("tag", "model", "kit") if line.get(kind)}
    quantity = 1 if line.get("quantity") is None else line["quantity"]
    if not named or any(
        not isinstance(n, str) or text_problems("", n, 200) for n in named.values()
    ):
        return "loan.unnamed_item"
    if type(quantity) is not int or not 0 < quantity <= MAX_QUANTITY:
        return "loan.bad_quantity"
    if "tag" in named:
        unit = next(iter(_unit_tagged(named["tag"].strip())), None)
        if unit is None:
            return "loan.unknown_tag"
        if quantity != 1:
            return "loan.tag_is_one_unit"
        if named.get("model", unit.model.name).casefold() != unit.model.name.casefold():
            return "loan.tag_of_other_model"
        return [{**item_of(unit.model, 1), "tag": unit.tag, "unit_id": unit.pk}]
    if "model" in named:
        models = _model_named(named["model"].strip())
        return [item_of(model, quantity) for model in models] or "loan.unknown_model"
    kit = named_like(Kit.objects.all(), "name", named["kit"])
    parts = kit.items.select_related("model").order_by("pk") if kit else []
    return [item_of(part.model, part.quantity * quantity) for part in parts] or "loan.unknown_kit"


def named_like(rows: QuerySet[Any], field: str, name: str) -> Any:
    """The row with this name in any letter case, through its unique index; else None."""
    return next(iter(_alike(rows, field, Value(name.strip()))), None)


def _alike(rows: QuerySet[Any], field: str, name: Any) -> QuerySet[Any]:
    return rows.alias(folded=Lower(field)).filter(folded=Lower(name))


@prepared
def _unit_tagged(tag: str) -> QuerySet[Unit]:
    return _alike(Unit.objects.select_related("model"), "tag", tag)


@prepared
def _model_named(name: str) -> QuerySet[EquipmentModel]:
    return _alike(EquipmentModel.objects.all(), "name", name)


def still_wanted(request: LoanRequest) -> list[Item]:
    """The request's items, less what has come back to the desk since it was made."""
    returned = Custody.objects.filter(
        loan_id=request.loan_id, back_at__gte=request.created_at, exchanged=False
    )
    items: list[Item] = [item.copy() for item in request.items]
    for unit_id, model_id in returned.values_list("unit_id", "unit__model_id"):
        fitting = [item for item in items if item["model_id"] == model_id and item["quantity"]]
        if fitting:
            best = min(fitting, key=lambda item: (item.get("unit_id") != unit_id, "tag" in item))
            best["quantity"] -= 1
    return [item for item in items if item["quantity"]]
