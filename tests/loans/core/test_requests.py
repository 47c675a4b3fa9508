from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404

from approvals.models import Proposal
from loans.actions.requests import accept_suggestion, answer, cancel, revise, submit
from loans.chores import expire_requests, take_up_abandoned_work
from loans.models import Booking, Claim, Kit, Loan
from loans.questions import questions_of
from loans.status import status_of
from loans.terms import Ask
from orchestration import controls
from orchestration.models import AuditEntry
from orchestration.refusals import Conflict, KeyReused
from orchestration.wording import say
from tests.support.desk import approve, ask, at, booked, give, lines, settled

pytestmark = pytest.mark.usefixtures("shelf")


def camera(**changes):
    fields = {"items": lines("EOS 90D"), "starts_at": at(2), "ends_at": at(3), "reason": "Talk"}
    return Ask(**fields | changes)


def test_an_approved_request_is_booked_in_the_ledger_with_a_receipt(cast):
    loan = ask(cast.owner, {"model": "eos 90d", "quantity": 2}, {"tag": "tri-1"})
    assert loan.state == "ready_for_review"
    assert not Claim.objects.exists()

    loan = approve(loan)

    assert loan.state == "confirmed"
    assert loan.receipt.operation.approval_id == str(loan.request.proposal_id)
    assert {claim.unit.tag for claim in loan.claims.all()} == {"CAM-1", "CAM-2", "TRI-1"}
    assert loan.bookings.get().status == "live"
    for entry in AuditEntry.objects.filter(reference=loan.reference):
        assert say(entry.code, entry.data) != entry.code


def test_a_repeated_submission_is_one_loan_and_two_similar_ones_are_two(cast):
    first = submit(cast.owner, camera(), key="one")
    assert submit(cast.owner, camera(), key="one") == first
    assert submit(cast.owner, camera(), key="two") != first
    assert submit(cast.colleague, camera(), key="one") != first
    with pytest.raises(KeyReused):
        submit(cast.owner, camera(reason="Other"), key="one")
    assert Loan.objects.count() == 3


@pytest.mark.parametrize(
    ("field", "changes"),
    [
        ("ends_at", {"ends_at": at(1)}),
        ("ends_at", {"ends_at": at(2)}),
        ("ends_at", {"ends_at": None}),
        ("ends_at", {"ends_at": datetime(9999, 12, 31, 23, tzinfo=UTC)}),
        ("starts_at", {"starts_at": at(-1)}),
        ("items", {"items": []}),
        ("items", {"items": lines("Hasselblad")}),
        ("items", {"items": lines("EOS\0")}),
        ("items", {"items": [{"tag": "CAM-9"}]}),
        ("items", {"items": [{"tag": "CAM-1", "quantity": 2}]}),
        ("items", {"items": [{"model": "EOS 90D", "quantity": 0}]}),
        ("items", {"items": [{"model": "EOS 90D", "quantity": 10**12}]}),
        ("reason", {"reason": "a\0b"}),
        ("text", {"text": "x" * 5000}),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(cast, field, changes):
    with pytest.raises(ValidationError) as refusal:
        submit(cast.owner, camera(**changes))
    assert list(refusal.value.message_dict) == [field]
    assert not Loan.objects.exists()


def test_a_kit_is_expanded_into_its_models(cast, shelf):
    kit = Kit.objects.create(name="Interview")
    kit.items.create(model=shelf.camera)
    kit.items.create(model=shelf.cable, quantity=2)
    loan = ask(cast.owner, {"kit": "interview"}, "HDMI 5m")
    assert {item["model"]: item["quantity"] for item in loan.items} == {"EOS 90D": 1, "HDMI 5m": 3}


def test_touching_periods_are_accepted_and_an_overlap_is_not(cast):
    booked(cast.owner, "MK190X3", start=at(2, 10), end=at(2, 11))
    booked(cast.colleague, "MK190X3", start=at(2, 11), end=at(2, 12))
    third = ask(cast.outsider, "MK190X3", start=at(2, 10, 59), end=at(2, 11, 30))
    assert (third.state, third.why) == ("needs_information", "loan.unavailable")


def test_an_offered_alternative_can_be_taken_as_it_is(cast):
    booked(cast.owner, "MK190X3")
    loan = ask(cast.colleague, "MK190X3")
    (question,) = questions_of(loan.request)
    _label, offer = question.options[0]

    moved = Ask(**{name: datetime.fromisoformat(value) for name, value in offer.items()})
    loan = approve(settled(answer(cast.colleague, loan.reference, moved)))

    assert (loan.state, loan.starts_at) == ("confirmed", at(3))


def test_an_edit_after_approval_needs_its_own_and_nothing_is_sent(cast, outside):
    service = outside()
    loan = ask(cast.owner)
    give(loan, "approve")

    loan = settled(revise(cast.owner, loan.reference, Ask(ends_at=at(5))))

    assert (loan.state, loan.request.proposal.version) == ("ready_for_review", 2)
    assert not service.requests("book")
    assert approve(loan).state == "confirmed"
    assert datetime.fromisoformat(service.bookings()[0]["ends_at"]) == at(5)


def test_an_edit_that_changes_nothing_keeps_the_version(cast):
    loan = ask(cast.owner)
    settled(revise(cast.owner, loan.reference, Ask(items=lines("eos 90d"), reason="Open day")))
    assert Proposal.objects.count() == 1


def test_an_edit_from_a_stale_page_is_refused_but_its_repeat_is_harmless(cast):
    loan = ask(cast.owner)
    seen = loan.latest.pk
    revise(cast.owner, loan.reference, Ask(reason="First"), seen=seen)
    revise(cast.owner, loan.reference, Ask(reason="First"), seen=seen)
    with pytest.raises(Conflict):
        revise(cast.owner, loan.reference, Ask(reason="Second"), seen=seen)
    assert loan.requests.count() == 2


def test_only_those_concerned_may_touch_a_loan(cast):
    loan = ask(cast.owner)
    with pytest.raises(Http404):
        cancel(cast.colleague, loan.reference)
    with pytest.raises(PermissionDenied):
        revise(cast.supervisor, loan.reference, Ask(reason="Mine now"))


def test_a_request_on_someones_behalf_goes_to_the_borrowers_supervisor(cast):
    loan = ask(cast.owner, borrower=cast.outsider)
    with pytest.raises(PermissionDenied):
        give(loan, "approve", by=cast.supervisor)
    assert approve(loan, by=cast.other_supervisor).state == "confirmed"


def test_a_rejection_is_final_and_carries_its_reason(cast):
    loan = ask(cast.owner)
    give(loan, "reject", comment="Use the studio")
    loan = settled(loan)
    assert loan.state == "rejected"
    assert "Use the studio" in status_of(loan).reason
    with pytest.raises(Conflict):
        revise(cast.owner, loan.reference, Ask(reason="Please"))


def test_accepted_suggestions_become_the_requesters_own_version(cast):
    loan = ask(cast.owner, {"model": "EOS 90D", "quantity": 2})
    suggestion = {"model": "eos 90d", "quantity": 1, "ends_at": at(2, 16).isoformat()}
    give(loan, "request_changes", comment="Less", suggestion=suggestion)

    loan = settled(accept_suggestion(cast.owner, loan.reference))

    assert (loan.items[0]["quantity"], loan.ends_at) == (1, at(2, 16))
    assert approve(loan).state == "confirmed"


@pytest.mark.parametrize(
    ("asked", "suggestion", "expected"),
    [
        (["HDMI 5m"], {"quantity": 2}, {"HDMI 5m": 2}),
        (["EOS 90D", "MK190X3"], {"model": "tripod", "quantity": 0}, {"EOS 90D": 1}),
        (["EOS 90D"], {"model": "hdmi", "quantity": 2}, {"EOS 90D": 1, "HDMI 5m": 2}),
    ],
)
def test_a_reviewer_need_not_spell_out_the_model(cast, asked, suggestion, expected):
    loan = ask(cast.owner, *asked)
    give(loan, "request_changes", suggestion=suggestion)
    loan = settled(accept_suggestion(cast.owner, loan.reference))
    assert {item["model"]: item["quantity"] for item in loan.items} == expected


def test_a_suggested_quantity_that_could_mean_two_models_is_refused(cast):
    loan = ask(cast.owner, "EOS 90D", "MK190X3")
    with pytest.raises(ValidationError, match="More than one model"):
        give(loan, "request_changes", suggestion={"quantity": 2})


def test_an_expired_request_cannot_come_back_beside_a_new_one(cast):
    old = ask(cast.owner, "MK190X3", start=at(2), end=at(3))
    with time_machine.travel(at(4)):
        expire_requests()
        old = settled(old)
    assert old.state == "expired"

    booked(cast.colleague, "MK190X3", start=at(1), end=at(5))
    with pytest.raises(Conflict):
        answer(cast.owner, old.reference, Ask(), confirm=True)
    with pytest.raises(Conflict):
        give(old, "approve")
    assert ask(cast.owner, "MK190X3", start=at(2), end=at(3)).state == "needs_information"
    assert Booking.objects.count() == 1


def test_notice_is_judged_at_submission_and_not_again(cast, rules):
    rules(notice=timedelta(days=1))
    drafted = camera(starts_at=at(2), ends_at=at(4))
    early = ask(cast.owner, start=at(2), end=at(4))
    with time_machine.travel(at(2, 8)):
        with pytest.raises(ValidationError, match="more notice"):
            submit(cast.colleague, drafted)
        assert approve(early).state == "confirmed"


def test_a_request_whose_run_is_cancelled_goes_back_to_its_author(cast):
    loan = ask(cast.owner)
    controls.cancel(loan.request.run_id, cast.admin, "Wrong run")
    take_up_abandoned_work()
    assert settled(loan).why == "loan.interrupted"

    loan = settled(answer(cast.owner, loan.reference, Ask(), confirm=True))
    assert approve(loan).state == "confirmed"
