"""Starts the sample service as a process of its own and steers it, for the drill and for tests."""

import subprocess
import sys
from pathlib import Path
from typing import Any, Self

import httpx

from lendwright.launcher import tether
from lendwright.sample_service.store import Json


class SampleService:
    """It forgets keys unless told otherwise, so that any repeated send shows as a duplicate."""

    def __init__(self, data: Path, **switches: Any) -> None:
        self._data = data
        self._switches = {"deduplicates_for": 0, **switches}
        self._http = httpx.Client(trust_env=False, timeout=30)
        self._process: subprocess.Popen[str] | None = None
        self.url = "http://127.0.0.1:0"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._http.close()

    def start(self) -> None:
        """After `stop`, it comes back on the same port with its records and its promises."""
        options = ["--port", self.url.rpartition(":")[2], "--data", str(self._data)]
        options += ["--deduplicates-for", str(self._switches["deduplicates_for"])]
        self._process = subprocess.Popen(
            [sys.executable, "-m", tether.__name__, "lendwright.sample_service", *options],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self._process.stdout
        with self._process.stdout as output:
            announcement = output.readline()
        if not announcement:
            raise RuntimeError("The sample booking service did not start.")
        self.url = announcement.split()[-1]
        self.set(**self._switches)

    def stop(self) -> None:
        """Connections are refused from now on, which is the one outage that is provable."""
        if self._process:
            with self._process:
                self._process.kill()

    def set(self, **switches: Any) -> None:
        """Change any field of `Switches`."""
        self._call("PATCH", "/control", json=switches)
        self._switches |= {name: value for name, value in switches.items() if name != "next"}

    def fail_next(self, *faults: str) -> None:
        self.set(next=list(faults))

    def faults_to_come(self) -> list[str]:
        return self._call("GET", "/control")["next"]

    def release(self) -> None:
        self._call("POST", "/control/release")

    def in_flight(self) -> int:
        """How many requests have yet to land."""
        return self._call("GET", "/control")["in_flight"]

    def bookings(self, status: str | None = None) -> list[Json]:
        return [b for b in self._history()["bookings"] if status in {None, b["status"]}]

    def accepted(self) -> list[Json]:
        """Every write that took effect, oldest first: `{at, action, key, booking}`."""
        return self._history()["accepted"]

    def requests(self, *actions: str) -> list[Json]:
        """Every request since it started, look-ups included: `{at, action, key, fault}`."""
        return [r for r in self._history()["requests"] if not actions or r["action"] in actions]

    def _history(self) -> Json:
        return self._call("GET", "/control/history")

    def _call(self, method: str, path: str, **request: Any) -> Json:
        response = self._http.request(method, self.url + path, **request)
        if response.is_error:
            raise ValueError(response.json()["detail"])
        return response.json()
