"""A booking as an iCalendar event, and back."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import UTC, datetime
from typing import Any

import orjson
from icalendar import Calendar

from loans.destinations.contract import Order, Record
from orchestration import Mismatch

# Servers rewrite escapes and line ends in text, so what must compare exactly is kept in base64.
# Times and status are read from the event's own fields, which is where people change them.
NOTE = "X-LENDWRIGHT-BOOKING"
BLANK = (
    b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Lendwright//Bookings//EN\r\n"
    b"BEGIN:VEVENT\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)


class Event:
    def __init__(self, source: bytes | str = BLANK) -> None:
        try:
            self._calendar = Calendar.from_ical(
                source if isinstance(source, bytes) else source.encode()
            )
            self._event: Any = self._calendar.walk("VEVENT")[0]
            self._note = orjson.loads(urlsafe_b64decode(str(self._event.get(NOTE, "e30="))))
        except (ValueError, IndexError) as error:
            raise Mismatch("The calendar holds something that is not a readable event.") from error

    @property
    def keys(self) -> list[str]:
        """Of every operation that has acted on this event."""
        return self._note.get("keys", [])

    def record(self) -> Record:
        cancelled = str(self._event.get("STATUS")).upper() == "CANCELLED"
        try:
            return Record(
                **self._note["booking"],
                id=str(self._event["UID"]),
                starts_at=self._event.start,
                ends_at=self._event.end,
                status="cancelled" if cancelled else "active",
            )
        except (ValueError, KeyError) as error:
            raise Mismatch(
                "The event has been changed and no longer reads as a booking."
            ) from error

    def after(self, order: Order, key: str, uid: str) -> bytes:
        """Whatever else people have added to the event, such as an alarm, is kept."""
        booking = order.booking
        note = {
            "keys": [*self.keys, key],
            "booking": booking.model_dump(exclude={"starts_at", "ends_at"}),
        }
        fields = {
            "UID": uid,
            "DTSTAMP": datetime.now(UTC),
            "SEQUENCE": int(self._event.get("SEQUENCE", -1)) + 1,
            "DTSTART": booking.starts_at.astimezone(UTC),
            "DTEND": booking.ends_at.astimezone(UTC),
            "STATUS": "CANCELLED" if order.action == "cancel" else "CONFIRMED",
            "SUMMARY": _printable(f"{booking.borrower}: {', '.join(booking.units)}"),
            "DESCRIPTION": _printable(f"{booking.reference}\n{booking.reason}"),
            NOTE: urlsafe_b64encode(orjson.dumps(note)).decode(),
        }
        self._event.pop("DURATION", None)
        for name, value in fields.items():
            self._event.pop(name, None)
            self._event.add(name, value)
        return self._calendar.to_ical()


def _printable(text: str) -> str:
    """Control characters are not allowed in iCalendar text, nor in the XML that lists it."""
    return "\n".join("".join(c if c >= " " else " " for c in line) for line in text.splitlines())
