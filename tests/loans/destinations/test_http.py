import asyncio
import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from uuid import uuid4

import httpx
import pytest

from loans.destinations.config import DestinationConfig
from loans.destinations.transport import Reply, Server
from orchestration import Denied, Invalid, Mismatch, Unavailable, Unknown
from tests.loans.destinations.conftest import BOOKING, order

BOOKED = BOOKING.model_dump(mode="json") | {"id": "B1", "status": "active"}


def reply(status, body=b"", *headers):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    lines = [f"HTTP/1.1 {status} X", f"Content-Length: {len(body)}", *headers]
    return "\r\n".join(lines).encode() + b"\r\n\r\n" + body


@pytest.fixture
def answering(raw_peer, configure):
    async def answering(answer, **table):
        return configure(kind="http", url=await raw_peer(answer), lookup=True, **table)

    return answering


@pytest.mark.parametrize(
    ("fault", "failure", "bookings"),
    [
        ("lose_reply", Unknown, 1),
        ("error_after", Unknown, 1),
        ("garble_reply", Unknown, 1),
        ("wrong_reply", Unknown, 1),
        ("lose_request", Unknown, 0),
        ("error_before", Unknown, 0),
        ("refuse", Invalid, 0),
        ("deny", Denied, 0),
        ("throttle", Unavailable, 0),
    ],
)
async def test_each_fault_gets_its_class_and_a_look_up_tells_the_truth(
    service, configure, fault, failure, bookings
):
    adapter, key = configure(**service.table(lookup=True)), str(uuid4())
    service.fail_next(fault)

    with pytest.raises(failure):
        await adapter.send(order(), key)

    assert sum(entry["key"] == key for entry in service.accepted()) == bookings
    assert bool(await adapter.look_up(order(), key)) == bool(bookings)


async def test_a_request_can_land_after_a_look_up_found_nothing(service, configure):
    adapter, key = configure(**service.table(lookup=True, deduplicates_for=60)), str(uuid4())
    service.fail_next("hold_request")
    with pytest.raises(Unknown):
        await adapter.send(order(), key)

    assert await adapter.look_up(order(), key) is None
    with pytest.raises(Unknown, match="409"):
        await adapter.send(order(), key)
    service.release()
    while service.in_flight():
        await asyncio.sleep(0.01)
    assert await adapter.look_up(order(), key)


@pytest.mark.parametrize(
    "answer",
    [
        *(reply(status, BOOKED) for status in [202, 404, 408, 409, 500, 502, 503]),
        reply(204),
        reply(200, b"<html>Sign in</html>"),
        reply(200, b"[" * 100_000),
        reply(200, b"\xff\x00"),
        reply(200, b"not gzip", "Content-Encoding: gzip"),
        reply(201, BOOKED)[:-5],
        reply(201, BOOKED | {"padding": "x" * 2_000_000}),
        reply(201, BOOKED | {"id": ""}),
        reply(201, BOOKED | {"id": "a\x00b"}),
        reply(201, BOOKED | {"status": "pending"}),
        reply(201, BOOKED | {"units": ["CAM-1"]}),
        reply(201, BOOKED | {"ends_at": "2027-03-03T17:00:00Z"}),
        reply(201, BOOKED | {"ends_at": "2027-03-03T17:00:00"}),
        b"nonsense\r\n\r\n",
    ],
    ids=lambda answer: repr(answer[9:12] + answer[-20:]),
)
async def test_anything_but_the_ordered_booking_is_unknown(answering, answer):
    with pytest.raises(Unknown):
        await (await answering(answer)).send(order(), "key")


async def test_a_booking_matches_in_another_offset_and_order_with_a_numeric_id(answering, raw_peer):
    same = {
        "id": 7,
        "units": BOOKED["units"][::-1],
        "starts_at": "2027-03-01T05:00:00Z",
        "ends_at": "2027-03-03T08:00:00-05:00",
        "extra": True,
    }
    receipt = await (await answering(reply(201, BOOKED | same))).send(order(), "a:b")

    assert receipt.id == "7"
    assert 'Idempotency-Key: "a:b"\r\n' in raw_peer.heads[0]


async def test_a_cancellation_needs_that_booking_cancelled(answering, raw_peer):
    cancelled = BOOKED | {"status": "cancelled", "id": "B/1"}
    for wrong in [BOOKED | {"id": "B/1"}, cancelled | {"id": "B2"}]:
        with pytest.raises(Unknown):
            await (await answering(reply(200, wrong))).send(order("cancel", "B/1"), "key")

    adapter = await answering(reply(200, cancelled))
    assert (await adapter.send(order("cancel", "B/1"), "key")).id == "B/1"
    assert raw_peer.heads[-1].startswith("DELETE /bookings/B%2F1 ")
    with pytest.raises(Invalid):
        await adapter.send(order("cancel", ".."), "key")


async def test_a_redirect_is_not_followed(answering, raw_peer):
    with pytest.raises(Unknown, match="307"):
        await (await answering(reply(307, b"", "Location: /elsewhere"))).send(order(), "key")
    assert len(raw_peer.heads) == 1


async def test_a_reply_that_drips_runs_into_the_deadline(answering):
    async def drip(writer):
        writer.write(b"HTTP/1.1 201 X\r\nContent-Length: 100000\r\n\r\n")
        while True:
            writer.write(b" ")
            await writer.drain()
            await asyncio.sleep(0.02)

    with pytest.raises(Unknown, match="within 1 seconds"):
        await (await answering(drip, timeout=1)).send(order(), "key")


async def test_an_outage_after_a_success_is_still_provably_unsent(booking_service, configure):
    adapter = configure(**booking_service.table())
    await adapter.send(order(), "first")
    booking_service.stop()

    with pytest.raises(Unavailable):
        await adapter.send(order(), "second")
    booking_service.start()
    assert [entry["key"] for entry in booking_service.accepted()] == ["first"]


async def test_retry_after_is_read_as_seconds_or_a_date(answering):
    async def wait_asked_by(header):
        with pytest.raises(Unavailable) as raised:
            await (await answering(reply(429, b"", f"Retry-After: {header}"))).send(order(), "k")
        return raised.value.retry_after

    in_an_hour = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert await wait_asked_by("7") == 7
    assert 3000 < await wait_asked_by(in_an_hour) <= 3600
    assert await wait_asked_by("9" * 400) == 86400
    assert await wait_asked_by("soon") is None


@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (reply(404, {"results": []}), Unknown),
        (reply(200, {}), Unknown),
        (reply(200, {"results": None}), Unknown),
        (reply(200, {"results": [{"id": "B1"}]}), Mismatch),
        (reply(200, {"results": [BOOKED | {"status": "cancelled"}]}), Mismatch),
    ],
    ids=["404", "no results", "null", "half a booking", "cancelled"],
)
async def test_only_an_empty_list_means_not_found(answering, answer, failure):
    with pytest.raises(failure):
        await (await answering(answer)).look_up(order(), "key")


async def test_credentials_are_sent_and_never_quoted(answering, raw_peer):
    adapter = await answering(reply(401, {"detail": "Bad\x00 token s3cret"}), token="s3cret")

    with pytest.raises(Denied) as raised:
        await adapter.send(order(), "key")

    assert "Authorization: Bearer s3cret" in raw_peer.heads[0]
    assert str(raised.value) == "The destination answered 401: Bad token [hidden]"
    assert "s3cret" not in repr(adapter.config)


async def test_a_service_without_a_listing_says_so_and_one_that_is_down_does_not(
    service, configure
):
    adapter = configure(**service.table())
    service.set(listing=False)
    assert await adapter.listing(datetime.now(UTC)) is None

    service.set(down=True)
    with pytest.raises(Unknown, match="503"):
        await adapter.listing(datetime.now(UTC))


def test_retry_after_on_a_503_is_honoured():
    server = Server(DestinationConfig(kind="http", url="http://127.0.0.1:1"))
    failure = server.failure(Reply(503, httpx.Headers({"Retry-After": "120"}), b""))
    assert failure.retry_after == 120
