"""The stops that an administrator can put in force, each lifted on its own."""

from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.validators import ProhibitNullCharactersValidator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from orchestration import audit, wake
from orchestration.models import Stop
from orchestration.prepared import prepared
from orchestration.refusals import Paused

TEXT_LIMIT = 2000


@transaction.atomic
def stop(kind: str, name: str, reason: str, actor: Any) -> Stop:
    """Stopping what is already stopped changes nothing."""
    name, reason = _checked(kind, name, reason)
    held, created = Stop.objects.get_or_create(
        kind=kind, name=name, defaults={"reason": reason, "by": actor}
    )
    if created:
        audit.record("stop.set", actor=actor, manual=True, kind=kind, name=name, reason=reason)
    return held


@transaction.atomic
def resume(kind: str, name: str, reason: str, actor: Any) -> bool:
    """False if no such stop was in force. Held sends run their guards afresh before they leave."""
    name, reason = _checked(kind, name, reason)
    held = Stop.objects.select_for_update().filter(kind=kind, name=name).first()
    if held is None:
        return False
    held.delete()
    audit.record("stop.lifted", actor=actor, manual=True, kind=kind, name=name, reason=reason)
    if held.waiters:
        wake(*held.waiters)
    return True


def require_intake() -> None:
    for held in _on_intake():
        raise Paused(
            _("New requests are not being taken at the moment: %(reason)s")
            % {"reason": held.reason}
        )


def holds_sends(destination: str, run_id: UUID | None) -> bool:
    """If a stop holds this destination's sends, have the run woken when it is lifted."""
    held = next(iter(_lock_first_on_sends(destination)), None)
    if held and run_id and run_id not in held.waiters:
        held.waiters.append(run_id)
        held.save(update_fields=["waiters"])
    return held is not None


@prepared
def _on_intake() -> QuerySet[Stop]:
    return Stop.objects.filter(kind=Stop.Kind.INTAKE)


@prepared
def _lock_first_on_sends(destination: str) -> QuerySet[Stop]:
    holding = Q(kind=Stop.Kind.RESTORE) | Q(kind=Stop.Kind.DESTINATION, name=destination)
    return Stop.objects.select_for_update().filter(holding).order_by("pk")[:1]


def required_text(field: str, text: str, missing: str) -> str:
    """What a person typed to justify an intervention, trimmed; else an error on its field."""
    text = (text or "").strip()
    if not text:
        raise ValidationError({field: missing})
    if len(text) > TEXT_LIMIT:
        raise ValidationError(
            {field: _("Use at most %(limit)s characters.") % {"limit": TEXT_LIMIT}}
        )
    if "\x00" in text:
        raise ValidationError({field: ProhibitNullCharactersValidator.message})
    return text


def _checked(kind: str, name: str, reason: str) -> tuple[str, str]:
    if kind not in Stop.Kind.values:
        raise ValidationError({"kind": _("Choose what to stop.")})
    named = kind == Stop.Kind.DESTINATION
    name = required_text("name", name, _("Choose a destination.")) if named else ""
    return name, required_text("reason", reason, _("Give a reason."))
