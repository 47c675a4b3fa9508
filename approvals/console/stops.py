"""Reading the stops: which are in force, and which can be."""

from django.db.models import QuerySet

from approvals.console.hooks import applications
from orchestration import Destination
from orchestration.effects.definition import EFFECTS
from orchestration.models import Stop
from orchestration.models.operations import DestinationState


def in_force() -> QuerySet[Stop]:
    return Stop.objects.select_related("by").order_by("since")


def destination_names() -> list[str]:
    """Those that an application or an effect declares, and any that has been called or disabled."""
    declared = [effect.destination for effect in EFFECTS.values()]
    disabled = Stop.objects.filter(kind=Stop.Kind.DESTINATION).values_list("name", flat=True)
    return sorted(
        {
            *(name for application in applications() for name in application.destinations()),
            *(known.name for known in declared if isinstance(known, Destination)),
            *DestinationState.objects.values_list("name", flat=True).union(disabled),
        }
    )
