"""An administrator's interventions. The engine knows no roles, so permission is checked here."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import Http404
from django.utils.translation import gettext as _

from approvals.console.stops import destination_names
from approvals.entitlement import require_administrator
from orchestration import audit, controls, stops
from orchestration.effects import actions as effects
from orchestration.models import Operation, Stop
from orchestration.models.operations import IN_DOUBT
from orchestration.refusals import Conflict

MOST_AT_ONCE = 100
RUN_CONTROLS = ["retry", "suspend", "resume", "migrate", "cancel"]
# A restored desk's stop is lifted only by comparing records.
STOP_KINDS = [Stop.Kind.INTAKE, Stop.Kind.WORK, Stop.Kind.DESTINATION]


class Result(NamedTuple):
    id: UUID
    label: str
    refusal: str = ""


def resolve(
    actor: Any,
    operation_id: UUID,
    *,
    finding: str,
    evidence: str,
    receipt_id: str | None = "",
    seen: int | None = None,
) -> Operation:
    require_administrator(actor)
    return effects.resolve(operation_id, actor, finding, receipt_id or "", evidence, seen)


def resolve_many(actor: Any, findings: Iterable[Mapping[str, Any]], evidence: str) -> list[Result]:
    """Each is a transaction of its own, so one that has moved on leaves the others standing."""
    require_administrator(actor)
    evidence = stops.required_text("evidence", evidence, _("Say how you know."))
    results = []
    for given in findings:
        values = dict(given)
        operation_id, refusal = values.pop("operation"), ""
        try:
            resolve(actor, operation_id, evidence=evidence, **values)
        except (Conflict, Http404) as error:
            refusal = str(error)
        except ValidationError as error:
            refusal = " ".join(error.messages)
        named = Operation.objects.filter(pk=operation_id).values_list("reference", "key").first()
        label = (named[0] or named[1]) if named else str(operation_id)
        results.append(Result(operation_id, label, refusal))
    return results


def check_now(actor: Any, *, ids: Iterable[UUID] | None = None, destination: str = "") -> int:
    """Have unknown outcomes checked at once: these, one destination's, or all. Returns how many."""
    require_administrator(actor)
    doubtful = Operation.objects.filter(state__in=IN_DOUBT)
    if ids is not None:
        doubtful = doubtful.filter(pk__in=ids)
    if destination:
        doubtful = doubtful.filter(destination=destination)
    if count := effects.check_now(doubtful.values_list("pk", flat=True)):
        audit.record("operation.check_asked", actor=actor, manual=True, count=count)
    return count


def retry_operation(actor: Any, operation_id: UUID) -> Operation:
    require_administrator(actor)
    return effects.retry(operation_id, actor)


def acknowledge(actor: Any, operation_id: UUID, evidence: str) -> Operation:
    require_administrator(actor)
    return effects.acknowledge(operation_id, actor, evidence)


def control_run(actor: Any, run_id: UUID, control: str, *, reason: str, version: str = "") -> None:
    """`version` is for `migrate`; left out, the run goes as far as the migrations lead."""
    require_administrator(actor)
    if control not in RUN_CONTROLS:
        raise ValidationError({"control": _("Choose what to do with the run.")})
    extra = {"version": version or None} if control == "migrate" else {}
    getattr(controls, control)(run_id, actor, reason, **extra)


def stop(actor: Any, kind: str, name: str = "", *, reason: str) -> Stop:
    _check_stop(actor, kind, name)
    return stops.stop(kind, name, reason, actor)


def resume(actor: Any, kind: str, name: str = "", *, reason: str) -> None:
    _check_stop(actor, kind, name)
    if not stops.resume(kind, name, reason, actor):
        raise Conflict(_("That stop is not in force. Somebody may have just lifted it."))


def _check_stop(actor: Any, kind: str, name: str) -> None:
    require_administrator(actor)
    if kind not in STOP_KINDS:
        raise ValidationError({"kind": _("Choose what to stop.")})
    # A mistyped name would read as disabled while the real destination went on sending.
    if kind == Stop.Kind.DESTINATION and name not in (names := destination_names()):
        message = _("Choose one of these destinations: %(names)s.") % {"names": ", ".join(names)}
        raise ValidationError({"name": message})
