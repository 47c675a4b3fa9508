import os
import socket
import warnings
from typing import Any

from django.urls import reverse

from lendwright.launcher.commands import CeleryCommand


class Command(CeleryCommand):
    help = "Run workflows. Start as many as you like, on any machines."

    def handle(self, **options: Any) -> None:
        # Celery repeats its advice against root at length. The danger is pickle, which is off.
        warnings.filterwarnings("ignore", "You're running the worker with superuser")
        # The first link in a notice would load every view, inside a transaction that holds locks.
        reverse("account_login")
        worker = self.celery().Worker(
            hostname=f"{os.getpid()}@{socket.gethostname()}",
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
            quiet=True,
        )
        worker.start()
        raise SystemExit(worker.exitcode)
