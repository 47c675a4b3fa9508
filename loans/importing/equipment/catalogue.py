"""The categories, models and kits that a file's units belong to."""

from collections import Counter, defaultdict
from functools import cached_property

from django.db.models import Count, Q
from django.utils.translation import gettext as _

from loans.importing.cells import folded, keyword
from loans.importing.equipment.changes import Change
from loans.importing.narrowing import may_be_among
from loans.importing.report import Report
from loans.models import Category, EquipmentModel, Kit, KitItem, Unit
from orchestration.prepared import AnyOf

NO_CATEGORY = "Uncategorised"
BATCH = 2000
# A field of the file, and the model's attribute that it fills.
SHARED = {"name": "title", "manufacturer": "manufacturer", "description": "description"}


class Catalogue:
    """Plans in memory; nothing is written before `save`."""

    def __init__(self, changes: list[Change]) -> None:
        self.categories = {folded(each.name): each for each in Category.objects.all()}
        left = Q(AnyOf("pk", list({c.known.model_id for c in changes if c.known})))
        joined = may_be_among("loans_equipmentmodel.name", (change.joins for change in changes))
        self.stored = (
            EquipmentModel.objects.filter(left | joined).select_related("category").in_bulk()
        )
        self.units = Unit.objects.filter(AnyOf("model", list(self.stored)))
        self.sizes = Counter(dict(self.units.values_list("model").annotate(Count("pk"))))
        self.models = {model.name.casefold(): model for model in self.stored.values()}
        self.changed: dict[str, EquipmentModel] = {}
        self._rename(changes)

    def moves(self, change: Change) -> bool:
        """Whether a stored unit would leave its model for another."""
        if not (change.known and change.joins):
            return False
        return self.models.get(change.joins.casefold()) is not self.stored[change.known.model_id]

    def plan(self, changes: list[Change], report: Report) -> None:
        groups = defaultdict(list)
        for change in changes:
            groups[self._model_name(change).casefold()].append(change)
        for key, group in groups.items():
            if key in self.models:
                self._update(self.models[key], group)
            else:
                self.models[key] = self.changed[key] = self._create(group)
            _note_clash(self.models[key], group, report)

    def model_id(self, change: Change) -> int:
        return self.models[self._model_name(change).casefold()].pk

    def save(self, changes: list[Change]) -> None:
        Category.objects.bulk_create(
            [category for category in self.categories.values() if not category.pk], BATCH
        )
        EquipmentModel.objects.bulk_create(
            self.changed.values(),
            BATCH,
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=[*SHARED.values(), "name", "category", "pooled", "updated_at"],
        )
        self._save_kits(changes)

    def _rename(self, changes: list[Change]) -> None:
        """When all of a model's units go to one new name, the model keeps its photo and kits."""
        wanted = {change.joins.casefold() for change in changes}
        leaving = Counter((c.known.model_id, c.joins) for c in changes if c.known and c.joins)
        for (model_id, name), count in leaving.items():
            model = self.stored[model_id]
            vacated = count == self.sizes[model_id] and model.name.casefold() not in wanted
            if vacated and name.casefold() not in self.models:
                model.name = name
                self.models[name.casefold()] = self.changed[name.casefold()] = model

    def _model_name(self, change: Change) -> str:
        if change.known and not change.joins:
            return self.stored[change.known.model_id].name
        return change.joins

    def _category(self, name: str) -> Category:
        if folded(name) not in self.categories:
            self.categories[folded(name)] = Category(name=name)
        return self.categories[folded(name)]

    def _create(self, group: list[Change]) -> EquipmentModel:
        return EquipmentModel(
            name=group[0].joins,
            title=_agreed(group, "name"),
            description=_agreed(group, "description"),
            manufacturer=_commonest(group, "manufacturer"),
            category=self._category(_commonest(group, "category") or NO_CATEGORY),
            pooled=_is_pool([change.after for change in group]),
        )

    def _update(self, model: EquipmentModel, group: list[Change]) -> None:
        """Take a value that the model lacks, or that its rows have all changed to."""

        def news(field: str, current: str) -> str:
            value = _agreed(group, field)
            corrected = any(c.before.get(field) == current and not self.moves(c) for c in group)
            return value if value != current and (corrected or not current) else ""

        updates: dict[str, object] = {
            attribute: value
            for field, attribute in SHARED.items()
            if (value := news(field, getattr(model, attribute)))
        }
        # A unit's own name or description speaks for its model only if all its units share it.
        if updates.keys() - {"manufacturer"} and self.sizes[model.pk] > len(group):
            updates = {key: value for key, value in updates.items() if key == "manufacturer"}
        current = "" if model.category.name == NO_CATEGORY else model.category.name
        if category := news("category", current):
            updates["category"] = self._category(category)
        if not model.pooled and self._becomes_pool(model, group):
            updates["pooled"] = True
        for attribute, update in updates.items():
            setattr(model, attribute, update)
        if updates:
            self.changed[model.name.casefold()] = model

    def _becomes_pool(self, model: EquipmentModel, group: list[Change]) -> bool:
        """Only with its first counted row: after that, it is for the desk to say."""
        if not any("counted" in change.after for change in group):
            return False
        stored = self._imported[model.pk]
        return all(said and "counted" not in said for said in stored) and _is_pool(
            stored + [change.after for change in group]
        )

    @cached_property
    def _imported(self) -> dict[int, list[dict[str, str]]]:
        by_model = defaultdict(list)
        for model_id, imported in self.units.values_list("model", "imported"):
            by_model[model_id].append(imported)
        return by_model

    def _save_kits(self, changes: list[Change]) -> None:
        """A kit that already exists is the desk's to edit."""
        taken = {name.casefold() for name in Kit.objects.values_list("name", flat=True)}
        kits: dict[str, Kit] = {}
        counts: Counter[tuple[str, int]] = Counter()
        for change in changes:
            name = change.after.get("kit", "")
            if name and change.says_anew("kit") and name.casefold() not in taken:
                kits.setdefault(name.casefold(), Kit(name=name))
                counts[name.casefold(), self.model_id(change)] += 1
        Kit.objects.bulk_create(kits.values(), BATCH)
        KitItem.objects.bulk_create(
            (
                KitItem(kit=kits[kit], model_id=model, quantity=n)
                for (kit, model), n in counts.items()
            ),
            BATCH,
        )


def _is_pool(units: list[dict[str, str]]) -> bool:
    """Some are counted, and no single one is told apart from them by a serial number or a tag."""
    counted = [unit for unit in units if "counted" in unit]
    if not counted:
        return False
    marks = {"serial"} if any("tag" in unit for unit in counted) else {"serial", "tag"}
    return not any(marks & unit.keys() for unit in units if "counted" not in unit)


def _agreed(group: list[Change], field: str) -> str:
    values = {change.after[field] for change in group if field in change.after}
    return values.pop() if len(values) == 1 else ""


def _commonest(group: list[Change], field: str) -> str:
    counts = Counter(change.after[field] for change in group if field in change.after)
    return counts.most_common(1)[0][0] if counts else ""


def _note_clash(model: EquipmentModel, group: list[Change], report: Report) -> None:
    """A request names a model and nothing else, so one name cannot stand for two models."""
    for field, kept in (("manufacturer", model.manufacturer), ("category", model.category.name)):
        for change in group:
            said = change.after.get(field, kept)
            if said != kept and keyword(said) != keyword(kept):
                report.add_note(
                    change.row,
                    _(
                        "The model “%(model)s” is listed under both “%(kept)s” and “%(said)s”. "
                        "It is kept as one model, under “%(kept)s”, and any of its units can fill "
                        "a request for it. If they differ, give them different model names or "
                        "choose to separate makers."
                    )
                    % {"model": model.name, "kept": kept, "said": said},
                )
                return
