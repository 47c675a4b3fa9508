"""The console's queues together, and how long each is."""

from datetime import UTC, datetime
from typing import Any

from django.db.models import Q, QuerySet, Value
from django.http import Http404
from django.utils.translation import gettext as _

from approvals.console.cases import Group, Queue
from approvals.console.hooks import applications
from approvals.console.queues import BUILT_IN
from orchestration.effects.queries import for_a_person
from orchestration.models import Operation
from orchestration.prepared import HOW_MANY, prepared

EVER = datetime(1970, 1, 1, tzinfo=UTC)


def queues() -> list[Queue]:
    """Most pressing first."""
    added = [queue for application in applications() for queue in application.queues]
    return sorted([*BUILT_IN, *added], key=lambda queue: Group.values.index(queue.group))


def queue_named(name: str) -> Queue:
    for queue in queues():
        if queue.name == name:
            return queue
    raise Http404(_("There is no such queue."))


def counts(*, exceptional: bool = False, since: datetime = EVER) -> dict[Queue, int]:
    """Of every queue, or only those that hold exceptions. One query."""
    wanted = tuple(queue for queue in queues() if queue.exceptional or not exceptional)
    counted = dict(_lengths(since, wanted=wanted))
    return {queue: counted[queue.name] for queue in wanted}


@prepared
def _lengths(since: datetime, *, wanted: tuple[Queue, ...]) -> QuerySet[Any, tuple[str, int]]:
    first, *rest = (
        queue.rows()
        .filter(Q((f"{queue.since}__gte", since)))
        .values_list(Value(queue.name), HOW_MANY)
        for queue in wanted
    )
    return first.union(*rest, all=True)


@prepared
def oldest(*, queue: Queue, size: int) -> QuerySet[Any]:
    return queue.rows().order_by(*queue.order)[:size]


def attention_count() -> int:
    """For the menu, on every page, so only the outside actions that wait for a person."""
    return _for_a_person()[0]


@prepared
def _for_a_person() -> QuerySet[Operation, int]:
    return for_a_person().values_list(HOW_MANY, flat=True)
