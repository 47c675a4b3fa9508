"""One scratch PostgreSQL with its default durability, and a database in it for each contender."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from lendwright.launcher.ports import free_port
from lendwright.postgres import Cluster

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[1]
ADDED_SECONDS = 0.002
NO_TELEMETRY = {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false"}
NOT_INHERITED = ("LENDWRIGHT_", "DATABASE_URL", "CELERY_BROKER_URL", "DJANGO_", "DBOS")


def peers_python(folder: Path) -> Path:
    """Installs the peers on first use, apart from Lendwright's own dependencies."""
    python, stamp = folder / "bin/python", folder / "installed.txt"
    wanted = (HERE / "peers.txt").read_text()
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing the peers in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-qr", HERE / "peers.txt"], check=True)
        stamp.write_text(wanted)
    return python


class Rig:
    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="lendwright-bench-"))
        self.cluster = Cluster(self.scratch / "postgres")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(NOT_INHERITED)}
        self.env |= NO_TELEMETRY | {
            "LENDWRIGHT_HOME": str(self.scratch / "home"),
            "LENDWRIGHT_WORKFLOWS": '["benchmarks.engine.flows"]',
            "LENDWRIGHT_LOG_LEVEL": "warning",
            "DJANGO_SETTINGS_MODULE": "lendwright.settings",
        }
        self._databases: set[str] = set()

    def __enter__(self) -> "Rig":
        self.cluster.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.cluster.stop("immediate")
        shutil.rmtree(self.scratch)

    def ask(self, query: str) -> Any:
        with psycopg.connect(self.cluster.url(), autocommit=True) as database:
            cursor = database.execute(query)
            return cursor.fetchall()[0][0] if cursor.description else None

    def database(self, name: str) -> str:
        url = self.cluster.url(name)
        if name not in self._databases:
            self._databases.add(name)
            self.ask(f"CREATE DATABASE {name}")
            if name == "lendwright":
                self.run(sys.executable, "lendwright", "migrate", url=url)
        # Or one contender would pay for writing out the pages that the last one dirtied.
        self.ask("CHECKPOINT")
        return url

    def run(self, python: Any, module: str, *arguments: str, url: str, **env: str) -> str:
        return subprocess.run(
            [python, "-m", module, *arguments],
            env={**self.env, "DATABASE_URL": url, **env},
            cwd=CHECKOUT,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout

    def measure(self, python: Any, module: str, *arguments: str, url: str, **env: str) -> Any:
        printed = self.run(python, f"benchmarks.engine.{module}", *arguments, url=url, **env)
        return json.loads(printed.splitlines()[-1])

    @contextmanager
    def slowed(self, url: str) -> Iterator[str]:
        """The same database, further away."""
        address = conninfo_to_dict(url)
        socket = f".s.PGSQL.{address['port']}"
        link = [self.scratch / socket, Path(str(address["host"]), socket), str(ADDED_SECONDS)]
        with _serving(sys.executable, "-m", "benchmarks.engine.slow_link", *link, ready="ready"):
            yield f"{url.partition('?')[0]}?host={self.scratch}&port={address['port']}"

    @contextmanager
    def redis(self) -> Iterator[str]:
        port = str(free_port())
        options = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", self.scratch]
        with _serving("redis-server", *options, ready="Ready to accept"):
            yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def _serving(*command: Any, ready: str) -> Iterator[None]:
    with subprocess.Popen(command, cwd=CHECKOUT, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any(ready in line for line in server.stdout or ()):
                raise SystemExit(f"{command[0]} did not start.")
            yield
        finally:
            server.terminate()
