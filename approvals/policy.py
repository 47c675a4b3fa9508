"""The approval policy, and what it demands of one proposal. No database, no people look-ups."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

MAX_HOURS = 24 * 366 * 5
Hours = Annotated[int, Field(ge=1, le=MAX_HOURS)]
People = tuple[str, ...]


class Group(BaseModel):
    """People who review, in the supervisor's place, anything in these categories or locations."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    categories: tuple[str, ...] = ()
    locations: tuple[str, ...] = ()
    reviewers: People = Field(min_length=1)

    def names(self, facet: str) -> set[str]:
        return folded(getattr(self, facet))


@dataclass(frozen=True)
class Demand:
    """One approval that is called for, and the people whom the policy names to give it."""

    role: Literal["supervisor", "group", "exception", "second"]
    people: People = ()
    at_counter: bool = False


class Policy(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    version: int = Field(default=0, exclude=True)

    groups: tuple[Group, ...] = ()
    fallback_reviewers: People = ()
    exception_reviewers: People = ()
    walk_up: bool = False

    second_categories: tuple[str, ...] = ()
    second_over_hours: Hours | None = None
    second_reviewers: People = ()

    approval_lasts_hours: Hours = 24 * 7
    remind_after_hours: Hours | None = 24
    escalate_after_hours: Hours | None = 72
    escalation_reviewers: People = ()

    automatic_categories: tuple[str, ...] = ()
    automatic_up_to_hours: Hours | None = None
    automatic_narrowing: bool = False

    def demands(self, facets: Mapping[str, Any]) -> list[Demand]:
        named = {by: folded(facets.get(by, ())) for by in ("categories", "locations")}
        groups = [
            group for group in self.groups if any(named[by] & group.names(by) for by in named)
        ]
        demands = [Demand("group", group.reviewers) for group in groups]
        # One item that a group reviews must not carry the rest past the supervisor.
        all_in_groups = any(
            names and names <= {name for group in groups for name in group.names(by)}
            for by, names in named.items()
        )
        if facets.get("exception"):
            demands.insert(0, Demand("exception", self.exception_reviewers))
        elif not all_in_groups:
            at_counter = self.walk_up and bool(facets.get("walk_up"))
            demands.insert(0, Demand("supervisor", at_counter=at_counter))
        if self._needs_second(facets):
            demands.append(Demand("second", self.second_reviewers))
        return demands

    def approves(self, facets: Mapping[str, Any]) -> bool:
        """Whether this needs no person at all."""
        if facets.get("exception"):
            return False
        if self.automatic_narrowing and facets.get("narrows"):
            return True
        categories = folded(facets.get("categories", ()))
        limit = self.automatic_up_to_hours
        return (
            bool(categories)
            and categories <= folded(self.automatic_categories)
            and (limit is None or facets.get("hours", float("inf")) <= limit)
            and not self._needs_second(facets)
        )

    def _needs_second(self, facets: Mapping[str, Any]) -> bool:
        limit = self.second_over_hours
        if limit is not None and facets.get("hours", 0) > limit:
            return True
        return bool(folded(facets.get("categories", ())) & folded(self.second_categories))

    def people(self) -> set[str]:
        """Everyone it names."""
        return {
            *(person for group in self.groups for person in group.reviewers),
            *self.fallback_reviewers,
            *self.exception_reviewers,
            *self.second_reviewers,
            *self.escalation_reviewers,
        }


def folded(names: Iterable[str]) -> set[str]:
    return {name.strip().casefold() for name in names}


def fingerprint(demands: list[Demand]) -> str:
    terms = [(demand.role, sorted(demand.people), demand.at_counter) for demand in demands]
    return hashlib.sha256(repr(terms).encode()).hexdigest()[:16]


@lru_cache(maxsize=8)
def parse(stored: str | None) -> Policy:
    """Cached by text, not by version number, which a restored backup can use again."""
    return Policy.model_validate_json(stored) if stored else Policy()
