"""What people and applications do to operations. The caller checks who may."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from orchestration import wake
from orchestration.effects import clock, traffic
from orchestration.effects.cases import Case
from orchestration.models.operations import (
    GIVEN_UP,
    IN_DOUBT,
    UNSENT,
    Finding,
    Operation,
    OperationReceipt,
)
from orchestration.refusals import Conflict
from orchestration.stops import required_text

State = Operation.State


@transaction.atomic
def withdraw(key: str) -> bool:
    """Close the operation if provably nothing happened. True also if there is none."""
    operation = Operation.objects.filter(key=key).first()
    if operation is None:
        return True
    case = Case.lock(operation)
    if case.operation.state in UNSENT:
        case.move(State.CLOSED)
    return case.operation.state in GIVEN_UP


@transaction.atomic
def resolve(
    operation_id: UUID | str,
    actor: Any,
    finding: str,
    receipt_id: str = "",
    evidence: str = "",
    seen: int | None = None,
) -> Operation:
    """Settle an unknown outcome. `seen` is the number of attempts that the person was shown."""
    if finding not in Finding.Verdict.values:
        raise ValidationError({"finding": _("Say whether it happened or did not happen.")})
    happened = finding == Finding.Verdict.HAPPENED
    evidence = required_text("evidence", evidence, _("Say how you know."))
    missing = _("Give the id that it has at the destination.")
    receipt_id = required_text("receipt_id", receipt_id, missing) if happened else ""

    case = _case(operation_id)
    operation = case.operation
    # What can no longer be sent, such as the release of a deleted booking, may be done by hand.
    if operation.state not in IN_DOUBT and not (happened and operation.state == State.STALLED):
        raise Conflict(_("This outcome is not in doubt. Somebody may have just settled it."))
    if seen not in (None, operation.attempt_count):
        raise Conflict(_("It has been sent again since you looked. Check it once more."))
    if not happened and operation.attempt_count > operation.cleared + 1 and case.in_flight:
        raise Conflict(_("It is being sent again right now. Wait for that attempt's result."))

    number = operation.attempt_count
    operation.findings.create(
        after_attempt=number, actor=actor, verdict=finding, receipt_id=receipt_id, evidence=evidence
    )
    case.note(f"operation.found.{finding}", actor, receipt_id=receipt_id, evidence=evidence)
    if happened:
        operation.receipts.create(
            source=OperationReceipt.Source.FINDING, attempt_number=number, external_id=receipt_id
        )
        case.catch_up()
    else:
        operation.tries, operation.ruled_out_at = 0, case.now
        case.clear("operation.why.ruled_out")
    return operation


@transaction.atomic
def retry(operation_id: UUID | str, actor: Any) -> Operation:
    """Give a stalled operation a fresh set of attempts."""
    case = _case(operation_id)
    operation = case.operation
    if operation.state != State.STALLED:
        raise Conflict(_("Only a stalled operation can be tried again."))
    case.note("operation.retried", actor)
    operation.tries = 0
    case.blame("")
    case.move(State.PENDING, "operation.why.queued")
    traffic.reopen(operation.destination)
    return operation


@transaction.atomic
def acknowledge(operation_id: UUID | str, actor: Any, evidence: str) -> Operation:
    """Take a clash off the list, once a person has dealt with it."""
    evidence = required_text("evidence", evidence, _("Say what was done about it."))
    case = _case(operation_id)
    if not case.operation.clash:
        raise Conflict(_("This operation has no open clash."))
    case.note("operation.acknowledged", actor, clash=case.operation.clash, evidence=evidence)
    case.save(clash="")
    return case.operation


def check_now(operation_ids: Iterable[UUID | str]) -> int:
    """End the backoff of those that are in doubt, and return how many they are.

    Their runs look at once; the sweep takes up any that have no run left.
    """
    doubted = Operation.objects.filter(pk__in=list(operation_ids), state__in=IN_DOUBT)
    return len(hurry(doubted))


def hurry(operations: QuerySet[Operation]) -> list[Operation]:
    chosen = list(operations.filter(state__in=UNSENT | IN_DOUBT))
    for name in {operation.destination for operation in chosen}:
        traffic.reopen(name)
    now = clock.now()
    Operation.objects.filter(pk__in=[each.pk for each in chosen]).update(
        hurried_at=now, next_at=now
    )
    if waiters := {run_id for operation in chosen for run_id in operation.waiters}:
        wake(*waiters)
    return chosen


def _case(operation_id: UUID | str) -> Case:
    try:
        operation = Operation.objects.get(pk=operation_id)
    except (Operation.DoesNotExist, ValidationError):
        raise Http404(_("There is no such operation.")) from None
    return Case.lock(operation)
