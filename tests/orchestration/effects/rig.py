"""A destination that misbehaves on request, and ways to run effects against it."""

import asyncio
import time
from itertools import count

from django.db import transaction

from orchestration import Destination, Failure, Mismatch, Withdrawn, effect, statuses, workflow
from orchestration.effects import deciding, recording, traffic
from orchestration.effects.moves import Request
from orchestration.effects.recording import Report
from orchestration.effects.values import Receipt
from orchestration.models import Operation, Run
from orchestration.testing import drain
from tests.support import waiting

numbers = count()


class Peer:
    """Each entry of `script` spoils one send: an exception to raise before acting, or a word."""

    def __init__(self):
        self.script, self.records, self.sends, self.lookups, self.changes = [], [], [], [], []
        self.on_its_way = []
        self.deduplicates = False
        self.outage = None
        self.busy = self.busiest = 0
        self.takes = 0

    async def send(self, payload, key):
        self.sends.append(time.monotonic())
        self.busy += 1
        self.busiest = max(self.busy, self.busiest)
        await asyncio.sleep(self.takes)
        self.busy -= 1
        fault = self.outage or (self.script.pop(0) if self.script else None)
        if isinstance(fault, Exception):
            raise fault
        if fault == "land_late":
            self.on_its_way.append((payload, key))
        elif fault != "lose_request":
            booking = self.accept(payload, key)
        if fault == "hang":
            await asyncio.sleep(60)
        if fault:
            raise ConnectionResetError
        return booking

    async def look_up(self, payload, key):
        self.lookups.append(key)
        if self.outage:
            raise ConnectionResetError
        found = self.find(key)
        if len(found) > 1:
            raise Mismatch("Found twice")
        return found[0] if found else None

    def accept(self, payload, key):
        if not (self.deduplicates and self.find(key)):
            self.records.append({"id": f"B{len(self.records) + 1}", "key": key, "body": payload})
        return self.find(key)[-1]

    def find(self, key):
        return [record for record in self.records if record["key"] == key]

    def land(self):
        self.accept(*self.on_its_way.pop())

    def declare(self, promises=None, **options):
        """An effect on this peer. `.start(n)` runs it in a workflow that returns the outcome."""
        destination = Destination(**{"name": "peer", "timeout": 5, **(promises or {})})
        self.deduplicates = bool(destination.deduplicates_for)
        name = f"act-{next(numbers)}"
        defaults = {
            "key": lambda intent: f"order:{intent['n']}",
            "lookup": self.look_up if destination.lookup else None,
            "on_change": lambda operation: self.changes.append(operation.state),
        }
        act = effect(name=name, destination=destination, **defaults | options)(self.send)

        @workflow(name=name)
        async def flow(intent: dict) -> str:
            try:
                return (await act(intent)).id
            except (Failure, Withdrawn) as error:
                return type(error).__name__

        act.flow = flow
        act.start = lambda n=1, **more: flow.start({"n": n, **more}, reference=f"R{n}")
        return act


def eventually(condition, work=drain):
    def after_work():
        work()
        return condition()

    def standing():
        return list(Operation.objects.values("key", "state", "why")), list(Run.objects.values())

    return waiting.eventually(after_work, every=0.3, explain=standing)


def operation(n=1):
    return Operation.objects.get(key=f"order:{n}")


def reaches(state, n=1, work=drain):
    found = Operation.objects.filter(key=f"order:{n}", state=state)
    return eventually(found.first, work)


def outcome(handle):
    eventually(Run.objects.filter(pk=handle.id, status__in=statuses.ENDED).exists)
    return handle.result(10)


def outcomes_of(n=1):
    return list(operation(n).attempts.values_list("outcome", flat=True))


class Frozen:
    """A live sender that has stored its attempt and then stopped, until after it was due."""

    def __init__(self, act, peer, monkeypatch, n=1):
        intent, self.peer = {"n": n}, peer
        request = Request(act, act.key_of(intent), intent, intent, act.destination, None, f"R{n}")
        with monkeypatch.context() as patch:
            patch.setattr(traffic, "GRACE", -act.destination.timeout)
            ticket = traffic.admit(act.destination, request.key, "send")
            with transaction.atomic():
                self.move = deciding.decide(request, {"send": ticket})

    def thaw(self):
        """It sends, and records the receipt."""
        booking = self.peer.accept(self.move.payload, self.move.operation.key)
        recording.end_attempt(self.move, Report("done", Receipt(booking["id"])))
        recording.apply(self.move.operation)
