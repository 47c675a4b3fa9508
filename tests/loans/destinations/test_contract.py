"""What every destination owes, checked against its real peer."""

from datetime import UTC, datetime
from itertools import product
from types import SimpleNamespace
from uuid import uuid4

import pytest

from orchestration import Mismatch, Unavailable, Unknown
from tests.loans.destinations.conftest import order
from tests.support.odd_service import OddService
from tests.support.ports import free_port

PROMISES = [
    {"lookup": lookup, "settles_within": settles, "deduplicates_for": remembers}
    for lookup, settles, remembers in product([False, True], [None, 5], [None, 3600])
]
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


@pytest.fixture
def odd_service():
    with OddService() as service:
        yield service


@pytest.fixture(params=[*PROMISES, "odd", "caldav", "smtp"], ids=str)
def peer(request, configure):
    """`.adapter`, and `.held()`: the status of each booking or message, by the peer's own word."""
    reference = f"LN-{uuid4().hex[:8]}"
    if request.param == "caldav":
        calendar = request.getfixturevalue("calendar")
        table = calendar.table

        def held():
            events = calendar.get("").text.split("\nBEGIN:VEVENT")[1:]
            return ["cancelled" if "STATUS:CANCELLED" in e else "active" for e in events]
    elif request.param == "odd":
        odd = request.getfixturevalue("odd_service")
        table = {"kind": "http", "url": odd.url, "lookup": True}

        def held():
            return [booking["status"] for booking in odd.bookings]
    elif request.param == "smtp":
        request.getfixturevalue("database")
        mail = request.getfixturevalue("mail_server")
        table = {"kind": "smtp", "to": "technician@example.org"}

        def held():
            subjects = [message["Subject"] for message in mail.messages]
            status = "cancelled" if any("Cancelled" in s for s in subjects) else "active"
            return [status for subject in subjects if "Please arrange" in subject]
    else:
        service = request.getfixturevalue("service")
        table = service.table(**request.param)

        def held():
            return [b["status"] for b in service.bookings() if b["reference"] == reference]

    adapter = configure(**table)
    return SimpleNamespace(
        adapter=adapter,
        promises=adapter.destination,
        table=table,
        held=held,
        reference=reference,
        order=lambda *args, **changes: order(*args, reference=reference, **changes),
        key=lambda name: f'{reference}:{name} "توصيل"',
    )


async def test_a_booking_is_made_changed_and_cancelled_with_a_receipt_for_each(peer):
    async def carry_out(wanted, key):
        if peer.promises.lookup:
            assert await peer.adapter.look_up(wanted, key) is None
        receipt = await peer.adapter.send(wanted, key)
        if peer.promises.lookup:
            assert await peer.adapter.look_up(wanted, key) == receipt
        if peer.promises.deduplicates_for:
            assert await peer.adapter.send(wanted, key) == receipt
        return receipt.id

    assert await peer.adapter.check()
    assert peer.held() == []

    booking_id = await carry_out(peer.order(), peer.key("book"))
    assert peer.held() == ["active"]

    longer = peer.order("change", booking_id, ends_at="2027-03-05T13:00Z", units=["CAM-2"])
    booking_id = await carry_out(longer, peer.key("change"))
    assert peer.held() == ["active"]
    if (listing := await peer.adapter.listing(LONG_AGO)) is not None:
        [listed] = [record for record in listing if record["reference"] == peer.reference]
        assert (listed["id"], listed["units"]) == (booking_id, ["CAM-2"])
        assert listed["reason"] == longer.booking.reason
        assert datetime.fromisoformat(listed["ends_at"]) == longer.booking.ends_at
        assert await peer.adapter.listing(datetime(2028, 1, 1, tzinfo=UTC)) == []

    await carry_out(peer.order("cancel", booking_id), peer.key("cancel"))
    assert peer.held() == ["cancelled"]


async def test_a_repeat_is_harmless_only_where_that_is_promised(peer):
    wanted, key = peer.order(), peer.key("book")
    await peer.adapter.send(wanted, key)
    await peer.adapter.send(wanted, key)

    assert len(peer.held()) == (1 if peer.promises.deduplicates_for else 2)
    if not peer.promises.lookup:
        with pytest.raises(Unknown):
            await peer.adapter.look_up(wanted, key)
    elif peer.promises.deduplicates_for:
        with pytest.raises(Mismatch, match="units"):
            await peer.adapter.look_up(peer.order(units=["CAM-9"]), key)
    else:
        with pytest.raises(Mismatch, match="2 bookings"):
            await peer.adapter.look_up(wanted, key)


@pytest.mark.parametrize("peer", [PROMISES[-1], "caldav", "smtp"], indirect=True, ids=str)
async def test_a_refused_connection_is_provably_unsent(peer, configure, settings):
    if "url" in peer.table:
        peer.adapter = configure(**peer.table | {"url": f"http://127.0.0.1:{free_port()}"})
    else:
        settings.ORCHESTRATION_MAIL = settings.ORCHESTRATION_MAIL | {"port": free_port()}

    with pytest.raises(Unavailable):
        await peer.adapter.send(peer.order(), peer.key("book"))
    with pytest.raises(Unavailable):
        await peer.adapter.check()
    assert peer.held() == []
