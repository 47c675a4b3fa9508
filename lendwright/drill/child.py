"""A real worker or beat, forked from a process that has done the importing: kills are cheap."""

import multiprocessing
import os
import signal
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import django
from django.conf import settings
from django.core.management import call_command
from django.urls import reverse

from lendwright import collector
from lendwright.drill.plan import POINTS
from lendwright.launcher.tether import exit_after
from orchestration import faults

collector.relax()
django.setup()
for _module in (
    "celery.apps.worker",
    "lendwright.broker",
    "lendwright.celery",
    "loans.destinations.http",
    "orchestration.effects.driver",
    "orchestration.tasks",
):
    import_module(_module)
# A notice's link loads every page's code.
reverse("loans:loan", args=["LN"])


def log_of(role: str, pid: int | None) -> Path:
    return settings.HOME.path / f"{role}-{pid}.log"


def serve(role: str, destination: dict[str, Any], traps: Any, sprung: Any, blind: bool) -> None:
    """`traps` holds, for each fault point, the signal that the next worker there sends itself."""
    parent = multiprocessing.parent_process()
    assert parent
    exit_after(parent.join)
    log = os.open(log_of(role, os.getpid()), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    os.dup2(log, 1)
    os.dup2(log, 2)
    settings.LOANS_DESTINATIONS = {"booking": destination}

    def at_point(name: str, **_: Any) -> None:
        with suppress(ValueError):
            index = POINTS.index(name)
            if number := traps[index]:
                traps[index], sprung.value = 0, index
                # Sent to this very thread, so that it gets no further than the point.
                signal.raise_signal(number)

    faults.install(at_point)
    if blind:
        _retry_blindly()
    call_command(role)


def _retry_blindly() -> None:
    """What most engines do: take every attempt without a receipt not to have happened."""
    from orchestration.effects.rules import Evidence

    blindly = property(lambda evidence: all(attempt.outcome for attempt in evidence.doubtful))
    Evidence.proven_absent = blindly  # type: ignore[assignment, method-assign]
