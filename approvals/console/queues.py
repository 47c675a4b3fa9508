"""The queues that every installation has. A case appears in one of them only."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from django.db.models import Exists, Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from approvals.console.cases import ADMINISTRATOR, SYSTEM, Case, Group, NextStep, Queue
from approvals.directory import name_of
from approvals.models import Review, Status
from approvals.queries import people_by_id
from orchestration.effects.queries import for_a_person
from orchestration.models import Operation, Run, Stop
from orchestration.models.operations import IN_DOUBT

State, RunStatus = Operation.State, Run.Status
WORK_IS_STOPPED = Exists(Stop.objects.filter(kind=Stop.Kind.WORK))
ACTIVE = Q(status__in=[RunStatus.READY, RunStatus.RUNNING])
SEND_IS_STOPPED = Q(status=RunStatus.WAITING, reason="operation.why.stopped")


def _operations(operations: Sequence[Operation]) -> Iterator[Case]:
    for operation in operations:
        step = NextStep.RECONCILE
        if operation.state == State.STALLED:
            step = NextStep.CORRECT if operation.failure == "denied" else NextStep.RETRY
        elif operation.state == State.FAILED:
            step = NextStep.CORRECT
        yield Case(
            operation.pk,
            operation.reference,
            operation.key,
            operation.clash_text or operation.reason,
            SYSTEM if operation.state == State.UNKNOWN else ADMINISTRATOR,
            operation.created_at,
            step,
            reverse("console:operation", args=[operation.pk]),
        )


def _reviews(reviews: Sequence[Review]) -> Iterator[Case]:
    people = people_by_id(pk for review in reviews for pk in review.waiting_on)
    for review in reviews:
        proposal = review.proposal
        names = [name_of(people[pk]) for pk in review.waiting_on if pk in people]
        if not names:
            reason = _("Nobody is eligible to review it. Reassign it, or name fallback reviewers.")
        elif review.escalated_at:
            reason = _("It waited too long for a decision and has been escalated.")
        elif proposal.version > 1:
            reason = _("A new version needs a decision of its own.")
        else:
            reason = _("It needs a decision.")
        yield Case(
            proposal.pk,
            proposal.reference,
            proposal.title,
            str(reason),
            ", ".join(names) or ADMINISTRATOR,
            review.opened_at,
            NextStep.APPROVAL,
            proposal.get_absolute_url(),
        )


def _run_case(run: Run) -> Case:
    steps = {
        RunStatus.FAILED: NextStep.RETRY,
        RunStatus.HELD: NextStep.CORRECT,
        RunStatus.SUSPENDED: NextStep.RESUME,
    }
    step = steps.get(RunStatus(run.status), NextStep.NONE)
    if run.reason == "run.awaiting_answer":
        step = NextStep.ANSWER
    return Case(
        run.pk,
        run.reference,
        run.workflow,
        f"{run.why} {run.detail}".strip(),
        run.waiting_on or run.owner or (SYSTEM if step == NextStep.NONE else ADMINISTRATOR),
        run.changed_at,
        step,
        reverse("console:run", args=[run.pk]),
    )


def _stopped_case(run: Run) -> Case:
    return replace(
        _run_case(run),
        reason=str(_("It is held by a stop.")),
        owner=ADMINISTRATOR,
        next_step=NextStep.RESUME,
        url=reverse("console:stops"),
    )


def _otherwise_waiting() -> QuerySet[Run]:
    """Those that wait for a review or a troubled operation are listed under that."""
    troubled = Operation.objects.filter(state__in=[*IN_DOUBT, State.STALLED], run_id__isnull=False)
    return (
        Run.objects.filter(status=RunStatus.WAITING)
        .exclude(reason__in=["proposal.awaiting_review", "operation.why.stopped"])
        .exclude(pk__in=troubled.values("run_id"))
    )


def _settled_yet_wrong() -> QuerySet[Operation]:
    return for_a_person().exclude(state__in=IN_DOUBT)


_of_operations = partial(Queue, since="created_at", describe=_operations, exceptional=True)
_of_runs = partial(Queue, since="changed_at", describe=partial(map, _run_case))

BUILT_IN = [
    _of_operations(
        "unknown",
        _("Unknown outcomes"),
        Group.UNKNOWN,
        partial(Operation.objects.filter, state__in=sorted(IN_DOUBT)),
        url_name="console:reconciliation",
    ),
    _of_operations(
        "clashes",
        _("Clashes"),
        Group.UNKNOWN,
        lambda: _settled_yet_wrong().filter(undoes="").exclude(state=State.STALLED),
    ),
    _of_operations(
        "stalled",
        _("Stalled sends"),
        Group.FAILED,
        partial(Operation.objects.filter, state=State.STALLED, undoes=""),
    ),
    _of_operations(
        "compensations",
        _("Failed compensations"),
        Group.FAILED,
        lambda: _settled_yet_wrong().exclude(undoes=""),
    ),
    _of_runs(
        "failed-runs",
        _("Failed runs"),
        Group.FAILED,
        partial(Run.objects.filter, status=RunStatus.FAILED),
        exceptional=True,
    ),
    _of_runs(
        "held-runs",
        _("Held runs"),
        Group.SUSPENDED,
        partial(Run.objects.filter, status=RunStatus.HELD),
        exceptional=True,
    ),
    _of_runs(
        "suspended-runs",
        _("Suspended runs"),
        Group.SUSPENDED,
        partial(Run.objects.filter, status=RunStatus.SUSPENDED),
    ),
    _of_runs(
        "stopped",
        _("Held by a stop"),
        Group.SUSPENDED,
        partial(Run.objects.filter, SEND_IS_STOPPED | ACTIVE & WORK_IS_STOPPED),
        describe=partial(map, _stopped_case),
    ),
    Queue(
        "reviews",
        _("Awaiting review"),
        Group.WAITING,
        lambda: Review.objects.filter(status=Status.OPEN).select_related("proposal"),
        "opened_at",
        _reviews,
    ),
    _of_runs("waiting-runs", _("Other waiting runs"), Group.WAITING, _otherwise_waiting),
    _of_runs(
        "running",
        _("Running"),
        Group.RUNNING,
        partial(Run.objects.filter, ACTIVE, ~WORK_IS_STOPPED),
    ),
]
