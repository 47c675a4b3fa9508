"""Everything that one person is shown about one proposal, on its page and in the API."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from approvals import queries
from approvals.directory import directory
from approvals.entitlement import decides_as, has_a_say_in_approval, is_party
from approvals.kinds import Kind, kind_named
from approvals.models import Proposal, Review, Status
from approvals.routing import route
from approvals.rows import current_policy
from approvals.seats import Route
from orchestration.wording import say


class Change(NamedTuple):
    label: str
    old: str
    new: str


class Result(NamedTuple):
    sentence: str
    tone: str
    settled: bool


def fields_of(proposal: Proposal) -> list[tuple[str, str]]:
    return [
        (str(label), text) for label, text in kind_named(proposal.kind).fields(proposal.content)
    ]


def compare(old: Iterable[tuple[str, str]], new: Iterable[tuple[str, str]]) -> list[Change]:
    """Every field of either version. A label that is used twice hides nothing."""

    def numbered(fields: Iterable[tuple[str, str]]) -> dict[tuple[str, int], str]:
        seen: Counter[str] = Counter()
        by_label = {}
        for label, text in fields:
            seen[label] += 1
            by_label[label, seen[label]] = text
        return by_label

    before, after = numbered(old), numbered(new)
    return [Change(key[0], before.get(key, ""), after.get(key, "")) for key in after | before]


def why_of(review: Review) -> str:
    return say(review.why, {}) if review.why else ""


def result_of(proposal: Proposal) -> Result:
    """What came of deciding it."""
    review = proposal.review
    if review.status == Status.OPEN:
        return Result(_("It is waiting for another approver."), "info", True)
    if result := kind_named(proposal.kind).result:
        return Result(*result(proposal))
    return Result(f"{review.get_status_display()}. {why_of(review)}".strip(), review.tone, True)


def clashes_among(proposals: Sequence[Proposal]) -> list[str]:
    by_kind = groupby(sorted(proposals, key=lambda p: p.kind), lambda p: p.kind)
    checks = [(kind_named(name).clashes, list(group)) for name, group in by_kind]
    return [sentence for check, group in checks if check for sentence in check(group)]


@dataclass
class Dossier:
    user: Any
    review: Review
    # The version to compare with, instead of the one that matters most.
    since: int | None = None

    @property
    def proposal(self) -> Proposal:
        return self.review.proposal

    @property
    def kind(self) -> Kind:
        return kind_named(self.proposal.kind)

    @cached_property
    def versions(self) -> list[Proposal]:
        return queries.versions_of(self.proposal.reference)

    @property
    def newer(self) -> Proposal | None:
        newest = self.versions[-1]
        return newest if newest.version > self.proposal.version else None

    @cached_property
    def earlier(self) -> Proposal | None:
        """The last approved version, so that no change slips in behind a refused one."""
        before = [each for each in self.versions if each.version < self.proposal.version]
        chosen = [each for each in before if each.version == self.since]
        approved = [each for each in before if each.review.expires_at]
        return (chosen or approved or before)[-1] if before else None

    @cached_property
    def fields(self) -> list[tuple[str, str]]:
        return fields_of(self.proposal)

    @cached_property
    def changes(self) -> list[Change]:
        return compare(fields_of(self.earlier), self.fields) if self.earlier else []

    @property
    def changed(self) -> list[Change]:
        return [row for row in self.changes if row.old != row.new]

    @property
    def kept(self) -> list[tuple[str, str]]:
        return [(row.label, row.new) for row in self.changes if row.old == row.new]

    @cached_property
    def route(self) -> Route | None:
        return route(self.review, current_policy()) if self.review.status == Status.OPEN else None

    @cached_property
    def _principal(self) -> str | None:
        return decides_as(self.user, self.review, self.route) if self.route else None

    @cached_property
    def _people(self) -> dict[str, Any]:
        return queries.people_by_id(self.route.waiting_on) if self.route else {}

    @property
    def waiting_on(self) -> list[Any]:
        return list(self._people.values())

    @property
    def may_decide(self) -> bool:
        return self._principal is not None

    @property
    def standing_in_for(self) -> Any:
        principal = self._principal
        return self._people[principal] if principal and principal != str(self.user.pk) else None

    @property
    def is_last_approver(self) -> bool:
        """Whether this person's approval would be enough."""
        if not (self.route and self._principal):
            return False
        return self.route.after(str(self.user.pk), self._principal).satisfied

    @cached_property
    def may_withdraw(self) -> bool:
        return (
            self.review.has_approval
            and has_a_say_in_approval(self.user, self.review)
            and self.kind.may_withdraw(self.proposal)
        )

    @property
    def may_reassign(self) -> bool:
        return self.review.status == Status.OPEN and directory().is_administrator(self.user)

    @property
    def is_party(self) -> bool:
        return is_party(self.user, self.review)

    @cached_property
    def sees_evidence(self) -> bool:
        """It can speak of other people, so it is not for the requester."""
        return not self.is_party or directory().is_administrator(self.user)

    @property
    def result(self) -> Result | None:
        return None if self.review.status == Status.OPEN else result_of(self.proposal)


def dossiers_of(user: Any, reviews: Sequence[Review]) -> list[Dossier]:
    """With the versions of them all read at once."""
    versions = queries.versions_of(*(review.proposal.reference for review in reviews))
    dossiers = [Dossier(user, review) for review in reviews]
    for dossier in dossiers:
        dossier.versions = [v for v in versions if v.reference == dossier.proposal.reference]
    return dossiers
