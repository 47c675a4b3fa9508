import asyncio
import socket
import subprocess
import sys
import time
from contextlib import suppress
from uuid import uuid4

import httpx
import pytest

from loans.destinations import BookingBody, Order, adapter
from tests.support.booking_service import BookingService
from tests.support.ports import free_port

CALENDAR_ACCOUNT = {"username": "desk", "password": "calendar-secret"}
BOOKING = BookingBody(
    reference="LN-AAAAA-BBBBB",
    borrower="ليلى O'Neil, Jr.",
    units=["CAM-1", "TRI;1"],
    starts_at="2027-03-01T09:00:00.750+04:00",
    ends_at="2027-03-03T17:00:00+04:00",
    reason='Film "day one";\r\nEND:VEVENT\r\n.\r\nback\\n, slash',
)


def order(action="book", booking_id="", **changes):
    booking = BookingBody.model_validate(BOOKING.model_dump() | changes)
    return Order(action=action, booking_id=booking_id, booking=booking)


@pytest.fixture
def configure(settings):
    def configure(**table):
        settings.LOANS_DESTINATIONS = {"booking": table}
        return adapter("booking")

    return configure


@pytest.fixture(scope="package")
def shared_service(tmp_path_factory):
    with BookingService(tmp_path_factory.mktemp("service") / "bookings.sqlite") as service:
        yield service


@pytest.fixture
def service(shared_service):
    """One process for all these tests, since starting it costs more than any of them."""
    shared_service.set(next=[], down=False, token="", listing=True, rates={})
    return shared_service


@pytest.fixture(scope="package")
def radicale(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("radicale"), free_port()
    (folder / "users").write_text("{username}:{password}\n".format(**CALENDAR_ACCOUNT))
    (folder / "config").write_text(
        f"[server]\nhosts = 127.0.0.1:{port}\n[logging]\nlevel = critical\n"
        f"[storage]\nfilesystem_folder = {folder}/store\n"
        f"[auth]\ntype = htpasswd\nhtpasswd_filename = {folder}/users\n"
        "htpasswd_encryption = plain\ndelay = 0\n"
    )
    with subprocess.Popen([sys.executable, "-m", "radicale", "-C", folder / "config"]) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture
def calendar(radicale):
    """A client for a new, empty calendar, as a person's calendar program would be."""
    url = f"{radicale}/desk/{uuid4().hex}/"
    auth = tuple(CALENDAR_ACCOUNT.values())
    with httpx.Client(base_url=url, auth=auth, trust_env=False, timeout=30) as client:
        client.request("MKCALENDAR", "").raise_for_status()
        client.table = {"kind": "caldav", "url": url, **CALENDAR_ACCOUNT}
        yield client


@pytest.fixture
async def raw_peer():
    """Serves each request with a coroutine that writes whatever bytes it likes."""
    servers = []

    async def start(reply):
        async def serve(reader, writer):
            with suppress(ConnectionError, asyncio.IncompleteReadError):
                head = await reader.readuntil(b"\r\n\r\n")
                start.heads.append(head.decode())
                length = head.lower().partition(b"content-length:")[2].split(b"\r")[0]
                await reader.readexactly(int(length or 0))
                await reply(writer) if callable(reply) else writer.write(reply)
                await writer.drain()
            writer.close()

        servers.append(await asyncio.start_server(serve, "127.0.0.1", 0))
        return f"http://127.0.0.1:{servers[-1].sockets[0].getsockname()[1]}"

    start.heads = []
    yield start
    for server in servers:
        server.close()
