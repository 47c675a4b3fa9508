"""Finding and pruning stored runs."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from orchestration import statuses
from orchestration.models import JournalEntry, Run
from orchestration.replay.entries import Entry
from orchestration.storage import rows, sql
from orchestration.storage.checkpoints import WorkflowCheckpoint, checkpoints_of

_AT_A_TIME = 500


def checkpoints(workflow: str) -> list[WorkflowCheckpoint]:
    ids = list(Run.objects.filter(workflow=workflow).values_list("id", flat=True))
    found = []
    for start in range(0, len(ids), _AT_A_TIME):
        some = ids[start : start + _AT_A_TIME]
        for run_id, journal in zip(some, sql.JOURNALS(some), strict=True):
            found += checkpoints_of(workflow, run_id, [Entry.from_row(r) for r in journal or ()])
    return sorted(found, key=lambda checkpoint: checkpoint.entries[-1].at)


def latest(workflow: str) -> WorkflowCheckpoint | None:
    runs = Run.objects.filter(workflow=workflow)
    # A running run's row says when it began, not when it last wrote.
    running = runs.filter(status=statuses.RUNNING).values("pk")
    recent = runs.exclude(status=statuses.READY).order_by("-changed_at").values("pk")[:100]
    last = JournalEntry.objects.filter(run_id=OuterRef("pk"), checkpoint=True).order_by("-position")
    newest = (
        Run.objects.filter(pk__in=running.union(recent))
        .annotate(saved_at=Subquery(last.values("at")[:1]))
        .filter(saved_at__isnull=False)
        .order_by("-saved_at")
        .first()
    )
    return rows.read_run(newest.pk).checkpoints()[-1] if newest else None


def unlist(run_id: UUID, position: int) -> bool:
    entry = JournalEntry.objects.filter(run_id=run_id, position=position - 1, checkpoint=True)
    return bool(entry.update(checkpoint=False))


def expired(older_than: timedelta) -> QuerySet[Run]:
    """A run that failed on a worker is kept until a person retries or cancels it."""
    over = Q(status__in=statuses.FINAL) | Q(status=statuses.FAILED, in_process=True)
    return Run.objects.filter(over, changed_at__lte=timezone.now() - older_than)


def prune(older_than: timedelta) -> int:
    """Operations, receipts, approvals and audit rows have no tie to a run's row, and stay."""
    pruned = 0
    while True:
        with transaction.atomic():
            due = expired(older_than).select_for_update(skip_locked=True)
            ids = list(due.values_list("pk", flat=True)[:_AT_A_TIME])
            JournalEntry.objects.filter(run_id__in=ids).delete()
            Run.objects.filter(pk__in=ids).delete()
        pruned += len(ids)
        if len(ids) < _AT_A_TIME:
            return pruned
