"""Comparing the destination's own records with ours. Each finding is a line naming its loan."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import Any

from django.db.models import Count

from lendwright.drill.stories import Story
from loans.models import Loan
from orchestration import statuses
from orchestration.effects.rules import REVIEW_AFTER
from orchestration.models import AuditEntry, Run
from orchestration.models.operations import Attempt, Operation

Json = dict[str, Any]
COUNTS = (
    "Duplicates",
    "Lost bookings",
    "Unapproved bookings",
    "Overlaps",
    "Stuck loans",
    "Needless cases for a person",
)


@dataclass
class Verdict:
    findings: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in COUNTS})
    writes: int = 0
    for_a_person: int = 0
    # Those that an overloaded machine left unanswered for so long that a person was rightly told.
    overdue: int = 0

    def add_round(
        self, stories: Sequence[Story], unfinished: set[str], accepted: list[Json], promises: Json
    ) -> int:
        """Returns the number of this round's findings."""
        before = self.total
        by_reference = {story.reference: story for story in stories}
        loans = Loan.objects.filter(reference__in=by_reference).select_related("receipt")
        ours = {loan.reference: loan for loan in loans}
        escalations = AuditEntry.objects.filter(
            code="operation.needs_review", reference__in=by_reference
        )
        avoidable = list(needless(list(escalations), by_reference, promises))
        found = (
            duplicates(accepted),
            lost(by_reference, ours, accepted, unfinished),
            unapproved(by_reference, accepted),
            overlaps(accepted),
            chain(stuck(stories, ours, unfinished), left_behind(by_reference.keys() - unfinished)),
            [line for line, overdue in avoidable if not overdue],
        )
        for name, lines in zip(COUNTS, found, strict=True):
            self.findings[name] += lines
        self.writes += len(accepted)
        self.for_a_person += escalations.count()
        self.overdue += sum(overdue for _, overdue in avoidable)
        return self.total - before

    @property
    def total(self) -> int:
        return sum(map(len, self.findings.values()))

    @property
    def clean(self) -> bool:
        return not self.total


def duplicates(accepted: list[Json]) -> Iterator[str]:
    """A key that took effect twice, or a loan that got a second booking under another key."""
    keys: set[str] = set()
    booked: set[str] = set()
    for entry in accepted:
        reference = entry["booking"]["reference"]
        if entry["key"] in keys or (entry["action"] == "book" and reference in booked):
            yield f"{reference}: {entry['action']} took effect again"
        keys.add(entry["key"])
        booked.add(reference)


def lost(
    stories: dict[str, Story], ours: dict[str, Loan], accepted: list[Json], unfinished: set[str]
) -> Iterator[str]:
    """One side holds a booking that the other does not, or holds it on other terms."""
    active = defaultdict(list)
    for booking in {entry["booking"]["id"]: entry["booking"] for entry in accepted}.values():
        if booking["status"] == "active":
            active[booking["reference"]].append((booking["id"], *_terms(booking)))
    for reference in sorted((stories.keys() | active.keys()) - unfinished):
        loan, theirs = ours.get(reference), active[reference]
        if loan is None:
            yield f"{reference}: the desk has no such loan"
        elif loan.state == "confirmed" and loan.receipt:
            tags = [stories[reference].tag]
            if (loan.receipt.external_id, tags, loan.starts_at, loan.ends_at) not in theirs:
                yield f"{reference}: confirmed here, but not held so at the destination"
        elif theirs:
            yield f"{reference}: {loan.state} here, but held at the destination"


def unapproved(stories: dict[str, Story], accepted: list[Json]) -> Iterator[str]:
    """Judged by the drill's own notes of what it approved, and until when."""
    writes = [entry for entry in accepted if entry["action"] != "cancel"]
    attempts = Attempt.objects.filter(operation__key__in=[entry["key"] for entry in writes])
    last_sent = dict(attempts.values_list("operation__key", "started_at"))
    for entry in writes:
        reference, sent = entry["booking"]["reference"], last_sent.get(entry["key"])
        story = stories.get(reference)
        if not (story and sent) or not any(
            _terms(entry["booking"]) == ([story.tag], story.starts_at, yes.ends_at)
            and yes.since <= sent <= (yes.until or sent)
            for yes in story.approved
        ):
            yield f"{reference}: {entry['action']} was sent without an approval in force"


def overlaps(accepted: list[Json]) -> Iterator[str]:
    """Two loans holding one unit at any moment of the destination's history."""
    holding: dict[str, dict[str, Json]] = defaultdict(dict)
    for entry in accepted:
        booking = entry["booking"]
        tags, start, end = _terms(booking)
        for held in (holding[tag] for tag in tags):
            held.pop(booking["id"], None)
            if booking["status"] != "active":
                continue
            for other in held.values():
                _, other_start, other_end = _terms(other)
                rival = other["reference"] != booking["reference"]
                if rival and start < other_end and other_start < end:
                    yield f"{booking['reference']}: overlaps {other['reference']}"
            held[booking["id"]] = booking


def stuck(stories: Sequence[Story], ours: dict[str, Loan], unfinished: set[str]) -> Iterator[str]:
    for story in stories:
        loan = ours.get(story.reference)
        state = loan.state if loan else "not submitted"
        outdated = loan and state == "confirmed" and loan.ends_at != story.ends_at
        if story.reference in unfinished or state not in story.endings or outdated:
            yield f"{story.reference or story.number}: {state} ({story.plot})"


def left_behind(references: set[str]) -> Iterator[str]:
    """Loans that look finished, over a failed run, an open clash or the wrong claims."""
    for run in Run.objects.filter(reference__in=references, status=statuses.FAILED):
        yield f"{run.reference}: its run {run.workflow} failed"
    for operation in Operation.objects.filter(reference__in=references).exclude(clash=""):
        yield f"{operation.reference}: {operation.key} has an open clash"
    for loan in Loan.objects.filter(reference__in=references).annotate(held=Count("claims")):
        if loan.held != (loan.state == "confirmed"):
            yield f"{loan.reference}: {loan.state}, with {loan.held} claims"


def needless(
    escalations: Sequence[AuditEntry], stories: dict[str, Story], promises: Json
) -> Iterator[tuple[str, bool]]:
    """Cases that the destination's promises should have settled, and whether each was overdue.

    Worked out apart from the engine's rules, from the attempts and look-ups as they then stood.
    """
    for entry in escalations:
        operation = Operation.objects.get(pk=entry.data["operation"])
        attempts = list(operation.attempts.filter(number__lte=entry.data["attempt"]))
        not_found = operation.lookups.filter(
            result="not_found", after_attempt=entry.data["attempt"], ended_at__lte=entry.at
        )
        doubted = [
            attempt
            for attempt in attempts
            if attempt.outcome == "unknown" or not attempt.ended_at or attempt.ended_at > entry.at
        ]
        repeat_refused = stories[entry.reference].interfered and ":book" in operation.key
        beyond_the_promises = (
            not {"lookup", "settles_within"} <= promises.keys()
            and ("deduplicates_for" not in promises or repeat_refused)
            and ("lookup" not in promises or not_found.exists())
        )
        if doubted and beyond_the_promises:
            continue
        overdue = doubted and (entry.at - doubted[0].started_at).total_seconds() >= REVIEW_AFTER
        yield f"{entry.reference}: {operation.key} needed no person", bool(overdue)


def _terms(booking: Json) -> tuple[list[str], datetime, datetime]:
    start, end = (datetime.fromisoformat(booking[name]) for name in ("starts_at", "ends_at"))
    return booking["units"], start, end
