"""The desk's own words for its equipment, which both readers of plain words use."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from loans.access import require_admin
from loans.desk.saving import store
from loans.models import Alias, EquipmentModel, Person
from loans.reading.builtin.tagging import can_name_equipment
from orchestration.audit import record


@transaction.atomic
def add_alias(actor: Person, phrase: str, model: EquipmentModel) -> Alias:
    require_admin(actor)
    if not can_name_equipment(phrase):
        message = _("Requests need these words for their dates, counts or sentences. Use others.")
        raise ValidationError({"phrase": message})
    alias = Alias()
    store(alias, {"phrase": " ".join(phrase.split()), "model": model}, unique="phrase")
    _note("reading.alias_added", actor, alias)
    return alias


@transaction.atomic
def remove_alias(actor: Person, alias_id: int) -> None:
    require_admin(actor)
    alias = get_object_or_404(Alias.objects.select_for_update(), pk=alias_id)
    alias.delete()
    _note("reading.alias_removed", actor, alias)


def _note(code: str, actor: Person, alias: Alias) -> None:
    record(code, actor=actor, manual=True, phrase=alias.phrase, model=str(alias.model))
