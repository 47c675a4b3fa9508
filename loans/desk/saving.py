"""What the actions on equipment, catalogue and rules share."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Model, ProtectedError
from django.utils.translation import gettext as _

from loans.models import Person
from orchestration.audit import record
from orchestration.refusals import Conflict


def store(row: Model, fields: Mapping[str, Any], *, unique: str = "name") -> None:
    """Set, check and save. The database judges `unique`, so two people cannot both take a name."""
    for name, value in fields.items():
        setattr(row, name, value)
    row.clean_fields()
    try:
        with transaction.atomic():
            row.save()
    except IntegrityError:
        message = _("“%(name)s” is already in use.") % {"name": getattr(row, unique)}
        raise ValidationError({unique: message}) from None


def remove(actor: Person, row: Model, refusal: str) -> None:
    try:
        row.delete()
    except ProtectedError:
        raise Conflict(refusal) from None
    record("desk.deleted", actor=actor, manual=True, name=str(row))


def note_saved(actor: Person, row: Model) -> None:
    record("desk.saved", actor=actor, manual=True, name=str(row))
