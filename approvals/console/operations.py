"""Reading operations: the reconciliation queue, and what to tell the person who works it."""

import json
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.console.hooks import applications
from approvals.models import Proposal
from orchestration import Destination
from orchestration.models import Operation, Run
from orchestration.models.operations import IN_DOUBT, Finding
from orchestration.prepared import prepared

State = Operation.State
TONES = {
    State.DONE: "success",
    State.UNKNOWN: "warning",
    State.NEEDS_REVIEW: "danger",
    State.STALLED: "danger",
    State.FAILED: "danger",
    State.PENDING: "info",
    State.SENDING: "info",
}
NEEDED_SOON = timedelta(hours=24)
NEVER = datetime(9000, 1, 1, tzinfo=UTC)
QUEUE_ORDER = ("destination", "urgency", "id")


class Advice(NamedTuple):
    safe: bool
    label: str
    reason: str

    @property
    def tone(self) -> str:
        return "success" if self.safe else "danger"


def operations() -> QuerySet[Any]:
    """Each with `due_at`, when its latest proposal is needed: for a loan, the pick-up."""
    latest = Proposal.objects.filter(reference=OuterRef("reference")).order_by("-version")
    return Operation.objects.annotate(due_at=Subquery(latest.values("due_at")[:1]))


def operation(operation_id: UUID) -> Any:
    for found in _by_id(operation_id):
        return found
    raise Http404(_("There is no such operation."))


@prepared
def _by_id(operation_id: UUID) -> QuerySet[Any]:
    return operations().filter(pk=operation_id)


def search(q: str = "", state: str = "", destination: str = "") -> QuerySet[Any]:
    """`q` is a whole reference or key."""
    given = {"state": state, "destination": destination}
    found = operations().filter(**{name: value for name, value in given.items() if value})
    return found.filter(Q(reference__in={q, q.upper()}) | Q(key=q)) if q else found


def in_doubt() -> QuerySet[Any]:
    """Order it by `QUEUE_ORDER`: by destination, then soonest needed first."""
    doubtful = operations().filter(state__in=sorted(IN_DOUBT))
    return doubtful.annotate(urgency=Coalesce("due_at", Value(NEVER)))


def approved_version(operation: Operation) -> Proposal | None:
    """An effect may be given any object as its approval, so the id need not be a proposal's."""
    try:
        proposal_id = UUID(str(operation.approval_id))
    except ValueError:
        return None
    return next(iter(_proposal(proposal_id)), None)


@prepared
def _proposal(proposal_id: UUID) -> QuerySet[Proposal]:
    return Proposal.objects.select_related("review", "requester").filter(pk=proposal_id)


def advice(operation: Any, destination: Destination) -> Advice:
    """Whether waiting is safe. It never causes a duplicate, but it can leave someone stranded."""
    if operation.due_at and operation.due_at < timezone.now() + NEEDED_SOON:
        return Advice(
            False, _("Do not wait"), _("It is needed within a day, or should have begun already.")
        )
    if operation.state == State.UNKNOWN:
        return Advice(True, _("Safe to wait"), _("The destination's promises should settle it."))
    if destination.lookup and operation.why == "operation.why.no_answer":
        return Advice(
            True, _("Safe to wait"), _("Look-ups go on, and may settle it once they are answered.")
        )
    return Advice(
        False, _("Waiting will not help"), _("It is unlikely to be settled without a finding.")
    )


def consequences(operation: Operation) -> dict[str, str]:
    """What each finding will cause, by verdict."""
    for application in applications():
        if own := application.consequences(operation):
            return own
    return {
        Finding.Verdict.HAPPENED: _(
            "Your finding is stored as its receipt and the workflow goes on. Nothing is sent again."
        ),
        Finding.Verdict.DID_NOT_HAPPEN: _(
            "It is sent again under the same key, if its checks still pass."
            " If it did happen after all, it will happen twice."
        ),
    }


def related(operation: Operation) -> list[Operation]:
    """The case's other actions, what this one undoes, and what undoes it."""
    near = Q(undoes=operation.key) & ~Q(undoes="") | Q(key=operation.undoes)
    if operation.reference:
        near |= Q(reference=operation.reference)
    return list(Operation.objects.filter(near).exclude(pk=operation.pk).order_by("created_at")[:50])


def payload_text(operation: Operation) -> str:
    return json.dumps(operation.payload, indent=2, ensure_ascii=False)


def of_run(run: Run) -> list[Operation]:
    """Through the reference, which has an index."""
    own = Operation.objects.filter(reference=run.reference, run_id=run.pk)
    return list(own.order_by("created_at")[:50])
