"""One shape for everything that is unfinished, whichever table it waits in."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet, TextChoices
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from approvals.console.subjects import subjects

ADMINISTRATOR, SYSTEM = _("Administrator"), _("Lendwright")


class Group(TextChoices):
    """Most pressing first."""

    UNKNOWN = "unknown", _("Unknown")
    FAILED = "failed", _("Failed")
    SUSPENDED = "suspended", _("Suspended")
    WAITING = "waiting", _("Waiting")
    RUNNING = "running", _("Running")


class NextStep(TextChoices):
    RETRY = "retry", _("Retry")
    CORRECT = "correct_source", _("Correct the source")
    APPROVAL = "new_approval", _("New approval")
    RECONCILE = "reconcile", _("Reconcile")
    RESUME = "resume", _("Resume")
    ANSWER = "answer", _("Answer")
    NONE = "none", _("None needed")


@dataclass(frozen=True)
class Case:
    id: Any
    reference: str
    # Gives way to the title of the reference's latest proposal, if it has one.
    title: str
    reason: str
    owner: str | Promise
    since: datetime
    next_step: NextStep
    # Where the next step is taken.
    url: str

    @property
    def age(self) -> timedelta:
        return timezone.now() - self.since


@dataclass(frozen=True)
class Queue:
    name: str
    label: Promise
    group: Group
    # Compiled once, so it must not read the clock or the database as it builds the queryset.
    rows: Callable[[], QuerySet[Any]]
    # The field that says since when a row has been here. Oldest come first.
    since: str
    # Makes a fixed number of queries, however many rows it is given.
    describe: Callable[[Sequence[Any]], Iterable[Case]]
    # Its cases are exceptions: an administrator has to act, or may have to.
    exceptional: bool = False
    url_name: str = ""

    @property
    def url(self) -> str:
        return (
            reverse(self.url_name) if self.url_name else reverse("console:queue", args=[self.name])
        )

    @property
    def order(self) -> tuple[str, str]:
        return self.since, "pk"


def titled(*batches: Iterable[Case]) -> list[list[Case]]:
    """The same cases, under the titles that people know them by."""
    listed = [list(batch) for batch in batches]
    about = subjects(case.reference for batch in listed for case in batch)
    return [
        [replace(case, title=about[case.reference].title or case.title) for case in batch]
        for batch in listed
    ]
