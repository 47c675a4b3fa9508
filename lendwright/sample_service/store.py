"""Everything the service has accepted. A booking is the latest entry with its id."""

import json
import sqlite3
import threading
import time
import zlib
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS history (
    number INTEGER PRIMARY KEY, at REAL, action TEXT, key TEXT, id TEXT, booking TEXT
);
CREATE TABLE IF NOT EXISTS lost_keys (key TEXT);
CREATE INDEX IF NOT EXISTS by_key ON history (key);
CREATE INDEX IF NOT EXISTS by_id ON history (id);
"""
LATEST = "number = (SELECT max(number) FROM history AS later WHERE later.id = history.id)"


class Store:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.lock = threading.RLock()
        self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._database.executescript(SCHEMA)
        # So that two stores that serve one desk in turn do not hand out the same ids.
        self._series = f"{zlib.crc32(path.name.encode()):08X}"[:4]

    def add(self, action: str, key: str, booking: Json) -> None:
        with self.lock:
            self._database.execute(
                "INSERT INTO history (at, action, key, id, booking) VALUES (?, ?, ?, ?, ?)",
                (time.time(), action, key, booking["id"], json.dumps(booking)),
            )

    def lose(self, key: str) -> None:
        with self.lock:
            self._database.execute("INSERT INTO lost_keys VALUES (?)", (key,))

    def has_lost(self, key: str) -> bool:
        with self.lock:
            found = self._database.execute("SELECT 1 FROM lost_keys WHERE key = ?", (key,))
            return found.fetchone() is not None

    def next_id(self) -> str:
        with self.lock:
            (last,) = self._database.execute("SELECT max(number) FROM history").fetchone()
        return f"BK-{self._series}-{1001 + (last or 0)}"

    def history(self) -> list[Json]:
        return self._entries("true")

    def remembered(self, key: str, seconds: float) -> Json | None:
        entries = self._entries("key = ? AND at > ?", key, time.time() - seconds)
        return entries[-1] if entries else None

    def bookings(self) -> list[Json]:
        return self._bookings("true")

    def booking(self, booking_id: str) -> Json | None:
        return next(iter(self._bookings("id = ?", booking_id)), None)

    def acted_on_by(self, key: str) -> list[Json]:
        return self._bookings("id IN (SELECT id FROM history WHERE key = ?)", key)

    def _bookings(self, where: str, *values: object) -> list[Json]:
        return [entry["booking"] for entry in self._entries(f"{where} AND {LATEST}", *values)]

    def _entries(self, where: str, *values: object) -> list[Json]:
        query = f"SELECT at, action, key, booking FROM history WHERE {where} ORDER BY number"
        with self.lock:
            rows = self._database.execute(query, values).fetchall()
        return [
            {"at": at, "action": action, "key": key, "booking": json.loads(booking)}
            for at, action, key, booking in rows
        ]
