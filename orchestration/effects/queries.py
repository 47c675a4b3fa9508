"""Reading operations, for the console and for reports."""

from django.db.models import Q, QuerySet

from orchestration.effects.cases import destination_of
from orchestration.models.operations import Operation

__all__ = ["destination_of", "for_a_person", "may_still_land"]

State = Operation.State


def for_a_person() -> QuerySet[Operation]:
    """Unknown outcomes without proof, stalled sends, and clashes, such as a refused undo."""
    return Operation.objects.filter(Q(state__in=[State.NEEDS_REVIEW, State.STALLED]) | ~Q(clash=""))


def may_still_land(operation: Operation) -> bool:
    """Some attempt is not known to have ended: its sender may be frozen, and send on waking."""
    return any(
        attempt.number > operation.cleared and not attempt.outcome
        for attempt in operation.attempts.all()
    )
