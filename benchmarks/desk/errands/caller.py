"""Makes one call at a time on an otherwise idle desk, and keeps its time."""

import io
import json
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

import httpx
import psycopg
from PIL import Image

from benchmarks.desk.client import stopwatch
from benchmarks.desk.rig import Desk
from tests.support.waiting import eventually

CSRF = "b" * 32
WHY = {"reason": "Benchmark"}
ID = re.compile(r"(?<=/welcome/)[^/]+|\w+\.webp|LN-[\w-]+|[0-9a-f-]{36}|\b(?:person)?\d+\b")
# A run that has been ready for longer is waiting for its turn, and not for a worker.
WORKER_IS_IDLE = """SELECT WHERE NOT EXISTS (
    SELECT FROM orchestration_run WHERE status = 'running'
    OR status = 'ready' AND due_at BETWEEN now() - interval '1 second' AND now())"""


class Caller:
    def __init__(self, desk: Desk, database: psycopg.Connection[Any]) -> None:
        self.desk, self.client, self.database = desk, desk.client(), database
        self.times: dict[str, list[float]] = defaultdict(list)
        self.sent: dict[str, str] = {}

    @contextmanager
    def _timed(self, method: str, path: str, note: str = "") -> Iterator[None]:
        shown = ID.sub("ID", path.removeprefix("/api/v1/"))
        label = f"{method} {shown} {note}".rstrip()
        self.sent[label] = f"{method} {path}"
        self.rest()
        with stopwatch(self.times[label]):
            yield

    def rest(self) -> None:
        """Lets the worker finish what the last call started."""
        eventually(lambda: self.database.execute(WORKER_IS_IDLE).rowcount, every=0.005)
        time.sleep(0.002)

    def __call__(self, who: str, call: str, body: object = None) -> Any:
        method, path = call.split()
        with self._timed(method, f"/api/v1/{path}"):
            return self.client.api(who, method, path, body)

    def upload(self, call: str, **parts: Any) -> Any:
        method, path = call.split()
        headers = self.desk.credentials["admin token"]
        answer = self._send(method, f"/api/v1/{path}", headers, "", **parts)[1]
        return json.loads(answer or "null")

    def page(self, who: str, path: str) -> None:
        """For one that only an errand brings about."""
        with self._timed("GET", path):
            status, _body = self.client.send("GET", path, self.desk.credentials[f"{who} session"])
        assert status == 200, path

    def record(self, model: str, pk: object) -> None:
        for page in ("change", "history"):
            self.page("admin", f"/admin/{model}/{pk}/{page}/")

    def form(
        self, who: str, path: str, /, *, _note: str = "", _shows: bool = False, **fields: Any
    ) -> str:
        """Gives the address that it leads to, or with `_shows` the page that it answers with."""
        cookie = self.desk.credentials.get(f"{who} session", {}).get("Cookie", who)
        headers = {"Cookie": f"{cookie}; csrftoken={CSRF}", "X-CSRFToken": CSRF}
        files = {name: value for name, value in fields.items() if isinstance(value, tuple)}
        data = {name: value for name, value in fields.items() if name not in files}
        status, body = self._send("POST", path, headers, _note, data=data, files=files)
        assert status == (200 if _shows else 302), f"{path} answered {status} to {data}"
        assert not self.client.was_refused(), f"{path} refused {data}"
        return body.decode() if _shows else self.client.headers["Location"]

    def _send(
        self, method: str, path: str, headers: dict[str, str], note: str, **parts: Any
    ) -> tuple[int, bytes]:
        encoded = httpx.Request(method, "/", **parts)
        kind = encoded.headers.get("Content-Type", "application/x-www-form-urlencoded")
        body = encoded.read()
        with self._timed(method, path, note):
            return self.client.send(method, path, headers | {"Content-Type": kind}, body)

    def loan(self, reference: str, state: str) -> Any:
        self.rest()
        return self.client.follow("staff", reference, state)

    def in_review(self) -> Any:
        return self.desk.in_review(self.client)

    def value(self, query: str, *parameters: object) -> Any:
        """The first value of the first row, once there is one."""
        rows = eventually(lambda: self.database.execute(query, parameters).fetchone(), every=0.005)
        return rows[0]

    def newest(self, table: str) -> int:
        return self.value(f"SELECT max(id) FROM {table}")

    def person(self, username: str) -> str:
        return self.value("SELECT id::text FROM loans_person WHERE username = %s", username)


def soon(**ahead: float) -> str:
    return (datetime.now(UTC).replace(microsecond=0) + timedelta(**ahead)).isoformat()


def day(ahead: int) -> str:
    return soon(days=ahead)[:10]


@cache
def photo() -> tuple[str, bytes]:
    drawn = io.BytesIO()
    Image.linear_gradient("L").resize((800, 600)).save(drawn, "JPEG")
    return "photo.jpg", drawn.getvalue()
