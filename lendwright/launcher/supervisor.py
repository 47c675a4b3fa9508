"""`lendwright up`: every role on one machine."""

import fcntl
import logging
import os
import signal
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from django.conf import settings

from lendwright.backups import folder
from lendwright.config.addresses import is_local_only, local_url
from lendwright.config.home import Home
from lendwright.errors import SetupError
from lendwright.launcher.children import Child, stop_all

BACKUP_CHECK_SECONDS = 900

logger = logging.getLogger(__name__)


@contextmanager
def sole_launcher(home: Home) -> Iterator[None]:
    """The kernel drops the lock with the process, so a kill -9 leaves nothing stale."""
    home.create()
    with (home.path / "up.lock").open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            raise SetupError(
                f"Lendwright is already running on {home.path} (process {lock.read()}). "
                "Stop it, or set LENDWRIGHT_HOME to another folder."
            ) from None
        lock.truncate(0)
        lock.write(str(os.getpid()))
        lock.flush()
        yield


class Stopping(BaseException):
    """SIGINT or SIGTERM arrived."""


class Supervisor:
    def __init__(self, sample_port: int | None) -> None:
        self.sample_port = sample_port
        self.servers: list[Child] = []
        self.jobs: list[Child] = []
        self.stopping = False

    def run(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self, "stopping", True))
        try:
            with suppress(Stopping):
                self._start()
                self._announce()
                self._keep_running()
        finally:
            stop_all(self.servers + self.jobs, settings.CONFIG.shutdown_seconds + 5)

    def _start(self) -> None:
        if settings.PRIVATE_CLUSTER:
            settings.PRIVATE_CLUSTER.hold()
        self._complete("prepare")
        self.servers += [Child("worker"), Child("beat")]
        if self.sample_port:
            store = settings.HOME.path / "sample-service.sqlite3"
            options = (f"--port={self.sample_port}", f"--data={store}", "--deduplicates-for=0")
            self.servers.append(Child("sample service", "lendwright.sample_service", *options))
            self._complete("stock_demo")
        self.servers.append(Child("web"))
        while not _answers("/readyz"):
            self._pause_while_starting()

    def _complete(self, command: str) -> None:
        job = Child(command)
        self.jobs.append(job)
        while job.running:
            self._pause_while_starting()
        self._pause(0)
        if job.process.returncode:
            raise SetupError("Lendwright did not start.")

    def _pause_while_starting(self) -> None:
        self._pause(0.05)
        for server in self.servers:
            # An exit status is a verdict on the set-up; a signal is only an accident.
            if not server.running and server.process.returncode > 0:
                raise SetupError(f"Lendwright did not start: its {server.name} failed.")
            server.revive()

    def _announce(self) -> None:
        lines = []
        if self.sample_port:
            lines.append(f"Sample booking service: http://127.0.0.1:{self.sample_port}/")
        elif is_local_only(settings.CONFIG):
            lines.append("Only this computer can reach it. For colleagues, add --host 0.0.0.0")
        lines.append(f"Lendwright is ready. Sign in at {settings.PUBLIC_URL}/ (Ctrl-C stops it)")
        print(*lines, sep="\n", flush=True)

    def _keep_running(self) -> None:
        next_backup_check = 0.0
        while True:
            self._pause(0.5)
            self._revive_database()
            for server in self.servers:
                server.revive()
            self.jobs = [job for job in self.jobs if job.running]
            if time.monotonic() >= next_backup_check and not self.jobs:
                next_backup_check = time.monotonic() + BACKUP_CHECK_SECONDS
                if folder.daily_is_due() and not settings.HOME.is_demo:
                    self.jobs.append(Child("backup"))

    def _revive_database(self) -> None:
        cluster = settings.PRIVATE_CLUSTER
        if cluster and not cluster.process():
            logger.error("The database has stopped; restarting it")
            try:
                cluster.start()
            except (SetupError, OSError) as error:
                logger.error("%s", error)

    def _pause(self, seconds: float) -> None:
        time.sleep(seconds)
        if self.stopping:
            raise Stopping


def _answers(path: str) -> bool:
    address = urlsplit(local_url(settings.CONFIG)).netloc
    with suppress(OSError, HTTPException), closing(HTTPConnection(address, timeout=2)) as web:
        web.request("GET", path)
        return web.getresponse().status == 200
    return False
