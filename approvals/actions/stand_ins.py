"""Who decides for a reviewer who is away."""

from datetime import datetime
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.conditions import check_times
from approvals.directory import directory, name_of
from approvals.entitlement import require_reviewer
from approvals.kinds import lock_reference
from approvals.models import StandIn
from approvals.notices import notify
from approvals.queries import stand_ins_seen_by
from orchestration import audit


@transaction.atomic
def appoint_stand_in(
    actor: Any, principal_id: Any, deputy_id: Any, starts_at: datetime, ends_at: datetime
) -> StandIn:
    """Reviewers appoint their own stand-ins; administrators anyone's."""
    require_reviewer(actor)
    if str(principal_id) != str(actor.pk) and not directory().is_administrator(actor):
        raise PermissionDenied(_("You can appoint a stand-in only for your own reviews."))
    principal, deputy = _reviewer("principal", principal_id), _reviewer("deputy", deputy_id)
    if deputy == principal:
        raise ValidationError({"deputy": _("Nobody can stand in for themselves.")})
    check_times(starts_at=starts_at, ends_at=ends_at)
    if ends_at <= max(starts_at, timezone.now()):
        raise ValidationError({"ends_at": _("The end must be after the start and in the future.")})
    lock_reference(f"approvals:stand-ins:{principal.pk}")
    stand_in, created = StandIn.objects.get_or_create(
        principal=principal, deputy=deputy, starts_at=starts_at, ends_at=ends_at, ended_at=None
    )
    if created:
        _record("stand_in.appointed", actor, stand_in)
    return stand_in


@transaction.atomic
def end_stand_in(actor: Any, stand_in_id: int) -> StandIn:
    """Decisions already made in the principal's name stand."""
    mine = stand_ins_seen_by(actor).select_for_update(of=["self"])
    stand_in = get_object_or_404(mine, pk=stand_in_id)
    if stand_in.ended_at is None:
        stand_in.ended_at = timezone.now()
        stand_in.save(update_fields=["ended_at"])
        _record("stand_in.ended", actor, stand_in)
    return stand_in


def _reviewer(field: str, user_id: Any) -> Any:
    for person in directory().among(directory().reviewers(), [user_id]):
        return person
    raise ValidationError({field: _("Choose someone who may review requests.")})


def _record(code: str, actor: Any, stand_in: StandIn) -> None:
    data: dict[str, Any] = {
        "principal": name_of(stand_in.principal),
        "deputy": name_of(stand_in.deputy),
        "starts_at": stand_in.starts_at,
        "ends_at": stand_in.ends_at,
    }
    audit.record(code, actor=actor, manual=True, stand_in=stand_in.pk, **data)
    for user_id in {stand_in.principal_id, stand_in.deputy_id} - {actor.pk}:
        notify(user_id, code, url=reverse("approvals:stand_ins"), **data)
