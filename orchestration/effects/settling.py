"""Operations that no run is looking after, because it was cancelled, failed or was pruned."""

import asyncio
import hashlib
import logging
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from orchestration import chore, statuses, workflow
from orchestration.effects import clock, driver
from orchestration.effects.cases import Case, destination_of, effect_of
from orchestration.effects.moves import Request
from orchestration.models import Operation, Run
from orchestration.models.operations import UNSENT
from orchestration.refusals import Conflict

logger = logging.getLogger(__name__)

# Seconds past its due time after which an operation's own run evidently is not coming.
UNATTENDED_AFTER = 5
BATCH = 200


@chore(every=timedelta(seconds=15))
def sweep() -> None:
    due = Operation.objects.filter(next_at__lt=clock.after(clock.now(), -UNATTENDED_AFTER))
    unsent_for_sure = Q(state__in=UNSENT, ruled_out_at=None)
    _settle_soon(list(due.exclude(unsent_for_sure).order_by("next_at")[:BATCH]))
    _withdraw_abandoned()


def _settle_soon(operations: Sequence[Operation]) -> None:
    """Keyed by what is due, so that sweeps do not pile up runs while no worker takes them."""
    if operations:
        due = sorted(f"{operation.pk}{operation.next_at}" for operation in operations)
        key = hashlib.sha256("".join(due).encode()).hexdigest()
        settle.start([operation.pk for operation in operations], key=key)


@workflow(name="operations.settle", version="1")
async def settle(operation_ids: list[UUID]) -> None:
    """Make the look-ups that are due, and apply what is known. This never sends."""
    requests = await driver.read(_requests, operation_ids)
    results = await asyncio.gather(*map(driver.advance, requests), return_exceptions=True)
    for request, result in zip(requests, results, strict=True):
        if isinstance(result, Exception):
            logger.error("Could not settle %s", request.key, exc_info=result)


def _requests(operation_ids: list[UUID]) -> list[Request]:
    requests = []
    for operation in Operation.objects.filter(pk__in=operation_ids):
        try:
            effect = effect_of(operation)
            intent = effect.stored_intent(operation.intent, operation.payload)
            destination = destination_of(operation)
        except (Conflict, ValueError, LookupError, TypeError) as error:
            why = error if isinstance(error, Conflict) else "its stored intent no longer fits"
            logger.error("Could not settle %s: %s", operation.key, why)
            continue
        requests.append(
            Request(effect, operation.key, intent, operation.intent, destination, observing=True)
        )
    return requests


def _withdraw_abandoned() -> None:
    """Nothing happened and nobody is left to send it, so let the application free what it holds."""
    can_go_on = Run.objects.exclude(status__in=statuses.FINAL)
    unsent = Operation.objects.filter(state__in=UNSENT, run_id__isnull=False)
    for operation in unsent.filter(~Exists(can_go_on.filter(pk=OuterRef("run_id"))))[:BATCH]:
        try:
            with transaction.atomic():
                case = Case.lock(operation)
                runs = [case.operation.run_id, *case.operation.waiters]
                if case.operation.state in UNSENT and not can_go_on.filter(pk__in=runs).exists():
                    case.move(Operation.State.CLOSED)
        except Exception:
            logger.exception("Could not withdraw %s", operation.key)
