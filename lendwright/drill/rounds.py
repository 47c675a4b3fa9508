"""The drill itself: one round of loans and faults for each combination of promises."""

import logging
import time
from collections import Counter, deque
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import InterfaceError, InternalError, OperationalError, connection

from approvals.models import Review
from lendwright.drill.administrator import Administrator
from lendwright.drill.fleet import Fleet
from lendwright.drill.options import LATE, PROMISES, TIMEOUT, Options
from lendwright.drill.plan import RESTARTS, Fault, Schedule, faults_for
from lendwright.drill.redis import Redis
from lendwright.drill.report import Progress, print_result
from lendwright.drill.saboteur import Saboteur
from lendwright.drill.stories import Scene, Story, stock_desk, write_stories
from lendwright.drill.verdict import Verdict
from lendwright.postgres import Cluster
from lendwright.sample_service.client import SampleService
from loans.models import Loan
from orchestration import statuses
from orchestration.models import Operation, Run
from orchestration.models.operations import SETTLED

AT_ONCE = 60
# Seconds in which no loan moves on, after which those that remain count as stuck.
PATIENCE = 90


def run_drill(options: Options, home: Path, cluster: Cluster, redis: Redis | None) -> bool:
    began = time.monotonic()
    logging.basicConfig(filename=home / "drill.log", force=True)
    call_command("migrate", verbosity=0)
    cast = stock_desk()
    stories, faults = write_stories(options.loans, options.seed, cast), faults_for(options)
    verdict, rounds = Verdict(), len(options.promises)
    struck: Counter[Fault] = Counter()
    left_over: list[Fault] = []
    for number, name in enumerate(options.promises):
        promises = PROMISES[name]
        share = stories[len(stories) * number // rounds : len(stories) * (number + 1) // rounds]
        with SampleService(
            home / f"destination-{number}.sqlite3",
            lookup="lookup" in promises,
            deduplicates_for=promises.get("deduplicates_for", 0),
            late_seconds=LATE,
        ) as service:
            destination = {"kind": "http", "url": service.url, "timeout": TIMEOUT, **promises}
            settings.LOANS_DESTINATIONS = {"booking": destination}
            progress = Progress(name, len(share))
            fleet = Fleet(options, destination)
            with Saboteur(fleet, service, cluster, redis) as saboteur:
                unfinished = _play(
                    share,
                    [*left_over, *faults[number::rounds]],
                    saboteur,
                    Administrator(cast.administrator, service),
                    progress,
                )
            while service.in_flight():
                time.sleep(0.1)
            connection.close()
            found = verdict.add_round(share, unfinished, service.accepted(), promises)
            progress.show(len(share) - len(unfinished), saboteur.struck.total(), found)
        for obituary in fleet.obituaries:
            print(obituary, flush=True)
        struck += saboteur.struck
        left_over = saboteur.unused
    print_result(verdict, len(stories), struck, time.monotonic() - began)
    return verdict.clean


def _play(
    stories: Sequence[Story],
    faults: Sequence[Fault],
    saboteur: Saboteur,
    administrator: Administrator,
    progress: Progress,
) -> set[str]:
    """Returns the references of the loans that never came to rest."""
    waiting = deque(stories)
    active: list[Story] = []
    # A restart strikes at once, so it waits for bookings to be under way. The rest lie in wait.
    restarts = Schedule([fault for fault in faults if fault.kind in RESTARTS])
    traps = Schedule([fault for fault in faults if fault.kind not in RESTARTS])
    moved_at = time.monotonic()
    while (waiting or active) and time.monotonic() < moved_at + PATIENCE:
        saboteur.check()
        while waiting and len(active) < AT_ONCE:
            active.append(waiting.popleft())
        saboteur.due += traps.due_at(1 - len(waiting) / len(stories))
        try:
            scenes = _scenes([story.reference for story in active])
            for story in list(active):
                scene = scenes.get(story.reference)
                if story.told and scene and scene.quiet:
                    active.remove(story)
                elif not story.play(scene):
                    continue
                moved_at = time.monotonic()
            administrator.work()
        except (OperationalError, InterfaceError, InternalError):
            connection.close()
        finished = len(stories) - len(waiting) - len(active)
        approved = finished + sum(bool(story.approved) for story in active)
        saboteur.due += restarts.due_at(approved / len(stories))
        progress.show(finished, saboteur.struck.total())
        time.sleep(0.2)
    return {story.reference for story in [*active, *waiting]}


def _scenes(references: list[str]) -> dict[str, Scene]:
    runs = Run.objects.filter(reference__in=references).exclude(status__in=statuses.ENDED)
    operations = Operation.objects.filter(reference__in=references).exclude(state__in=SETTLED)
    # In one statement, so that work passing from one row to another is not missed.
    busy = set(runs.values_list("reference", flat=True).union(operations.values_list("reference")))
    reviews = Review.objects.filter(status="open", proposal__reference__in=references)
    open_reviews = {
        reference: (proposal, digest)
        for reference, proposal, digest in reviews.values_list(
            "proposal__reference", "proposal", "proposal__digest"
        )
    }
    loans = Loan.objects.filter(reference__in=references).values_list("reference", "state")
    return {
        reference: Scene(state, open_reviews.get(reference), reference not in busy)
        for reference, state in loans
    }
