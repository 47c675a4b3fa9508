"""What is asked of a destination, and what counts as its receipt."""

from __future__ import annotations

from abc import ABC, abstractmethod
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, field_validator

import orchestration
from loans.destinations.config import DestinationConfig


class BookingBody(BaseModel):
    reference: str
    borrower: str
    units: list[str]
    starts_at: AwareDatetime
    ends_at: AwareDatetime
    reason: str

    @field_validator("starts_at", "ends_at", mode="before")
    @classmethod
    def _read_iso_8601(cls, value: Any) -> Any:
        """pydantic alone refuses some of its spellings, such as PostgreSQL's offset of `+00`."""
        return datetime.fromisoformat(value.upper()) if isinstance(value, str) else value


class Record(BookingBody):
    """A booking as the destination holds it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(pattern=r"^[^\x00-\x1f]{1,500}$")
    status: str

    def differs_in(self, **wanted: Any) -> list[str]:
        return [name for name, value in wanted.items() if not _same(getattr(self, name), value)]


def _same(held: Any, wanted: Any) -> bool:
    """A destination may reorder the units, and cut off or round a fraction of a second."""
    if isinstance(wanted, datetime):
        return abs(held - wanted) < timedelta(seconds=1)
    return sorted(held) == sorted(wanted) if isinstance(wanted, list) else held == wanted


class Order(BaseModel):
    action: Literal["book", "change", "cancel"]
    booking_id: str = ""
    booking: BookingBody

    @property
    def status(self) -> str:
        return "cancelled" if self.action == "cancel" else "active"

    def differences(self, record: Record) -> list[str]:
        """The fields in which a record is not what this order asked for."""
        wanted = self.booking.model_dump()
        if self.action == "cancel":
            wanted = {"reference": self.booking.reference}
        if self.action != "book":
            wanted["id"] = self.booking_id
        wanted["status"] = self.status
        return record.differs_in(**wanted)


class Adapter(ABC):
    """Only a failure that proves nothing was done may be Unavailable, Invalid or Denied."""

    def __init__(self, name: str, config: DestinationConfig) -> None:
        self.config = config
        self.destination = orchestration.Destination(
            name,
            lookup=config.lookup,
            settles_within=config.settles_within,
            deduplicates_for=config.deduplicates_for or None,
            timeout=config.timeout,
            concurrency=config.concurrency,
            rate=config.rate,
        )

    @abstractmethod
    async def send(self, order: Order, key: str) -> orchestration.Receipt: ...

    @abstractmethod
    async def check(self) -> str:
        """Say what was reached, or raise the failure. Changes nothing."""

    async def look_up(self, order: Order, key: str) -> orchestration.Receipt | None:
        """None means that the destination answered, and knows nothing of this key."""
        raise orchestration.Unknown("This destination offers no look-up.")

    async def listing(self, ends_after: datetime) -> list[dict[str, Any]] | None:
        """Each `Record` that ends after a time, as JSON. None if no listing is offered."""
        return None


def receipt_for(order: Order, record: Record) -> orchestration.Receipt:
    if fields := order.differences(record):
        held = record.model_dump(mode="json")
        found = ", ".join(f"{field} {held[field]!r:.200}" for field in fields)
        raise orchestration.Mismatch(f"Booking {record.id} is not as ordered: it has {found}.")
    return orchestration.Receipt(record.id, {"status": record.status})
