"""What an operator or a developer can see of runs and workers."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from orchestration import registry, statuses, versions
from orchestration.config import engine_config
from orchestration.definitions import FunctionalWorkflowDefinition
from orchestration.events import WorkflowEvent
from orchestration.models import ChoreTurn, FailedWrite, Heartbeat, JournalEntry, Run
from orchestration.prepared import prepared
from orchestration.registry import STEPS
from orchestration.replay import entries as kinds
from orchestration.replay.entries import Entry
from orchestration.replay.history import History
from orchestration.replay.restoring import resumed
from orchestration.storage import catalogue, rows, sql
from orchestration.values.codec import peek
from orchestration.workers.presence import SILENCE_SECONDS

UNFINISHED = [status for status in Run.Status.values if status not in statuses.FINAL]


def unfinished_runs() -> QuerySet[Run]:
    """Failed runs are among them, since they wait for a person."""
    return Run.objects.filter(status__in=UNFINISHED)


@dataclass(frozen=True)
class TimelineEntry:
    position: int
    at: datetime
    kind: str
    # A step's name, a request id, a state key or a checkpoint's label.
    name: str
    error: str
    traceback: str
    value: Any
    attempt: int | None
    attempts: int | None
    next_try: datetime | None


def timeline(run: Run) -> list[TimelineEntry]:
    history, found = History(), []
    for entry in rows.read_run(run.pk).journal:
        history.note(entry)
        is_retry = entry.kind == kinds.RETRY
        found.append(
            TimelineEntry(
                position=entry.order,
                at=datetime.fromtimestamp(entry.at, UTC),
                kind=entry.kind,
                name=_name(entry, history),
                error=": ".join(filter(None, entry.error)),
                traceback=entry.get("traceback", ""),
                value=peek(entry.value),
                attempt=len(history.retries[entry.key]) if is_retry else None,
                attempts=entry.get("of"),
                next_try=datetime.fromtimestamp(entry.get("due"), UTC) if is_retry else None,
            )
        )
    return found


def _name(entry: Entry, history: History) -> str:
    if entry.kind in (kinds.BEGAN, kinds.STEP, kinds.FAILURE, kinds.RETRY, kinds.CANCELLED):
        return entry.step
    if entry.key in history.questions:
        return history.questions[entry.key].request_id
    return entry.get("name") or entry.get("label") or entry.get("by") or entry.get("type") or ""


@dataclass(frozen=True)
class ResumePlan:
    """Code outside steps always runs again, and so does any step that is not listed here."""

    # Steps whose results, or whose caught failures, are replayed from the journal.
    kept: list[str]
    kept_failures: list[str]
    # Steps that began or failed, and start from their beginning.
    again: list[str]
    questions: list[WorkflowEvent[Any]]
    versions: dict[str, str]


def what_runs_again(run: Run) -> ResumePlan:
    stored = rows.read_run(run.pk)
    history = resumed(None, stored).history
    recorded = history.recorded
    tried = (e for e in stored.journal if e.kind in (kinds.BEGAN, kinds.RETRY, kinds.FAILURE))
    is_over = stored.status in statuses.FINAL
    return ResumePlan(
        kept=[entry.step for entry in recorded.values() if entry.kind == kinds.STEP],
        kept_failures=[entry.step for entry in recorded.values() if entry.kind == kinds.FAILURE],
        again=[]
        if is_over
        else [*{e.key: e.step for e in tried if e.key not in recorded}.values()],
        questions=[] if is_over else [question.event() for question in history.pending()],
        versions={"workflow": history.version, **history.versions},
    )


def migration_targets(run: Run) -> list[FunctionalWorkflowDefinition]:
    """Nearest first."""
    own = (d for d in registry.definitions().values() if d.name == run.workflow)
    routes = [route for d in own if (route := versions.route(d, run.version))]
    return [route[-1] for route in sorted(routes, key=len)]


@dataclass(frozen=True)
class StrandedRun:
    run: Run
    # Empty if it is the workflow's version that is missing.
    missing_steps: list[str]


def stranded_runs() -> Iterator[StrandedRun]:
    """The unfinished runs that this process's code could not carry on."""
    runs = unfinished_runs().filter(in_process=False).order_by("workflow", "created_at")
    for name, version in runs.order_by().values_list("workflow", "version").distinct():
        group = runs.filter(workflow=name, version=version)
        if f"{name}@{version}" not in registry.servable():
            yield from (StrandedRun(run, []) for run in group.iterator())
        elif (name, version) in registry.definitions():
            yield from _missing_steps(group)


def _missing_steps(runs: QuerySet[Run]) -> Iterator[StrandedRun]:
    steps = JournalEntry.objects.filter(run_id=OuterRef("pk"), kind=kinds.STEP)
    ours = Q(*(("key__startswith", f"{name}:") for name in STEPS), _connector=Q.OR)
    for run in runs.filter(Exists(steps.exclude(ours).exclude(meta__contains='"nested"'))):
        history = History(map(Entry.from_row, sql.JOURNALS([run.pk])[0] or ()))
        if missing := history.step_names() - STEPS.keys():
            yield StrandedRun(run, sorted(missing))


def live_workers() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gt=Now() - timedelta(seconds=SILENCE_SECONDS))


def overdue_since() -> datetime | None:
    """When the run that has waited longest for a worker fell due. A queued lock is no delay."""
    capped = tuple(d.name for d in registry.definitions().values() if d.max_concurrent)
    return next(iter(_first_due(but=capped)), None)


@prepared
def _first_due(*, but: tuple[str, ...]) -> QuerySet[Run, datetime | None]:
    ahead = Run.objects.filter(lock=OuterRef("lock"), has_turn=True).exclude(pk=OuterRef("pk"))
    due = Run.objects.filter(due_at__lte=Now()).exclude(Exists(ahead)).exclude(workflow__in=but)
    return due.order_by("due_at").values_list("due_at", flat=True)[:1]


@dataclass(frozen=True)
class FailedWrites:
    count: int
    latest: FailedWrite | None


def failed_writes(within: timedelta = timedelta(days=1)) -> FailedWrites:
    recent = FailedWrite.objects.filter(at__gt=timezone.now() - within)
    count = recent.count()
    return FailedWrites(count, recent.order_by("at").last() if count else None)


@dataclass(frozen=True)
class Pruning:
    retention_days: float | None
    last_run: datetime | None
    error: str
    # Runs that should have been pruned more than a day ago.
    overdue: int


def pruning() -> Pruning:
    days = engine_config().retention_days
    turn = ChoreTurn.objects.filter(name="orchestration.chores.prune").first()
    overdue = catalogue.expired(timedelta(days=days + 1)).count() if days else 0
    return Pruning(days, turn.succeeded_at if turn else None, turn.error if turn else "", overdue)
