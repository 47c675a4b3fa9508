import json
import os
import signal
import subprocess
import sys
from datetime import timedelta

import pytest
from django.contrib.auth import get_user_model

from orchestration.effects import actions, clock
from orchestration.models import Operation
from tests.orchestration.effects.rig import Peer


@pytest.fixture
def peer(database):
    return Peer()


@pytest.fixture
def admin(database):
    return get_user_model().objects.create(username="admin")


@pytest.fixture
def later(monkeypatch):
    """Moves the effects' clock on, and has whatever is in doubt looked at."""

    def jump(seconds):
        real = clock.now
        monkeypatch.setattr(clock, "now", lambda: real() + timedelta(seconds=seconds))
        actions.check_now(Operation.objects.values_list("pk", flat=True))

    return jump


@pytest.fixture
def doomed_worker(database, settings):
    """Starts `lendwright worker`, and returns once it has been killed or frozen at the point."""
    workers = []

    def start(point, how="SIGKILL", *modules, **environment):
        worker = subprocess.Popen(
            [sys.executable, "-m", "lendwright", "worker"],
            env=os.environ
            | {
                "TRAP": f"{point} {how}",
                "DJANGO_SETTINGS_MODULE": "lendwright.settings",
                "LENDWRIGHT_LEASE_SECONDS": "1",
                "LENDWRIGHT_WORKFLOWS": json.dumps([f"{__package__}.trap", *modules]),
                "LENDWRIGHT_DESTINATIONS": json.dumps(settings.LOANS_DESTINATIONS),
                **environment,
            },
        )
        workers.append(worker)
        ended = os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
        assert ended.si_status == signal.Signals[how]
        return worker

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()
