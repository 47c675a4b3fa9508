"""The private PostgreSQL cluster: reachable only through a Unix socket in its own 0700 folder."""

import atexit
import fcntl
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

import psutil

from lendwright.errors import SetupError
from lendwright.postgres import account, programs

PORT = 5432
OPTIONS = (
    "listen_addresses=",
    f"port={PORT}",
    "max_connections=200",
    "random_page_cost=1.1",
    # With parallel plans on offer, a search walks a whole table where an index would do.
    "max_parallel_workers_per_gather=0",
    # Prepared plans are redone when a table is analysed, and a new desk's tables grow fast.
    "autovacuum_naptime=15s",
    # A failed statement and its details can hold what people typed, passwords' hashes included.
    "log_min_error_statement=panic",
    "log_error_verbosity=terse",
    "log_checkpoints=off",
)
# Short enough for a socket's path, and with nothing that a connection string would split on.
PLAIN_PATH = re.compile(r"[\w./-]{1,80}", re.ASCII)
DESCRIPTORS = Path("/proc/self/fd")


@dataclass(frozen=True)
class Cluster:
    folder: Path

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://lendwright@/{database}?host={quote(str(self._address))}&port={PORT}"

    def process(self) -> psutil.Process | None:
        """The running server. Its pid file alone proves nothing after a crash or a reboot."""
        with suppress(OSError, ValueError, psutil.Error):
            pid = (self.folder / "data/postmaster.pid").read_text().partition("\n")[0]
            server = psutil.Process(int(pid))
            alive = server.name() == "postgres" and server.status() != psutil.STATUS_ZOMBIE
            if alive and self._is_ours(server):
                return server
        return None

    def start(self, *options: str) -> None:
        """Create the cluster if need be, and start it unless it is running."""
        with self._in_control():
            self._start(options)

    def stop(self, mode: str = "fast") -> None:
        """`immediate` is a crash: the next start recovers from the write-ahead log."""
        with self._in_control():
            self._stop(mode)

    def hold(self) -> None:
        """Keep the server running while this process lives. The last holder to exit stops it."""
        _hold(self)

    @property
    def _address(self) -> Path:
        """The folder, or a short link to it."""
        if PLAIN_PATH.fullmatch(str(self.folder)):
            return self.folder
        digest = hashlib.sha256(bytes(self.folder)).hexdigest()[:16]
        return Path(f"/tmp/lendwright-{os.geteuid()}", digest)

    def _link_address(self) -> None:
        if self._address == self.folder:
            return
        links = self._address.parent
        links.mkdir(mode=0o700, exist_ok=True)
        if links.lstat().st_uid != os.geteuid():
            raise SetupError(f"{links} belongs to another user. Remove it.")
        if not self._address.is_symlink():
            self._address.symlink_to(self.folder)

    def _is_ours(self, server: psutil.Process) -> bool:
        try:
            return (self.folder / "data").samefile(server.cwd())
        except psutil.AccessDenied:
            # Root in a container may not inspect other users' processes.
            return server.uids().real == self.folder.stat().st_uid

    @contextmanager
    def _in_control(self) -> Iterator[None]:
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        with (self.folder / "control.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _start(self, options: tuple[str, ...]) -> None:
        self._link_address()
        if self.process():
            return
        account.hand_over(self.folder)
        if not (self.folder / "data").exists():
            self._create(durable="fsync=off" not in options)
        flags = " ".join(f"-c {shlex.quote(option)}" for option in (*OPTIONS, *options))
        # A killed server's children take a moment to notice, and it cannot start before they do.
        for patience in (0.5, 2, 5, None):
            # These would name a zombie or a reused pid. Shared memory still guards the data.
            (self.folder / "data/postmaster.pid").unlink(missing_ok=True)
            (self.folder / f".s.PGSQL.{PORT}.lock").unlink(missing_ok=True)
            try:
                return self._run(
                    "pg_ctl", "start", "-t600", "-D{}/data", "-l{}/log", f"-o-k {{}} {flags}"
                )
            except SetupError:
                if patience is None or self.process():
                    raise
                time.sleep(patience)

    def _create(self, durable: bool) -> None:
        shutil.rmtree(self.folder / "new", ignore_errors=True)
        locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        flags = ["-Ulendwright", "-EUTF8", f"--locale={locale}", "--auth=trust"]
        self._run("initdb", "-D{}/new", *flags, *([] if durable else ["--no-sync"]))
        (self.folder / "new").rename(self.folder / "data")

    def _stop(self, mode: str) -> None:
        if self.process():
            self._run("pg_ctl", "stop", "-D{}/data", f"-m{mode}")
        if self._address != self.folder:
            self._address.unlink(missing_ok=True)

    def _run(self, program: str, *arguments: str) -> None:
        """`{}` in an argument stands for the cluster's folder."""
        stamp = self.folder / "data/PG_VERSION"
        binaries = programs.server_folder(int(stamp.read_text()) if stamp.exists() else None)
        identity = account.identity(self.folder)
        # An open descriptor lets the server's user into this one folder, however private the
        # folders above it are.
        descriptor = os.open(self.folder, os.O_RDONLY)
        path = DESCRIPTORS / str(descriptor) if identity and DESCRIPTORS.exists() else self._address
        try:
            ran = subprocess.run(
                [account.within_reach(binaries, self.folder) / program]
                + [argument.replace("{}", str(path)) for argument in arguments],
                pass_fds=[descriptor],
                cwd="/",
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                start_new_session=True,
                **identity,
            )
        finally:
            os.close(descriptor)
        if ran.returncode:
            log = self.folder / "log"
            lines = log.read_text(errors="replace").splitlines()[-5:] if log.exists() else []
            said = "\n".join([ran.stderr.strip(), *lines])
            raise SetupError(f"The private database in {self.folder} failed:\n{said}")


@cache
def _hold(cluster: Cluster) -> None:
    with cluster._in_control():
        cluster._start(())
        # The kernel drops this shared lock however the process ends.
        share = os.open(cluster.folder, os.O_RDONLY)
        fcntl.flock(share, fcntl.LOCK_SH)
    atexit.register(_release, cluster, share, os.getpid())


def _release(cluster: Cluster, share: int, holder: int) -> None:
    if os.getpid() != holder or not cluster.folder.exists():
        return
    with cluster._in_control(), suppress(BlockingIOError):
        try:
            fcntl.flock(share, fcntl.LOCK_EX | fcntl.LOCK_NB)
            cluster._stop("fast")
        finally:
            os.close(share)
