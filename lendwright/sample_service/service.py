"""The booking contract, and the faults that stand between a caller and it."""

import json
import threading
import time
from collections import Counter
from datetime import datetime
from typing import Any, NamedTuple

from lendwright.sample_service.store import Json, Store
from lendwright.sample_service.switches import Switches

TEXT_FIELDS = ("reference", "borrower", "reason")


class Answer(NamedTuple):
    status: int
    body: Json | bytes
    headers: dict[str, str] = {}


class Write(NamedTuple):
    action: str
    key: str
    booking_id: str
    fields: Json


def problem(status: int, detail: str, **headers: str) -> Answer:
    return Answer(status, {"status": status, "detail": detail}, headers)


def instant(text: Any) -> datetime:
    moment = datetime.fromisoformat(str(text))
    if moment.tzinfo is None:
        raise ValueError(f"{text} has no offset.")
    return moment


def booking_fields(body: Json) -> Json:
    for name in TEXT_FIELDS:
        if not isinstance(body.get(name), str):
            raise ValueError(f"{name} must be text.")
    units = body.get("units")
    if not isinstance(units, list) or not all(isinstance(unit, str) for unit in units):
        raise ValueError("units must be a list of tags.")
    if instant(body.get("starts_at")) > instant(body.get("ends_at")):
        raise ValueError("ends_at is before starts_at.")
    return {name: body[name] for name in (*TEXT_FIELDS, "units", "starts_at", "ends_at")}


class Service:
    def __init__(self, store: Store, switches: Switches) -> None:
        self.store = store
        self.switches = switches
        self.requests: list[Json] = []
        self._in_flight: Counter[str] = Counter()
        self._released = threading.Event()

    def look_up(self, key: str) -> Answer:
        if not self.switches.lookup:
            self.note("look_up", key, "no_lookup")
            return problem(404, "This service offers no look-up.")
        if self.store.has_lost(key):
            self.note("look_up", key, "lost_key")
            return problem(503, "This key cannot be looked up.")
        self.note("look_up", key, "")
        return Answer(200, {"results": self.store.acted_on_by(key)})

    def listing(self, ends_after: datetime) -> Answer:
        self.note("list", "", "")
        if not self.switches.listing:
            return problem(404, "This service offers no listing.")
        later = [b for b in self.store.bookings() if instant(b["ends_at"]) > ends_after]
        return Answer(200, {"results": later})

    def write(self, write: Write) -> Answer | None:
        """None drops the connection without a word."""
        with self.store.lock:
            fault, released = self.switches.draw(), self._released
            self.note(write.action, write.key, fault)
            if self.switches.deduplicates_for and self._in_flight[write.key]:
                return problem(409, "A request with this key is still being processed.")
            match fault:
                case "lose_request":
                    return None
                case "error_before":
                    return problem(500, "Something went wrong.")
                case "refuse":
                    return problem(422, "The booking service does not accept this booking.")
                case "deny":
                    return problem(403, "This account may not make bookings.")
                case "throttle":
                    wait = {"Retry-After": str(self.switches.retry_after)}
                    return problem(429, "Too many requests.", **wait)
                case "land_late" | "hold_request":
                    self._in_flight[write.key] += 1
                    delay = self.switches.late_seconds if fault == "land_late" else None
                    late = (write, released, delay)
                    threading.Thread(target=self._land, args=late, daemon=True).start()
                    return None
                case "lose_reply_and_key":
                    self.store.lose(write.key)
            answer = self._apply(write)
        return self._spoil(answer, fault, released)

    def note(self, action: str, key: str, fault: str) -> None:
        self.requests.append({"at": time.time(), "action": action, "key": key, "fault": fault})

    def release(self) -> None:
        """Let everything that is held or late go on now."""
        with self.store.lock:
            self._released.set()
            self._released = threading.Event()

    def in_flight(self) -> int:
        with self.store.lock:
            return self._in_flight.total()

    def _land(self, write: Write, released: threading.Event, delay: float | None) -> None:
        released.wait(delay)
        with self.store.lock:
            self._apply(write)
            self._in_flight -= Counter([write.key])

    def _spoil(self, answer: Answer, fault: str, released: threading.Event) -> Answer | None:
        match fault:
            case "lose_reply" | "lose_reply_and_key":
                return None
            case "error_after":
                return problem(500, "Something went wrong.")
            case "garble_reply":
                return Answer(answer.status, json.dumps(answer.body).encode()[:25])
            case "wrong_reply" if isinstance(answer.body, dict):
                return Answer(answer.status, answer.body | {"id": "BK-1", "reference": "OTHER"})
            case "late_reply":
                released.wait(self.switches.late_seconds)
            case "hold_reply":
                released.wait()
        return answer

    def _apply(self, write: Write) -> Answer:
        window = self.switches.deduplicates_for
        if window and (earlier := self.store.remembered(write.key, window)):
            asked = write.fields | ({"id": write.booking_id} if write.booking_id else {})
            if (
                earlier["action"] != write.action
                or earlier["booking"] | asked != earlier["booking"]
            ):
                return problem(422, "This key came with another request before.")
            return Answer(200, earlier["booking"])

        if write.action == "book":
            booking = {"id": self.store.next_id(), "status": "active", **write.fields}
        elif (standing := self.store.booking(write.booking_id)) is None:
            return problem(404, "There is no such booking.")
        elif write.action == "cancel":
            booking = standing | {"status": "cancelled"}
        elif standing["status"] == "cancelled":
            return problem(422, "This booking has been cancelled.")
        else:
            booking = standing | write.fields
        self.store.add(write.action, write.key, booking)
        return Answer(201 if write.action == "book" else 200, booking)
