"""A lean HTTP client. It shares the cores with the desk, so it must cost next to nothing."""

import json
import time
import zlib
from base64 import urlsafe_b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPMessage
from http.cookies import SimpleCookie
from statistics import median
from typing import Any

from django.contrib.messages.constants import ERROR

PATIENCE_SECONDS = 60
# Times that each call is made before those that count.
WARM_UP = 1


class Client:
    """One kept-alive connection. Any status from 400 up is an error."""

    def __init__(self, port: int, credentials: dict[str, dict[str, str]]) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
        self.credentials = credentials
        # Those of the latest answer.
        self.headers = HTTPMessage()

    def send(
        self, method: str, path: str, headers: dict[str, str], body: bytes | None = None
    ) -> tuple[int, bytes]:
        self.connection.request(method, path, body, headers)
        response = self.connection.getresponse()
        answer, self.headers = response.read(), response.headers
        if response.status >= 400:
            raise AssertionError(f"{method} {path}: {response.status} {answer[:400]!r}")
        return response.status, answer

    def _cookie(self, name: str) -> str:
        cookies = SimpleCookie()
        for line in self.headers.get_all("Set-Cookie", []):
            cookies.load(line)
        return cookies[name].value if name in cookies else ""

    def session(self) -> str:
        """The cookie of the session that the latest answer began, if it did."""
        return (key := self._cookie("sessionid")) and f"sessionid={key}"

    def was_refused(self) -> bool:
        """A button that is refused still leads on, with an error for the next page to show."""
        signed = self._cookie("messages").partition(":")[0]
        if not signed:
            return False
        packed = urlsafe_b64decode(signed.lstrip(".") + "==")
        told = json.loads(zlib.decompress(packed) if signed.startswith(".") else packed)
        return any(level >= ERROR for _marker, _is_safe, level, *_text in told)

    def api(self, who: str, method: str, path: str, body: object = None) -> Any:
        headers = self.credentials[f"{who} token"] | {"Content-Type": "application/json"}
        sent = None if body is None else json.dumps(body).encode()
        return json.loads(self.send(method, f"/api/v1/{path}", headers, sent)[1] or "null")

    def page(self, who: str, path: str) -> str:
        return self.send("GET", path, self.credentials[f"{who} session"])[1].decode()

    def follow(self, who: str, reference: str, state: str, every: float = 0.01) -> Any:
        """The loan, once it is in this state."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            time.sleep(every)
            loan = self.api(who, "GET", f"loans/{reference}/")
            if loan["state"] == state:
                return loan
            assert time.monotonic() < deadline, f"{reference} is still {loan['state']}"

    def decide(self, who: str, loan: Any, verdict: str = "approve") -> None:
        decision = {"verdict": verdict, "digest": loan["proposal"]["digest"]}
        self.api(who, "POST", f"proposals/{loan['proposal']['id']}/decisions/", decision)


@contextmanager
def stopwatch(milliseconds: list[float]) -> Iterator[None]:
    began = time.perf_counter()
    yield
    milliseconds.append(1000 * (time.perf_counter() - began))


def summary(samples: list[float]) -> dict[str, float]:
    """The 95th percentile is by nearest rank."""
    rank = -(-95 * len(samples) // 100)
    return {"median": median(samples), "p95": sorted(samples)[rank - 1], "samples": len(samples)}
