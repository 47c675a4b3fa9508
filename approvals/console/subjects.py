"""What a reference stands for. The console learns this from proposals, not from the application."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from django.db.models import QuerySet
from django.urls import NoReverseMatch

from approvals.kinds import home_of
from approvals.models import Proposal
from orchestration.prepared import AnyOf, prepared


class Subject(NamedTuple):
    latest: Proposal | None = None

    @property
    def title(self) -> str:
        return self.latest.title if self.latest else ""

    @property
    def url(self) -> str:
        # A host project mounts only the pages it wants.
        with suppress(NoReverseMatch):
            return home_of(self.latest) if self.latest else ""
        return ""


def subjects(references: Iterable[str]) -> dict[str, Subject]:
    """Has an entry for every reference asked about, and makes one query."""
    found = dict.fromkeys(references, Subject())
    return found | {latest.reference: Subject(latest) for latest in _latest([*filter(None, found)])}


@prepared
def _latest(references: list[str]) -> QuerySet[Proposal]:
    versions = Proposal.objects.filter(AnyOf("reference", references))
    versions = versions.only("kind", "reference", "title")
    return versions.order_by("reference", "-version").distinct("reference")
