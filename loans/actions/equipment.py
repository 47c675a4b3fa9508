"""Adding and editing units, and taking them out of service and back."""

from collections.abc import Sequence
from datetime import datetime
from hashlib import sha256
from itertools import islice
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.backends.postgresql.psycopg_any import DateTimeTZRange
from django.db.models import Exists, OuterRef
from django.db.models.functions import Lower
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from loans.access import require_desk
from loans.actions.custody import take_back
from loans.desk.saving import note_saved, remove, store
from loans.locks import lock_models
from loans.models import Claim, Custody, Downtime, EquipmentModel, Person, Unit
from loans.queries.catalogue import lendable_units
from loans.questions import refuse
from loans.rules import period_problems
from loans.tags import MAX_POOL, PREFIX, fresh_tags
from loans.terms import MAX_KEY, text_problems
from loans.threats import warn_desk
from orchestration.audit import record
from orchestration.models import AuditEntry
from orchestration.refusals import Conflict, KeyReused

MAX_TAG = 100
UNITS_ADDED = "desk.units_added"


@transaction.atomic
def add_units(
    actor: Person,
    model_id: int,
    *,
    tags: Sequence[str] = (),
    quantity: int = 0,
    location: str = "",
    key: str = "",
) -> list[Unit]:
    """One unit for each tag, and `quantity` more that are given tags.

    A repeat with the same `key` adds nothing, and gives the same units.
    """
    require_desk(actor)
    refuse(text_problems("key", key, MAX_KEY))
    model = _locked_model(model_id)
    once = key and _digest(actor.pk, model_id, key)
    asked = _digest(list(tags), quantity, location)
    if once and (earlier := AuditEntry.objects.filter(code=UNITS_ADDED, data__once=once).first()):
        if earlier.data["asked"] != asked:
            raise KeyReused(_("This key was already used for a different request."))
        return list(model.units.filter(pk__range=earlier.data["ids"]).order_by("pk"))
    if not 0 < len(tags) + quantity <= MAX_POOL:
        message = _("Give tags or a quantity, for up to %(limit)d units.") % {"limit": MAX_POOL}
        raise ValidationError({"tags": message})
    if any(len(tag) > MAX_TAG for tag in tags):
        message = _("A tag has at most %(limit)d characters.") % {"limit": MAX_TAG}
        raise ValidationError({"tags": message})
    units = _create_units(model, tags, quantity, location)
    record(
        UNITS_ADDED,
        actor=actor,
        manual=True,
        name=str(model),
        count=len(units),
        once=once,
        asked=asked,
        ids=[units[0].pk, units[-1].pk],
    )
    return units


def _digest(*values: object) -> str:
    return sha256(repr(values).encode()).hexdigest()


@transaction.atomic
def resize_pool(actor: Person, model_id: int, size: int) -> None:
    """Shrinking retires units that are neither out nor booked."""
    require_desk(actor)
    model = _locked_model(model_id)
    if not model.pooled:
        raise Conflict(_("This model's units are tagged one by one. Add or retire them by tag."))
    units, now = lendable_units().filter(model=model), timezone.now()
    surplus = units.count() - size
    if surplus < 0:
        location = units.values_list("location", flat=True).first()
        _create_units(model, (), -surplus, location or "")
    elif surplus:
        idle = list(units.filter(~_is_spoken_for(now)).order_by("-pk")[:surplus])
        if len(idle) < surplus:
            message = _("%(count)d are out or booked, so the pool cannot be smaller than that.")
            raise ValidationError({"size": message % {"count": size + surplus - len(idle)}})
        Downtime.objects.bulk_create(
            Downtime(unit=unit, period=DateTimeTZRange(now, None), cause=Downtime.Cause.RETIRED)
            for unit in idle
        )
    if surplus:
        record("desk.pool_resized", actor=actor, manual=True, name=str(model), count=size)


@transaction.atomic
def edit_unit(actor: Person, unit_id: int, **fields: Any) -> Unit:
    """`fields` are among tag, name, location, serial and model."""
    require_desk(actor)
    joins = fields.get("model")
    unit = _locked_unit(unit_id, *([joins.pk] if joins else []))
    # An approval covers a model or a tag, and the booking service knows a unit by its tag.
    identity = {"tag": unit.tag, "model": unit.model}
    changed = [name for name, value in identity.items() if fields.get(name, value) != value]
    if changed and Unit.objects.filter(_is_spoken_for(timezone.now()), pk=unit.pk).exists():
        raise ValidationError(
            {changed[0]: _("This cannot change while the unit is out or booked.")}
        )
    store(unit, fields, unique="tag")
    note_saved(actor, unit)
    return unit


@transaction.atomic
def delete_unit(actor: Person, unit_id: int) -> None:
    require_desk(actor)
    unit = _locked_unit(unit_id)
    unit.downtimes.all().delete()
    unit.custodies.filter(loan=None).delete()
    remove(actor, unit, _("This unit is part of a loan's record. Retire it instead."))


@transaction.atomic
def take_out_of_service(
    actor: Person,
    unit_id: int,
    *,
    cause: str,
    starts_at: datetime | None = None,
    ends_at: datetime | None = None,
    note: str = "",
) -> Downtime:
    """From now, and for good, unless times are given. Bookings stand; the desk is told of them."""
    require_desk(actor)
    if cause == Downtime.Cause.LOST and not (starts_at or ends_at):
        # Nobody will bring it back, so its loan stops waiting for it. That locks the loan first.
        take_back(actor, [get_object_or_404(Unit, pk=unit_id).tag], Custody.Condition.LOST, note)
    unit, now = _locked_unit(unit_id), timezone.now()
    start = max(starts_at or now, now)
    problems = period_problems(start, ends_at)
    refuse([problem for problem in problems if ends_at or problem["field"] != "ends_at"])
    for same in unit.downtimes.filter(cause=cause):
        if (max(same.period.lower, now), same.period.upper) == (start, ends_at):
            return same
    downtime = Downtime(unit=unit, cause=cause, note=note, period=DateTimeTZRange(start, ends_at))
    downtime.clean_fields(exclude=["period"])
    downtime.save()
    record("desk.out_of_service", actor=actor, manual=True, tag=unit.tag, cause=cause, note=note)
    warn_desk()
    return downtime


@transaction.atomic
def return_to_service(actor: Person, downtime_id: int) -> None:
    """End a downtime now, or drop one that has not begun."""
    require_desk(actor)
    unit = _locked_unit(get_object_or_404(Downtime, pk=downtime_id).unit_id)
    now = timezone.now()
    for downtime in unit.downtimes.filter(pk=downtime_id, period__overlap=(now, None)):
        if downtime.period.lower >= now:
            downtime.delete()
        else:
            downtime.period = DateTimeTZRange(downtime.period.lower, now)
            downtime.save(update_fields=["period"])
        record("desk.back_in_service", actor=actor, manual=True, tag=unit.tag)


def _create_units(
    model: EquipmentModel, tags: Sequence[str], quantity: int, location: str
) -> list[Unit]:
    ours = Unit.objects.filter(tag__istartswith=PREFIX).values_list("tag", flat=True)
    made = islice(fresh_tags([*ours, *tags]), quantity) if quantity else ()
    units = [
        Unit(tag=tag, name=model.title, model=model, location=location) for tag in (*tags, *made)
    ]
    try:
        with transaction.atomic():
            return Unit.objects.bulk_create(units, 2000)
    except IntegrityError:
        taken = Unit.objects.alias(folded=Lower("tag")).filter(folded__in=[t.lower() for t in tags])
        if unit := taken.first():
            message = _("“%(name)s” is already in use.") % {"name": unit.tag}
        else:
            message = _("Each tag can be given only once.")
        raise ValidationError({"tags": message}) from None


def _is_spoken_for(now: datetime) -> Any:
    claimed = Claim.objects.filter(unit=OuterRef("pk"), period__overlap=(now, None))
    return Exists(claimed) | Exists(Custody.objects.filter(unit=OuterRef("pk"), back_at=None))


def _locked_model(model_id: int) -> EquipmentModel:
    for model in lock_models([get_object_or_404(EquipmentModel, pk=model_id).pk]):
        return model
    raise Http404


def _locked_unit(unit_id: int, *other_models: int) -> Unit:
    model_id = get_object_or_404(Unit, pk=unit_id).model_id
    lock_models([model_id, *other_models])
    unit = get_object_or_404(Unit.objects.select_related("model"), pk=unit_id)
    if unit.model_id != model_id:
        raise Conflict(_("Someone has just moved this unit to another model. Try again."))
    return unit
