"""Storing what a call showed. No fence is checked: evidence counts whoever brings it, and when.

Each function may be repeated, since a commit's acknowledgement can be lost.
"""

from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from orchestration import faults
from orchestration.effects import clock
from orchestration.effects.cases import Case, locked_operations
from orchestration.effects.moves import LookUp, Send
from orchestration.effects.values import Receipt
from orchestration.models.operations import Attempt, Lookup, Operation, OperationReceipt


@dataclass(frozen=True)
class Report:
    """How a call went: an attempt's outcome or a look-up's result."""

    outcome: str
    receipt: Receipt | None = None
    detail: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    retry_after: float | None = None


@transaction.atomic
def end_attempt(send: Send, report: Report) -> None:
    operation, now = locked_operations().get(pk=send.operation.pk), clock.now()
    ended = Attempt.objects.filter(pk=send.attempt.pk, outcome="").update(
        ended_at=now, outcome=report.outcome, detail=report.detail, data=report.data
    )
    if report.receipt:
        _keep(operation, report.receipt, OperationReceipt.Source.REPLY, send.attempt.number)
    if ended or report.receipt:
        Operation.objects.filter(pk=operation.pk).update(next_at=now)
    faults.point("effect.reply_before_commit", key=operation.key)


@transaction.atomic
def add_lookup(look: LookUp, report: Report) -> None:
    operation, now = locked_operations().get(pk=look.operation.pk), clock.now()
    number = look.operation.attempt_count
    Lookup.objects.get_or_create(
        operation=operation,
        started_at=look.started_at,
        after_attempt=number,
        result=report.outcome,
        defaults={"ended_at": now, "detail": report.detail},
    )
    if report.receipt:
        _keep(operation, report.receipt, OperationReceipt.Source.LOOKUP, number)
    Operation.objects.filter(pk=operation.pk).update(next_at=now)
    faults.point("effect.lookup_before_commit", key=operation.key)


@transaction.atomic
def apply(operation: Operation) -> None:
    """Apart from storing the evidence, so that a fault in `on_change` cannot lose a receipt."""
    Case.lock(operation)
    faults.point("effect.state_before_commit", key=operation.key)


def _keep(operation: Operation, receipt: Receipt, source: str, attempt_number: int) -> None:
    operation.receipts.get_or_create(
        source=source,
        attempt_number=attempt_number,
        external_id=receipt.id,
        defaults={"data": receipt.data},
    )
