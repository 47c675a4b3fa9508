from contextlib import nullcontext
from datetime import datetime, timedelta

import pytest
import time_machine
from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import timezone

from approvals.models import Notice
from loans.actions.custody import hand_over, swap, take_back
from loans.actions.equipment import take_out_of_service
from loans.actions.people import deactivate
from loans.actions.requests import cancel, revise
from loans.chores import release_no_shows, remind_borrowers
from loans.models import Claim, Custody, Downtime, Unit
from loans.status import status_of
from loans.terms import Ask
from loans.threats import threats, warn_desk
from orchestration.effects.actions import resolve
from orchestration.models import Operation
from orchestration.refusals import Conflict
from tests.support.desk import approve, ask, at, booked, booked_from_now, lines, settled

pytestmark = pytest.mark.usefixtures("shelf")


def hours(n):
    return timezone.now().replace(microsecond=0) + timedelta(hours=n)


def claimed(loan):
    return sorted(loan.claims.values_list("unit__tag", flat=True))


@pytest.fixture
def out(cast):
    def lend(*items):
        return settled(hand_over(cast.desk, booked_from_now(cast.owner, *items).reference))

    return lend


def test_handing_over_and_taking_back_twice_has_one_effect(cast, out):
    loan = out("EOS 90D")
    hand_over(cast.desk, loan.reference)
    assert (loan.state, Custody.objects.count()) == ("on_loan", 1)
    assert len(take_back(cast.desk, ["cam-1"])) == 1
    assert take_back(cast.desk, ["CAM-1"]) == []
    assert settled(loan).state == "returned" and not Claim.objects.exists()


def test_only_the_desk_hands_over_and_only_what_is_booked_and_due(cast):
    with pytest.raises(PermissionDenied):
        hand_over(cast.owner, booked_from_now(cast.owner).reference)
    for loan in (ask(cast.owner), booked(cast.owner, start=at(5))):
        with pytest.raises(Conflict):
            hand_over(cast.desk, loan.reference)


def test_a_loan_that_is_out_cannot_be_cancelled_or_lose_its_units(cast, out):
    loan = out("EOS 90D", "MK190X3")
    with pytest.raises(Conflict):
        cancel(cast.owner, loan.reference)
    with pytest.raises(ValidationError, match="still out"):
        revise(cast.owner, loan.reference, Ask(items=lines("EOS 90D")))


@pytest.mark.parametrize("in_ledger", [True, False])
def test_a_returned_item_does_not_block_extending_the_rest(cast, out, outside, in_ledger):
    service = None if in_ledger else outside()
    loan = out("EOS 90D", "MK190X3")
    take_back(cast.desk, ["TRI-1"])
    settled(loan)
    booked(cast.colleague, "MK190X3", start=hours(1), end=hours(30))

    until = hours(20)
    loan = approve(settled(revise(cast.owner, loan.reference, Ask(ends_at=until))))

    assert (loan.state, loan.ends_at, claimed(loan)) == ("on_loan", until, ["CAM-1"])
    assert loan.custodies.get(back_at=None).due_at == until
    if service:
        assert sorted(booking["units"] for booking in service.bookings()) == [["CAM-1"], ["TRI-1"]]


def test_a_return_reaches_the_outside_record_while_a_change_awaits_review(cast, out, outside):
    service = outside()
    loan = out("EOS 90D", "MK190X3")
    loan = settled(revise(cast.owner, loan.reference, Ask(ends_at=hours(20))))

    take_back(cast.desk, ["TRI-1"])

    assert claimed(settled(loan)) == service.bookings()[0]["units"] == ["CAM-1"]
    loan = approve(loan)
    assert (loan.change, claimed(loan), service.bookings()[0]["units"]) == (None, *[["CAM-1"]] * 2)


def test_an_early_return_shortens_the_outside_record_before_it_frees_the_unit(cast, out, outside):
    service = outside()
    loan = out("MK190X3")
    with time_machine.travel(hours(1)):
        take_back(cast.desk, ["TRI-1"])
        assert claimed(loan) == ["TRI-1"]
        loan = settled(loan)
    assert claimed(loan) == []
    assert datetime.fromisoformat(service.bookings()[0]["ends_at"]) == loan.returned_at


def test_scanning_another_unit_of_the_model_swaps_it_in(cast, outside):
    service = outside()
    loan = settled(hand_over(cast.desk, booked_from_now(cast.owner).reference, ["CAM-2"]))
    assert claimed(loan) == service.bookings()[0]["units"] == ["CAM-2"]
    with pytest.raises(Conflict):
        hand_over(cast.desk, loan.reference, ["TRI-1"])


def test_a_swap_respects_other_bookings_and_named_tags(cast):
    named = booked(cast.owner, {"tag": "CAM-1"})
    with pytest.raises(Conflict, match="by tag"):
        swap(cast.desk, named.reference, "CAM-1")
    with pytest.raises(Conflict, match="not free"):
        swap(cast.desk, booked(cast.colleague).reference, "CAM-2", "CAM-1")


def test_exchanging_a_unit_that_is_out_keeps_the_loan_whole(cast, out):
    loan = swap(cast.desk, out("EOS 90D").reference, "CAM-1")
    loan = approve(settled(revise(cast.owner, loan.reference, Ask(ends_at=hours(9)))))
    assert (loan.state, claimed(loan), loan.change) == ("on_loan", ["CAM-2"], None)


def test_a_damaged_return_takes_the_unit_out_and_warns_of_the_next_booking(cast, out):
    out("EOS 90D")
    later = booked(cast.colleague)
    take_back(cast.desk, ["CAM-1"], "damaged", "Cracked screen")
    warn_desk()

    assert Downtime.objects.get().cause == "damaged"
    (threat,) = threats()
    assert (threat.loan, threat.cause, threat.substitute.tag) == (later, "downtime", "CAM-2")
    assert Notice.objects.filter(user=cast.desk, code="loan.notice.threatened").count() == 1
    swap(cast.desk, later.reference, "CAM-1")
    assert threats() == []


def test_an_overdue_unit_is_neither_available_nor_handed_over(cast, out):
    late = out("MK190X3")
    following = booked(cast.colleague, "MK190X3", start=hours(5), end=hours(8))
    with time_machine.travel(hours(5)):
        assert "overdue" in status_of(late).reason
        assert ask(cast.outsider, "MK190X3", start=at(30)).why == "loan.unavailable"
        assert threats()[0].cause == "overdue"
        with pytest.raises(Conflict, match="still out"):
            hand_over(cast.desk, following.reference)
        take_back(cast.desk, ["TRI-1"])
        assert hand_over(cast.desk, following.reference).state == "on_loan"


def test_a_pool_gives_whichever_unit_is_on_the_shelf(cast, out):
    out("HDMI 5m")
    following = booked(cast.colleague, "HDMI 5m", start=hours(5), end=hours(8))
    with time_machine.travel(hours(5)):
        assert claimed(hand_over(cast.desk, following.reference)) == ["POOL-2"]


def test_a_unit_imported_as_checked_out_is_free_once_it_is_scanned_in(cast):
    Custody.objects.create(unit=Unit.objects.get(tag="TRI-1"), holder_name="Thea")
    assert ask(cast.owner, "MK190X3").why == "loan.unavailable"
    take_back(cast.desk, ["TRI-1"])
    booked(cast.owner, "MK190X3")


def test_a_hand_over_during_an_outage_needs_a_reason_and_stays_uncertain(cast, outside):
    service = outside()
    service.fail_next("lose_reply")
    loan = approve(ask(cast.owner, start=hours(0), end=hours(4)))
    with pytest.raises(ValidationError):
        hand_over(cast.desk, loan.reference)

    loan = hand_over(cast.desk, loan.reference, reason="The lecture starts now")

    assert (loan.state, loan.receipt) == ("on_loan", None)
    assert "has not confirmed" in status_of(loan).reason
    resolve(Operation.objects.get().pk, cast.admin, "happened", service.bookings()[0]["id"], "Seen")
    loan = settled(loan)
    assert (loan.state, claimed(loan), status_of(loan).tone) == ("on_loan", ["CAM-1"], "success")


def test_a_no_show_is_released_for_others(cast, rules):
    rules(no_show_grace=timedelta(minutes=5))
    absent = booked(cast.owner, "MK190X3", start=at(1, 16), end=at(1, 18))
    with time_machine.travel(at(1, 16, 4)):
        release_no_shows()
        assert settled(absent).state == "confirmed"
    with time_machine.travel(at(1, 16, 10)):
        release_no_shows()
        assert settled(absent).state == "cancelled"
        booked(cast.colleague, "MK190X3", start=at(1, 16, 20), end=at(1, 17))


def test_reminders_go_once_and_only_for_what_is_out(cast, out):
    out("EOS 90D")
    overdue = out("MK190X3")
    take_back(cast.desk, ["CAM-1"])
    for moment in (1, 1, 9, 9):
        with time_machine.travel(hours(moment)):
            remind_borrowers()
    reminders = Notice.objects.filter(code__regex="due_soon|overdue").order_by("pk")
    assert [(notice.code, notice.reference) for notice in reminders] == [
        ("loan.notice.due_soon", overdue.reference),
        ("loan.notice.overdue", overdue.reference),
    ]


def test_deactivating_lists_what_is_held_and_cancels_the_rest(cast, out):
    held, future, waiting = out("MK190X3"), booked(cast.owner), ask(cast.owner)
    assert [custody.unit.tag for custody in deactivate(cast.admin, cast.owner)] == ["TRI-1"]
    assert [settled(loan).state for loan in (held, future, waiting)] == [
        "on_loan",
        "cancelled",
        "cancelled",
    ]
    with pytest.raises(Conflict):
        deactivate(cast.admin, cast.admin)


@pytest.mark.parametrize("obstacle", ["damaged", "booked", None])
def test_a_swap_on_an_overdue_loan_gives_out_only_a_unit_that_is_free_now(cast, obstacle):
    with time_machine.travel(timezone.now()) as clock:
        loan = booked_from_now(cast.owner, hours=1)
        hand_over(cast.desk, loan.reference)
        clock.shift(timedelta(hours=3))
        if obstacle == "damaged":
            take_out_of_service(cast.desk, Unit.objects.get(tag="CAM-2").pk, cause="damaged")
        elif obstacle == "booked":
            booked_from_now(cast.colleague)
        with pytest.raises(Conflict) if obstacle else nullcontext():
            swap(cast.desk, loan.reference, "CAM-1")
    assert Custody.objects.get(back_at=None).unit.tag == ("CAM-1" if obstacle else "CAM-2")
