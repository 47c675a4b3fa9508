"""Brings the planned faults about, on a thread of its own, and counts those that struck."""

import threading
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

from lendwright.celery import app
from lendwright.drill.fleet import Fleet
from lendwright.drill.plan import Fault
from lendwright.drill.redis import Redis
from lendwright.postgres import Cluster
from lendwright.sample_service.client import SampleService


class Saboteur:
    def __init__(
        self, fleet: Fleet, service: SampleService, cluster: Cluster, redis: Redis | None
    ) -> None:
        self._fleet, self._service, self._cluster, self._redis = fleet, service, cluster, redis
        self.due: deque[Fault] = deque()
        self.struck: Counter[Fault] = Counter()
        # After the round: the faults that found no moment to strike in.
        self.unused: list[Fault] = []
        self._messages: deque[Fault] = deque()
        self._spoilers: list[Fault] = []
        self._over = threading.Event()

    def __enter__(self) -> Self:
        self._publish = app.send_task
        app.send_task = self._tamper
        self._working = ThreadPoolExecutor(1).submit(self._work)
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        del app.send_task
        try:
            self._working.result()
        finally:
            self.unused = [*self._fleet.stop(), *self.due, *self._messages]
        unspent = [Fault("destination", how) for how in self._service.faults_to_come() if how]
        self.struck -= Counter(unspent)
        self.unused += [*unspent, *self._spoilers]

    def check(self) -> None:
        if self._working.done():
            self._working.result()

    def _work(self) -> None:
        while not self._over.wait(0.1):
            self.struck.update(self._fleet.tend())
            for _ in range(len(self.due)):
                if not self._begin(fault := self.due.popleft()):
                    self.due.append(fault)
            if self._spoilers and not self._service.faults_to_come():
                self._spoil()

    def _spoil(self) -> None:
        """Some writes pass, or the desk would take the service to be down and wait it out."""
        script = []
        for number, fault in enumerate(self._spoilers, 1):
            script += [fault.how] if number % 3 else [fault.how, ""]
        self._service.fail_next(*script)
        self.struck.update(self._spoilers)
        self._spoilers.clear()

    def _begin(self, fault: Fault) -> bool:
        match fault.kind:
            case "kill" | "freeze":
                return self._fleet.set_trap(fault)
            case "message":
                self._messages.append(fault)
            case "destination":
                self._spoilers.append(fault)
            case "database":
                self._cluster.stop(fault.how)
                self._cluster.start()
                self.struck[fault] += 1
            case "broker" if self._redis:
                self._redis.stop()
                self._over.wait(0.5)
                self._redis.start()
                self.struck[fault] += 1
        return True

    def _tamper(self, *arguments: Any, **options: Any) -> Any:
        """Stands between this process's requests and decisions, and the broker."""
        copies = 1
        if self._messages:
            fault = self._messages.popleft()
            self.struck[fault] += 1
            copies = 0 if fault.how == "lost" else 5
        for _ in range(copies):
            self._publish(*arguments, **options)
