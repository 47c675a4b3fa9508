"""A running copy of a generated desk, with the product's default settings."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import psutil

from benchmarks.desk.client import Client
from tests.support.stack import CHECKOUT, Stack


def generated(loans: int, store: Path) -> Path:
    """Kept for the day, and for as long as the schema stays the same."""
    migrations = sorted(CHECKOUT.glob("*/migrations/0*.py"))
    schema = hashlib.sha256(b"".join(map(Path.read_bytes, migrations))).hexdigest()[:8]
    folder = store / f"{loans}-{datetime.now(UTC):%Y%m%d}-{schema}"
    if not folder.exists():
        for outdated in store.glob(f"{loans}-*"):
            shutil.rmtree(outdated)
        print(f"Generating a desk of {loans:,} loans", file=sys.stderr)
        with Stack() as stack:
            _tool(stack, "generate", str(loans))
            store.mkdir(parents=True, exist_ok=True)
            _copy(stack.home, folder.with_suffix(".part"))
        folder.with_suffix(".part").rename(folder)
    return folder


def _copy(source: Path, target: Path) -> None:
    """Keeps owners, which the database's files need when this runs as root."""
    subprocess.run(["cp", "-pR", f"{source}/.", target], check=True)
    os.sync()


def _tool(stack: Stack, *arguments: str) -> str:
    command = [sys.executable, "-m", "benchmarks.desk", *arguments]
    return subprocess.check_output(command, env=stack.env, text=True)


class Desk(Stack):
    def __init__(self, source: Path, samples: int) -> None:
        super().__init__()
        self.samples = samples
        _copy(source, self.home)
        self.configure()

    def tool(self, *arguments: str) -> Any:
        return json.loads(_tool(self, *arguments))

    @cached_property
    def credentials(self) -> dict[str, dict[str, str]]:
        return self.tool("credentials")

    def client(self) -> Client:
        return Client(self.port, self.credentials)

    @cached_property
    def requests(self) -> Iterator[dict[str, Any]]:
        """Requests that can all be booked: each model in turn, an hour at a time."""
        models = self.sql(
            """SELECT name FROM loans_equipmentmodel model WHERE EXISTS (
                SELECT FROM loans_unit unit WHERE model_id = model.id
                AND NOT EXISTS (SELECT FROM loans_downtime WHERE unit_id = unit.id)
                AND id NOT IN (SELECT unit_id FROM loans_custody WHERE back_at IS NULL)
            ) ORDER BY id"""
        )
        first = datetime.now(UTC).replace(minute=0, second=0, microsecond=0) + timedelta(days=150)

        def request(number: int) -> dict[str, Any]:
            hour, model = divmod(number, len(models))
            return {
                "items": [{"model": models[model][0], "quantity": 1}],
                "starts_at": (first + timedelta(hours=hour)).isoformat(),
                "ends_at": (first + timedelta(hours=hour + 1)).isoformat(),
                "reason": "Benchmark",
            }

        # Unlike a generator, this may be shared by threads.
        return map(request, count())

    def in_review(self, client: Client) -> Any:
        loan = client.api("staff", "POST", "loans/", next(self.requests))
        return client.follow("staff", loan["reference"], "ready_for_review")

    def require_booked_once(self, references: list[str]) -> None:
        counts = self.sql(
            """SELECT count(*) FROM loans_loan loan WHERE reference = ANY(%s)
            AND state = 'confirmed'
            AND (SELECT count(*) FROM loans_booking WHERE loan_id = loan.id) = 1
            AND (SELECT count(*) FROM loans_claim WHERE loan_id = loan.id) = 1""",
            references,
        )
        assert counts == [(len(references),)], f"{counts} of {len(references)} were booked once"

    def require_clean_log(self) -> None:
        errors = [line for line in self.log().splitlines() if '"level":"error"' in line]
        assert not errors, errors[0]

    def settle(self) -> None:
        """Wait out what follows a start: the first round of chores, and any backup."""
        time.sleep(8)
        while self.child("backup"):
            time.sleep(1)

    def roles(self) -> dict[str, list[psutil.Process]]:
        heads = {role: self.child(role) for role in ("web", "worker", "beat")}
        heads["database"] = self.cluster.process()
        found = {role: [head, *head.children(True)] for role, head in heads.items() if head}
        return found | {"launcher": [psutil.Process(self.launcher.pid)]}

    def megabytes(self) -> dict[str, float]:
        """Proportional set size by role."""
        return {role: _total(group, _pss) for role, group in self.roles().items()}

    def cpu_seconds(self) -> dict[str, float]:
        return {role: _total(group, _cpu) for role, group in self.roles().items()}


def _pss(process: psutil.Process) -> float:
    return process.memory_full_info().pss / 1e6


def _cpu(process: psutil.Process) -> float:
    """Includes children that have ended, such as the database's past sessions."""
    return sum(process.cpu_times()[:4])


def _total(group: list[psutil.Process], figure: Any) -> float:
    total = 0.0
    for process in group:
        with suppress(psutil.NoSuchProcess):
            total += figure(process)
    return total
