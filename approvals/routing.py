"""Who may decide a proposal, under the policy in force and with the people there are now."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from approvals.directory import directory
from approvals.models import Review
from approvals.policy import Demand, Policy, fingerprint
from approvals.seats import Route, Seat


def ids_of(people: QuerySet[Any]) -> set[str]:
    return {str(pk) for pk in people.values_list("pk", flat=True)}


class _Seating:
    """Fills one review's seats, asking the directory as little as it can."""

    def __init__(self, review: Review, policy: Policy) -> None:
        self.directory = directory()
        self.proposal = proposal = review.proposal
        self.policy = policy
        self.demands = policy.demands(proposal.facets)
        # A reassignment or escalation was made under certain demands, and ends with them.
        unchanged = review.demands == fingerprint(self.demands)
        self.assigned = review.assigned if unchanged else []
        self.escalated = unchanged and review.escalated_at is not None
        self.supervisors: set[str] = set()
        if any(demand.role == "supervisor" for demand in self.demands):
            chosen = self.directory.supervisors(proposal.subject_id, proposal.draft)
            self.supervisors = {str(pk) for pk in chosen}
        deputies = {actor for actor, principal in review.approvals if actor != principal}
        candidates = {*self.supervisors, *self.assigned, *deputies, *policy.people()}
        reviewers = self.directory.reviewers_among(candidates)
        self.eligible = {str(pk) for pk in reviewers}.difference(proposal.parties)

    def impartial(self, people: QuerySet[Any]) -> set[str]:
        return ids_of(people).difference(self.proposal.parties)

    def first_of(self, *choices: Iterable[str], beside: set[str] | None = None) -> set[str]:
        """The first choice with someone eligible in it, or else the administrators."""
        for choice in choices:
            people = self.eligible.intersection(choice)
            if people and (beside is None or len(people | beside) > 1):
                return people
        return self.impartial(self.directory.administrators())

    def seat(self, demand: Demand, seated: set[str]) -> Seat:
        proper = self.supervisors if demand.role == "supervisor" else demand.people
        fallback = self.policy.fallback_reviewers
        if demand.role == "second":
            people = self.first_of(proper, fallback, beside=seated)
            if self.assigned and not people:
                people = self.eligible & {*self.assigned, *self.supervisors}
        else:
            people = self.first_of(self.assigned, proper, fallback)
        makeshift = not people.intersection([*proper, *self.assigned])
        if demand.at_counter:
            people |= self.impartial(self.directory.counter_staff())
        return Seat(demand.role, frozenset(people), makeshift)


def route(review: Review, policy: Policy) -> Route:
    seating = _Seating(review, policy)
    seats: list[Seat] = []
    for demand in seating.demands:
        seats.append(seating.seat(demand, Route(seats).people))
    # Last, so that escalating only ever adds people to a seat.
    if seating.escalated:
        higher = seating.first_of(policy.escalation_reviewers, policy.fallback_reviewers)
        seats = [replace(seat, people=seat.people | higher) for seat in seats]
    # A stand-in's approval needs both people to be still entitled.
    approvals = [
        (actor, principal)
        for actor, principal in review.approvals
        if actor == principal or actor in seating.eligible
    ]
    return Route(seats, approvals)


def note_route(review: Review, policy: Policy, found: Route) -> None:
    """Copy a route to the row that lists read. The caller saves it."""
    demands = fingerprint(policy.demands(review.proposal.facets))
    if demands != review.demands:
        review.demands, review.assigned, review.escalated_at = demands, [], None
    approvers = {person for approval in review.approvals for person in approval}
    review.policy_version = policy.version
    review.needed = found.needed
    review.makeshift = any(seat.makeshift for seat in found.seats)
    review.waiting_on = sorted(found.waiting_on - {actor for actor, _ in review.approvals})
    review.reviewers = sorted(found.people | approvers)
