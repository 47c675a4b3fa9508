"""Staff, supervisor and administrator in browsers, against a real desk and a booking service."""

from playwright.sync_api import expect

from tests.support.browser import assert_accessible, fill_live
from tests.support.desk import at
from tests.support.stack import Stack


def test_a_lost_reply_is_shown_settled_by_a_person_and_booked_once(booking_service, new_page):
    staff, supervisor, administrator = new_page(), new_page(), new_page()
    with Stack(destinations={"booking": booking_service.table()}) as stack:
        stack.stock().up()

        stack.sign_in(staff, "owner")
        staff.get_by_role("link", name="New request").click()
        fill_live(staff, "From", at(2).date().isoformat())
        staff.get_by_role("button", name="Add Canon EOS 90D").click()
        fill_live(staff, "What is it for?", "Open day")
        staff.get_by_role("button", name="Check your answers").click()
        assert_accessible(staff)
        staff.get_by_role("button", name="Send the request").click()
        loan = staff.locator("#loan")
        expect(loan).to_have_attribute("data-state", "ready_for_review")

        booking_service.fail_next("lose_reply")
        stack.sign_in(supervisor, "supervisor")
        supervisor.get_by_role("link", name="Inbox").click()
        supervisor.get_by_role("link", name="Canon EOS 90D").click()
        supervisor.get_by_role("button", name="Approve version 1").click()

        expect(loan).to_contain_text("We are checking whether the booking was recorded.")
        expect(loan).to_have_attribute("data-state", "reconciling")
        assert_accessible(staff)
        (booking,) = booking_service.bookings()

        stack.sign_in(administrator, "admin")
        administrator.get_by_role("navigation").get_by_role("link", name="Reconciliation").click()
        administrator.get_by_role("link", name="Canon EOS 90D").click()
        administrator.get_by_role("radio", name="It happened").check()
        administrator.get_by_label("Receipt").fill(booking["id"])
        administrator.get_by_label("Evidence").fill("It is on the booking service's own page.")
        administrator.get_by_role("button", name="Record the finding").click()

        expect(loan).to_have_attribute("data-state", "confirmed")
        expect(staff.locator("#details")).to_contain_text(booking["id"])
        assert booking_service.bookings("active") == [booking]
        assert len(booking_service.accepted()) == 1

        staff.get_by_role("link", name="Cancel the loan").click()
        staff.get_by_role("button", name="Cancel the loan").click()
        expect(loan).to_have_attribute("data-state", "cancelled")
        assert [each["status"] for each in booking_service.bookings()] == ["cancelled"]
