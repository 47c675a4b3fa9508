"""What a backup file holds, and how PostgreSQL's own programs are run to fill and load it."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import Any

from django.conf import settings
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from pydantic import AwareDatetime, BaseModel

from lendwright import schema
from lendwright.errors import SetupError
from lendwright.postgres import programs

MANIFEST = "manifest.json"
DATABASE = "database.sql"
UPLOADS = "uploads/"


class Manifest(BaseModel):
    release: str
    taken_at: AwareDatetime
    migrations: list[tuple[str, str]]
    # Where the desk could send things at the time, which a restored desk must compare with.
    destinations: list[str]
    has_workflows: bool


@contextmanager
def running(
    program: str, *arguments: str, stdin: int = subprocess.DEVNULL, stdout: int = subprocess.DEVNULL
) -> Iterator[subprocess.Popen[bytes]]:
    with schema.connect() as session:
        path = programs.client(program, session.info.server_version // 10000)
    server: dict[str, Any] = conninfo_to_dict(settings.DATABASE_URL)
    # Anyone on the machine can read a command line.
    password = {"PGPASSWORD": server.pop("password")} if "password" in server else {}
    command = [str(path), "--no-password", f"--dbname={make_conninfo(**server)}", *arguments]
    with TemporaryFile() as complaints:
        process = subprocess.Popen(
            command, env=os.environ | password, stdin=stdin, stdout=stdout, stderr=complaints
        )
        with suppress(BrokenPipeError), process:
            yield process
        if process.wait():
            complaints.seek(0)
            said = complaints.read().decode(errors="replace").strip()
            raise SetupError(f"{program} failed: {said[-1000:]}")
