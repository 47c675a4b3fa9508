"""Models and their photos, kits, categories and linked services. An id of None adds one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Model
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from approvals.actions.policies import rename_category
from loans.access import require_admin, require_desk
from loans.desk.photos import as_photo
from loans.desk.queries.equipment import service_destinations
from loans.desk.saving import note_saved, remove, store
from loans.models import Category, EquipmentModel, Kit, KitItem, LinkedService, Loan, Person
from loans.states import FINISHED
from loans.terms import MAX_ITEMS, MAX_QUANTITY, named_like
from orchestration.refusals import Conflict

Row = TypeVar("Row", bound=Model)


def _locked(kind: type[Row], pk: int | None) -> Row:
    if pk is None:
        return kind()
    return get_object_or_404(kind._default_manager.select_for_update(no_key=True), pk=pk)


@transaction.atomic
def save_model(actor: Person, model_id: int | None, **fields: Any) -> EquipmentModel:
    """`category` is a name, and a new name makes a category. A `photo` of False removes it."""
    require_desk(actor)
    model = _locked(EquipmentModel, model_id)
    photo: UploadedFile | bool | None = fields.pop("photo", None)
    if name := fields.get("category"):
        found = named_like(Category.objects.all(), "name", name)
        fields["category"] = found or Category()
        if not found:
            store(fields["category"], {"name": name})
    if photo is not None:
        _discard_photo(model)
        fields["photo"] = as_photo(photo) if isinstance(photo, UploadedFile) else ""
    store(model, fields)
    note_saved(actor, model)
    return model


@transaction.atomic
def delete_model(actor: Person, model_id: int) -> None:
    require_desk(actor)
    model = _locked(EquipmentModel, model_id)
    asked = Loan.objects.exclude(state__in=FINISHED).filter(
        items__contains=[{"model_id": model_id}]
    )
    if asked.exists():
        raise Conflict(_("An open request names this model."))
    _discard_photo(model)
    remove(actor, model, _("This model still has units, or is part of a kit."))


def _discard_photo(model: EquipmentModel) -> None:
    storage, name = model.photo.storage, model.photo.name
    if name:
        transaction.on_commit(lambda: storage.delete(name))


@transaction.atomic
def save_kit(
    actor: Person,
    kit_id: int | None,
    *,
    items: Sequence[Mapping[str, Any]] | None = None,
    **fields: Any,
) -> Kit:
    """`items` replaces the kit's contents. Each has a `model` and a `quantity`."""
    require_desk(actor)
    kit = _locked(Kit, kit_id)
    store(kit, fields)
    if items is not None:
        counts: Counter[EquipmentModel] = Counter()
        for item in items:
            counts[item["model"]] += item["quantity"]
        if not 0 < len(counts) <= MAX_ITEMS or max(counts.values()) > MAX_QUANTITY:
            message = _("A kit holds 1 to %(models)d models, and up to %(quantity)d of each.")
            raise ValidationError(
                {"items": message % {"models": MAX_ITEMS, "quantity": MAX_QUANTITY}}
            )
        kit.items.all().delete()
        KitItem.objects.bulk_create(
            KitItem(kit=kit, model=m, quantity=n) for m, n in counts.items()
        )
    note_saved(actor, kit)
    return kit


@transaction.atomic
def delete_kit(actor: Person, kit_id: int) -> None:
    require_desk(actor)
    remove(actor, _locked(Kit, kit_id), _("This kit is still in use."))


@transaction.atomic
def save_category(actor: Person, category_id: int | None, **fields: Any) -> Category:
    """`allowed_people` are people; with neither them nor `allowed_roles`, everyone may borrow."""
    require_admin(actor)
    category = _locked(Category, category_id)
    if "allowed_people" in fields:
        fields["allowed_people"] = sorted({person.pk for person in fields["allowed_people"]})
    if "allowed_roles" in fields:
        fields["allowed_roles"] = sorted(set(fields["allowed_roles"]))
    old_name = category.name
    store(category, fields)
    if category_id and category.name != old_name:
        rename_category(actor, old_name, category.name)
    note_saved(actor, category)
    return category


@transaction.atomic
def delete_category(actor: Person, category_id: int) -> None:
    require_admin(actor)
    remove(actor, _locked(Category, category_id), _("Move this category's models elsewhere first."))


@transaction.atomic
def save_service(actor: Person, service_id: int | None, **fields: Any) -> LinkedService:
    require_admin(actor)
    service = _locked(LinkedService, service_id)
    store(service, fields)
    known = service_destinations()
    unknown = _("The settings name no such destination for a service.")
    if service.destination not in known:
        raise ValidationError({"destination": unknown})
    if not set(service.alternatives) <= set(known):
        raise ValidationError({"alternatives": unknown})
    if service.destination in service.alternatives:
        raise ValidationError({"alternatives": _("An alternative must be another destination.")})
    note_saved(actor, service)
    return service


@transaction.atomic
def delete_service(actor: Person, service_id: int) -> None:
    require_admin(actor)
    remove(actor, _locked(LinkedService, service_id), _("This service is still in use."))
