"""Why an outside action happened: everything on record, from the decision to the result."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from approvals import conditions
from approvals.console.operations import approved_version
from approvals.directory import name_of
from approvals.models import Decision, Proposal, Verdict
from approvals.queries import decisions_of
from orchestration.models import Operation
from orchestration.models.operations import Attempt, Finding, Lookup, OperationReceipt
from orchestration.prepared import prepared

# A long outage leaves hundreds of each, all alike.
MOST_SHOWN = 50
TONES = {"done": "success", "found": "success", "not_found": "neutral", "mismatch": "danger"}


class Event(NamedTuple):
    at: datetime
    sentence: str
    detail: str = ""
    tone: str = "neutral"
    by: str = ""


@dataclass
class Story:
    operation: Operation

    @cached_property
    def proposal(self) -> Proposal | None:
        return approved_version(self.operation)

    @cached_property
    def decisions(self) -> list[Decision]:
        return _decisions(self.proposal.pk) if self.proposal else []

    @cached_property
    def attempts(self) -> list[Attempt]:
        return _latest(self.operation.pk, model=Attempt)[::-1]

    @cached_property
    def lookups(self) -> list[Lookup]:
        return _latest(self.operation.pk, model=Lookup)[::-1]

    @cached_property
    def findings(self) -> list[Finding]:
        return _findings(self.operation.pk)

    @cached_property
    def receipts(self) -> list[OperationReceipt]:
        return _receipts(self.operation.pk)

    @property
    def is_abridged(self) -> bool:
        return self.operation.attempt_count > MOST_SHOWN or len(self.lookups) == MOST_SHOWN

    @cached_property
    def events(self) -> list[Event]:
        """Oldest first."""
        stored = _("The intent and its key were stored, before anything was sent.")
        told = [
            *([_proposed(self.proposal)] if self.proposal else []),
            *map(_decided, self.decisions),
            Event(self.operation.created_at, stored),
            *map(_attempted, self.attempts),
            *map(_looked_up, self.lookups),
            *map(_found, self.findings),
            *map(_received, self.receipts),
        ]
        return sorted(told, key=lambda event: event.at)

    @property
    def condensed(self) -> list[tuple[Event, list[datetime]]]:
        """The last of each run of like events, with the times of the others."""
        runs = (list(alike) for _what, alike in groupby(self.events, lambda event: event[1:]))
        return [(last, [event.at for event in before]) for *before, last in runs]


@prepared
def _decisions(proposal_id: UUID) -> QuerySet[Decision]:
    return decisions_of(proposal_id)


@prepared
def _latest(operation_id: UUID, *, model: type[Attempt | Lookup]) -> QuerySet[Any]:
    return model.objects.filter(operation=operation_id).reverse()[:MOST_SHOWN]


@prepared
def _findings(operation_id: UUID) -> QuerySet[Finding]:
    return Finding.objects.filter(operation=operation_id).select_related("actor")


@prepared
def _receipts(operation_id: UUID) -> QuerySet[OperationReceipt]:
    return OperationReceipt.objects.filter(operation=operation_id).order_by("id")


def _name(user: Any) -> str:
    return name_of(user) if user else ""


def _proposed(proposal: Proposal) -> Event:
    sentence = _("Version %(version)d was put up for review.") % {"version": proposal.version}
    return Event(proposal.created_at, sentence, proposal.title, by=_name(proposal.requester))


def _decided(decision: Decision) -> Event:
    by = _name(decision.actor) or _("Policy version %(version)d") % {
        "version": decision.policy_version
    }
    if decision.on_behalf_of:
        by = _("%(deputy)s, standing in for %(principal)s") % {
            "deputy": by,
            "principal": _name(decision.on_behalf_of),
        }
    detail = "\n".join(filter(None, [decision.comment, *conditions.describe(decision.conditions)]))
    tone = "success" if decision.verdict == Verdict.APPROVE else "warning"
    return Event(decision.created_at, decision.get_verdict_display(), detail, tone, by)


def _attempted(attempt: Attempt) -> Event:
    sentence = _("Attempt %(number)d: %(outcome)s") % {
        "number": attempt.number,
        "outcome": attempt.get_outcome_display(),
    }
    return Event(
        attempt.started_at, sentence, attempt.detail, TONES.get(attempt.outcome, "warning")
    )


def _looked_up(lookup: Lookup) -> Event:
    sentence = _("Look-up: %(result)s") % {"result": lookup.get_result_display()}
    return Event(lookup.started_at, sentence, lookup.detail, TONES.get(lookup.result, "warning"))


def _found(finding: Finding) -> Event:
    sentence = _("Finding: %(verdict)s") % {"verdict": finding.get_verdict_display()}
    return Event(finding.at, sentence, finding.evidence, "info", _name(finding.actor))


def _received(receipt: OperationReceipt) -> Event:
    sentence = _("Receipt %(id)s") % {"id": receipt.external_id}
    return Event(receipt.at, sentence, receipt.get_source_display(), "success")
