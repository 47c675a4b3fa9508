"""One person's queues."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from approvals.directory import directory
from approvals.models import Decision, Proposal, Review
from approvals.models.proposals import OPEN
from approvals.queries import principals_of
from orchestration.prepared import HOW_MANY, prepared

QUEUES = {
    "to_review": _("To review"),
    "reapproval": _("Re-approval"),
    "stand_in": _("Standing in"),
    "decided": _("Decided"),
}
MOST_WORDS = 8
URGENT_FIRST = ("urgent_at", "opened_at", "pk")
WITH_PEOPLE = ("proposal__requester", "proposal__subject")


@dataclass
class Inbox:
    user: Any
    search: str = ""
    # Keep only what is due within this many days.
    due_within: int | None = None

    @cached_property
    def _principals(self) -> list[str]:
        return [principal for principal, _since in principals_of(self.user)]

    @cached_property
    def _filters(self) -> dict[str, Q]:
        return {
            "to_review": Q(),
            "reapproval": Q(proposal__version__gt=1),
            "stand_in": ~Q(waiting_on__contains=[str(self.user.pk)]),
        }

    def _matching(self, subject: str, *texts: str) -> Q:
        """Every word must be in the title, the reference or the name of the person it is for."""
        matching = Q()
        for word in self.search.split()[:MOST_WORDS]:
            places = [(f"{text}__icontains", word) for text in texts]
            matching &= Q(*places, (f"{subject}__in", directory().search(word)), _connector=Q.OR)
        return matching

    def _waiting(self) -> QuerySet[Review]:
        me = str(self.user.pk)
        mine = Q(waiting_on__contains=[me])
        if self._principals:
            mine |= (
                Q(waiting_on__overlap=self._principals)
                & ~Q(proposal__parties__contains=[me])
                & ~Q(approvals__contains=[[me]])
            )
        if self.due_within:
            mine &= Q(proposal__due_at__lte=timezone.now() + timedelta(days=self.due_within))
        matching = self._matching("proposal__subject", "proposal__title", "proposal__reference")
        return Review.objects.filter(OPEN, mine, matching)

    def waiting(self, queue: str = "to_review") -> QuerySet[Review]:
        """Most urgent first. The other two queues are parts of `to_review`."""
        reviews = self._waiting().filter(self._filters[queue])
        return reviews.select_related(*WITH_PEOPLE).order_by(*URGENT_FIRST)

    def decided(self) -> QuerySet[Decision]:
        decisions = Decision.objects.filter(self._matching("subject", "about"), actor=self.user)
        return decisions.select_related("proposal__review", *WITH_PEOPLE).order_by("-created_at")

    def counts(self) -> dict[str, int | None]:
        """A search's matches among all past decisions are too slow to count on every tab."""
        decided = None if self.search else self.decided().count()
        counts = {queue: Count("pk", filter=only) for queue, only in self._filters.items()}
        return {**self._waiting().aggregate(**counts), "decided": decided}

    def next_after(self, decided: Proposal, queue: str = "to_review") -> Any:
        """The id of the review to open next: further down the queue, or else its first."""
        others = self.waiting(queue).exclude(pk=decided.pk).values_list("pk", flat=True)
        due, opened = decided.review.urgent_at, decided.review.opened_at
        below = Q(urgent_at__gt=due) | Q(urgent_at=due, opened_at__gte=opened)
        return others.filter(below).first() or others.first()


def waiting_count(user: Any) -> int:
    """For the menu, on every page."""
    inbox = Inbox(user)
    return inbox.waiting().count() if inbox._principals else _routed_to([str(user.pk)])[0]


@prepared
def _routed_to(people: list[str]) -> QuerySet[Review, int]:
    routed = Review.objects.filter(OPEN, waiting_on__contains=people)
    return routed.values_list(HOW_MANY, flat=True)
