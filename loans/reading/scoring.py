"""Lines of `read_requests`: what is read, what is printed, and how that compares with a label."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime, time
from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from loans.reading.schema import TOPICS, Reading, Topic

Verdict = Literal["right", "asked", "wrong"]


class ExpectedItem(BaseModel):
    any_of: list[str]
    quantity: int = 1


class Expected(BaseModel):
    items: list[ExpectedItem] = []
    start_date: date | None = None
    end_date: date | None = None
    start_time: time | None = None
    end_time: time | None = None


class Line(BaseModel):
    id: Any = None
    text: str
    now: datetime | None = None
    timezone: ZoneInfo | None = None
    lang: str = "all"
    expect: Expected | None = None
    ask: list[Topic] = []

    def local_now(self, default_zone: ZoneInfo) -> datetime:
        zone = self.timezone or default_zone
        now = self.now or datetime.now(zone)
        return now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)


def printed(identifier: Any, reading: Reading) -> dict[str, Any]:
    return {
        "id": identifier,
        "items": [{"model": name, "quantity": count} for name, count in _counts(reading).items()],
        "start_date": reading.start_date and reading.start_date.isoformat(),
        "end_date": reading.end_date and reading.end_date.isoformat(),
        "start_time": reading.start_time and f"{reading.start_time:%H:%M}",
        "end_time": reading.end_time and f"{reading.end_time:%H:%M}",
        "ask": reading.ask,
    }


def _counts(reading: Reading) -> Counter[str]:
    counts: Counter[str] = Counter()
    for item in reading.items:
        counts[item.model] += item.quantity
    return counts


def judge(reading: Reading, expected: Expected, ask: list[Topic]) -> Verdict:
    """ "wrong" if any part differs from the label and no question covers that part."""
    agrees = {
        "items": _same_items(reading, expected),
        "start": (reading.start_date, reading.start_time)
        == (expected.start_date, expected.start_time),
        "end": (reading.end_date, reading.end_time) == (expected.end_date, expected.end_time),
    }
    if all(agrees.values()) and set(reading.ask) == set(ask):
        return "right"
    unasked = [topic for topic in TOPICS if topic not in reading.ask]
    return "wrong" if any(topic in ask or not agrees[topic] for topic in unasked) else "asked"


def _same_items(reading: Reading, expected: Expected) -> bool:
    left = _counts(reading)
    for item in sorted(expected.items, key=lambda item: len(item.any_of)):
        needed = item.quantity
        for name in item.any_of:
            taken = min(needed, left[name])
            left[name] -= taken
            needed -= taken
        if needed:
            return False
    return left.total() == 0


def summary(verdicts: Mapping[str, Counter[Verdict]]) -> list[str]:
    return [
        f"{language}: {counts['right']} of {counts.total()} wholly right "
        f"({counts['right'] / counts.total():.0%}), {counts['asked']} asked needlessly, "
        f"{counts['wrong']} wrong without asking ({counts['wrong'] / counts.total():.1%})"
        for language, counts in sorted(verdicts.items())
    ]
