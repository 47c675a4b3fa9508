"""What a reference stands for. The console learns this from proposals, not from the application."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from django.urls import NoReverseMatch

from approvals.kinds import home_of
from approvals.models import Proposal


class Subject(NamedTuple):
    title: str = ""
    url: str = ""


def subjects(references: Iterable[str]) -> dict[str, Subject]:
    """Has an entry for every reference asked about, and makes one query."""
    found = dict.fromkeys(references, Subject())
    latest = (
        Proposal.objects.filter(reference__in=[reference for reference in found if reference])
        .only("kind", "reference", "title")
        .order_by("reference", "-version")
        .distinct("reference")
    )
    for proposal in latest:
        url = ""
        # A host project mounts only the pages it wants.
        with suppress(NoReverseMatch):
            url = home_of(proposal)
        found[proposal.reference] = Subject(proposal.title, url)
    return found
