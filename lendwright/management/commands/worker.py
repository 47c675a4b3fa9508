import os
import socket
from typing import Any

from lendwright.launcher.commands import CeleryCommand


class Command(CeleryCommand):
    help = "Run workflows. Start as many as you like, on any machines."

    def handle(self, **options: Any) -> None:
        worker = self.celery().Worker(
            hostname=f"{os.getpid()}@{socket.gethostname()}",
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
            quiet=True,
        )
        worker.start()
        raise SystemExit(worker.exitcode)
