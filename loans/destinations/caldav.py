"""A CalDAV calendar with one event per booking. Every write is conditional, and none deletes."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5
from xml.etree import ElementTree

from loans.destinations.contract import Adapter, Order, receipt_for
from loans.destinations.events import Event
from loans.destinations.transport import LARGEST_LISTING, Reply, Server
from orchestration import Denied, Invalid, Mismatch, Receipt, Unavailable, Unknown

CALDAV = "urn:ietf:params:xml:ns:caldav"
XML = {"Content-Type": "application/xml; charset=utf-8"}
WHAT_IS_IT = '<propfind xmlns="DAV:"><prop><resourcetype/></prop></propfind>'
EVENTS_AFTER = f"""<calendar-query xmlns="{CALDAV}" xmlns:d="DAV:">
<d:prop><calendar-data/></d:prop><filter><comp-filter name="VCALENDAR"><comp-filter name="VEVENT">
<time-range start="%s"/></comp-filter></comp-filter></filter></calendar-query>"""


class Calendar(Adapter):
    @property
    def server(self) -> Server:
        return Server(self.config)

    async def send(self, order: Order, key: str) -> Receipt:
        uid = _uid(order, key)
        event, condition = Event(), {"If-None-Match": "*"}
        if order.action != "book":
            try:
                found = await self._fetch(uid)
            except Unknown as error:
                raise Unavailable(f"The event could not be read first. {error}") from None
            if found and key in found[0].keys:
                return receipt_for(order, found[0].record())
            if order.action == "change":
                _require_active(found and found[0])
            if found:
                event, condition = found[0], {"If-Match": found[1]}

        reply = await self.server.call(
            "PUT",
            _path(uid),
            headers={"Content-Type": "text/calendar; charset=utf-8", **condition},
            content=event.after(order, key, uid),
        )
        if reply.status in {200, 201, 204}:
            return Receipt(uid, {"status": order.status})
        if reply.status == 412:
            # Given whatever the body was, so only the event itself says whose write came first.
            try:
                receipt = await self.look_up(order, key)
            except (Unavailable, Denied, Invalid) as error:
                raise Unknown(f"The event exists, but could not be read. {error}") from None
            if receipt:
                return receipt
            raise Unavailable("The event changed while it was being written.")
        if reply.status in {404, 409}:
            # Either no such calendar, or this UID exists under another name.
            await self.check()
        raise self.server.failure(reply)

    async def look_up(self, order: Order, key: str) -> Receipt | None:
        found = await self._fetch(_uid(order, key))
        if found and key in found[0].keys:
            return receipt_for(order, found[0].record())
        if found and order.action == "book":
            raise Mismatch("The calendar holds another event under this booking's name.")
        return None

    async def listing(self, ends_after: datetime) -> list[dict[str, Any]]:
        reply = await self.server.call(
            "REPORT",
            "/",
            headers={**XML, "Depth": "1"},
            content=EVENTS_AFTER % f"{ends_after.astimezone(UTC):%Y%m%dT%H%M%SZ}",
            limit=LARGEST_LISTING,
        )
        entries = self._multistatus(reply).iter(f"{{{CALDAV}}}calendar-data")
        events = (Event(entry.text or "") for entry in entries)
        return [event.record().model_dump(mode="json") for event in events if event.keys]

    async def check(self) -> str:
        reply = await self.server.call(
            "PROPFIND", "/", headers={**XML, "Depth": "0"}, content=WHAT_IS_IT
        )
        if reply.status == 404 or self._multistatus(reply).find(f".//{{{CALDAV}}}calendar") is None:
            raise Denied(f"There is no calendar at {self.server.url}/.")
        return f"{self.server.url}/ is a calendar, and it can be read."

    async def _fetch(self, uid: str) -> tuple[Event, str] | None:
        reply = await self.server.call("GET", _path(uid))
        if reply.status == 404:
            # A calendar that is gone answers 404 too, and that says nothing about the event.
            await self.check()
            return None
        if reply.status != 200 or "ETag" not in reply.headers:
            raise self.server.failure(reply)
        return Event(reply.content), reply.headers["ETag"]

    def _multistatus(self, reply: Reply) -> ElementTree.Element:
        if reply.status != 207:
            raise self.server.failure(reply)
        try:
            return ElementTree.fromstring(reply.content)
        except ElementTree.ParseError:
            raise Unknown("The calendar's reply is not XML.") from None


def _require_active(event: Event | None) -> None:
    try:
        if event is None or event.record().status != "active":
            raise Invalid("Someone has deleted or cancelled this booking in the calendar.")
    except Mismatch as changed:
        # Nothing has been written, so the outcome is known.
        raise Invalid(str(changed.evidence)) from None


def _uid(order: Order, key: str) -> str:
    """The key fixes the event's name, so that a repeated create meets the first."""
    if order.action == "book":
        return str(uuid5(NAMESPACE_URL, f"lendwright:{key}"))
    return order.booking_id


def _path(uid: str) -> str:
    return f"/{quote(uid, safe='')}.ics"
