from datetime import UTC, datetime

import pytest

from orchestration import Denied, Invalid, Mismatch, Unknown
from tests.loans.destinations.conftest import order


@pytest.fixture
def adapter(calendar, configure):
    return configure(**calendar.table)


def edit(calendar, uid, old, new, *, name=None):
    text = calendar.get(f"{uid}.ics").text
    assert old in text
    if name:
        calendar.delete(f"{uid}.ics")
    calendar.put(f"{name or uid}.ics", content=text.replace(old, new)).raise_for_status()


async def test_a_create_replayed_after_the_cancellation_does_not_bring_it_back(adapter, calendar):
    receipt = await adapter.send(order(), "book")
    await adapter.send(order("cancel", receipt.id), "cancel")

    with pytest.raises(Mismatch, match="cancelled"):
        await adapter.send(order(), "book")
    assert "STATUS:CANCELLED" in calendar.get(f"{receipt.id}.ics").text


async def test_an_event_moved_by_hand_is_a_mismatch_and_a_new_title_is_not(adapter, calendar):
    receipt = await adapter.send(order(), "book")
    edit(calendar, receipt.id, "SUMMARY:", "SUMMARY:Urgent ")
    assert await adapter.look_up(order(), "book") == receipt

    edit(calendar, receipt.id, "DTEND:20270303", "DTEND:20270304")
    with pytest.raises(Mismatch, match="ends_at"):
        await adapter.look_up(order(), "book")


async def test_a_change_keeps_what_people_added(adapter, calendar):
    receipt = await adapter.send(order(), "book")
    edit(calendar, receipt.id, "SUMMARY:", "LOCATION:Studio B\r\nSUMMARY:")

    await adapter.send(order("change", receipt.id, ends_at="2027-03-09T10:00Z"), "change")

    event = calendar.get(f"{receipt.id}.ics").text
    assert "LOCATION:Studio B" in event and "DTEND:20270309T100000Z" in event


async def test_a_deleted_event_cannot_be_changed_and_can_be_cancelled(adapter, calendar):
    receipt = await adapter.send(order(), "book")
    calendar.delete(f"{receipt.id}.ics")

    with pytest.raises(Invalid):
        await adapter.send(order("change", receipt.id), "change")
    await adapter.send(order("cancel", receipt.id), "cancel")
    assert "STATUS:CANCELLED" in calendar.get(f"{receipt.id}.ics").text


async def test_a_change_to_an_event_that_is_no_longer_a_booking_is_refused(adapter, calendar):
    receipt = await adapter.send(order(), "book")
    edit(calendar, receipt.id, "DTEND:", "X-WAS-DTEND:")
    edit(calendar, receipt.id, "DTSTART:", "DTSTART;VALUE=DATE:20270302\r\nX-WAS-DTSTART:")

    with pytest.raises(Invalid, match="no longer reads"):
        await adapter.send(order("change", receipt.id), "change")


async def test_a_uid_held_under_another_name_is_unknown(adapter, calendar):
    receipt = await adapter.send(order(), "book")
    edit(calendar, receipt.id, "SUMMARY:", "SUMMARY:", name="renamed")

    with pytest.raises(Unknown, match="409"):
        await adapter.send(order(), "book")


async def test_a_missing_calendar_is_denied_and_proves_no_absence(adapter, calendar):
    calendar.delete("").raise_for_status()

    with pytest.raises(Denied, match="no calendar"):
        await adapter.send(order(), "book")
    with pytest.raises(Denied, match="no calendar"):
        await adapter.look_up(order(), "book")


async def test_a_wrong_password_is_denied(calendar, configure):
    with pytest.raises(Denied):
        await configure(**calendar.table | {"password": "wrong"}).send(order(), "book")


async def test_the_listing_leaves_out_other_peoples_events(adapter, calendar):
    receipt = await adapter.send(order(reason="bell\x07"), "book")
    calendar.put(
        "lunch.ics",
        content="BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:x\nBEGIN:VEVENT\nUID:lunch\n"
        "DTSTAMP:20270101T000000Z\nDTSTART;VALUE=DATE:20270302\nEND:VEVENT\nEND:VCALENDAR\n",
    ).raise_for_status()

    listing = await adapter.listing(datetime(2027, 1, 1, tzinfo=UTC))

    assert [(record["id"], record["reason"]) for record in listing] == [(receipt.id, "bell\x07")]
