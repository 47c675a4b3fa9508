"""A booking service that speaks the HTTP contract in docs/destinations.md."""

from datetime import datetime
from typing import Any
from urllib.parse import quote
from uuid import uuid4

from pydantic import BaseModel, ValidationError

from loans.destinations.contract import Adapter, Order, Record, receipt_for
from loans.destinations.transport import LARGEST_LISTING, Reply, Server
from orchestration import Invalid, Mismatch, Receipt, Unknown

METHODS = {"book": "POST", "change": "PUT", "cancel": "DELETE"}
NOT_OFFERED = {400, 404, 405, 422, 501}


class Results(BaseModel):
    results: list[dict[str, Any]]


class BookingService(Adapter):
    @property
    def server(self) -> Server:
        return Server(self.config)

    async def send(self, order: Order, key: str) -> Receipt:
        reply = await self.server.call(
            METHODS[order.action],
            _path(order),
            headers={"Idempotency-Key": f'"{_wire_key(key)}"'},
            json=None if order.action == "cancel" else order.booking.model_dump(mode="json"),
        )
        if reply.status not in ({200, 201} if order.action == "book" else {200}):
            raise self.server.failure(reply)
        try:
            return receipt_for(order, Record.model_validate_json(reply.content))
        except ValidationError:
            raise Unknown(f"The destination answered {reply.status} without a booking.") from None
        except Mismatch as mismatch:
            raise Unknown(self.server.quote(str(mismatch))) from None

    async def look_up(self, order: Order, key: str) -> Receipt | None:
        match await self._acted_on(key):
            case []:
                return None
            case [found]:
                try:
                    return receipt_for(order, Record.model_validate(found))
                except ValidationError:
                    raise Mismatch("The key is known, but its record is not a booking.") from None
            case several:
                ids = self.server.quote(", ".join(str(found.get("id")) for found in several))
                raise Mismatch(f"This key acted on {len(several)} bookings: {ids}.")

    async def listing(self, ends_after: datetime) -> list[dict[str, Any]] | None:
        reply = await self.server.call(
            "GET", "/bookings", params={"ends_after": ends_after.isoformat()}, limit=LARGEST_LISTING
        )
        if reply.status in NOT_OFFERED:
            return None
        try:
            return [Record.model_validate(r).model_dump(mode="json") for r in self._results(reply)]
        except ValidationError:
            raise Unknown("The listing holds something that is not a booking.") from None

    async def check(self) -> str:
        unused_key = f"check-{uuid4()}"
        if self.config.lookup:
            if await self._acted_on(unused_key):
                raise Unknown("A look-up of a key that was never used found bookings.")
            return f"{self.server.url} answers, and its look-up works."
        reply = await self.server.call("GET", "/bookings", params={"key": unused_key})
        if reply.status != 200 and reply.status not in NOT_OFFERED:
            raise self.server.failure(reply)
        return f"{self.server.url} answers."

    async def _acted_on(self, key: str) -> list[dict[str, Any]]:
        reply = await self.server.call("GET", "/bookings", params={"key": _wire_key(key)})
        return self._results(reply)

    def _results(self, reply: Reply) -> list[dict[str, Any]]:
        if reply.status != 200:
            raise self.server.failure(reply)
        try:
            return Results.model_validate_json(reply.content).results
        except ValidationError:
            raise Unknown("The destination answered 200 without a list of results.") from None


def _path(order: Order) -> str:
    if order.action == "book":
        return "/bookings"
    # An empty id, "." or ".." would address the collection or its parent.
    if not order.booking_id.strip("."):
        raise Invalid("The destination's id for this booking is not known.")
    return f"/bookings/{quote(order.booking_id, safe='')}"


def _wire_key(key: str) -> str:
    """A quoted header string holds only printable ASCII, and no bare quote or backslash."""
    return quote(key, safe=" !#$&'()*+,/:;<=>?@[]^`{|}")
