from django.db import connection
from django.test.utils import CaptureQueriesContext

from loans.models import Booking, Kit, Loan
from orchestration import stops
from orchestration.testing import drain
from tests.support.desk import approve, ask, at, booked, give, settled


def body(**changes):
    period = {"starts_at": at(2).isoformat(), "ends_at": at(3).isoformat()}
    return {
        "items": [{"model": "EOS 90D", "quantity": 1}],
        "reason": "Open day",
        **period,
    } | changes


def read(api, loan):
    return api.get(f"loans/{loan.reference}/").json()


def test_a_request_shows_its_proposal_and_then_its_receipt(api):
    answer = api().post("loans/", body())
    assert answer.status_code == 201
    assert (answer.json()["state"], answer.json()["proposal"]) == ("received", None)
    loan = settled(Loan.objects.get())
    assert answer["Location"] == f"/api/v1/loans/{loan.reference}/"

    shown, proposal = read(api(), loan), loan.request.proposal
    assert shown["proposal"] == {"id": str(proposal.pk), "version": 1, "digest": proposal.digest}
    assert (shown["state"], shown["receipt"], shown["change"]) == ("ready_for_review", None, None)

    shown = read(api(), approve(loan))
    assert shown["state"] == "confirmed"
    assert shown["receipt"] == {"id": Booking.objects.get().external_id}
    assert shown["units"] == ["CAM-1"]
    assert shown["next_step"]


def test_a_key_makes_a_repeat_one_loan_and_refuses_another_body(api):
    first = api().post("loans/", body(), HTTP_IDEMPOTENCY_KEY="k")
    again = api().post("loans/", body(), HTTP_IDEMPOTENCY_KEY='"k"')
    assert (again.status_code, again.json()) == (201, first.json())
    other = api().post("loans/", body(reason="Other"), HTTP_IDEMPOTENCY_KEY="k")
    assert (other.status_code, other["Content-Type"]) == (422, "application/problem+json")
    assert Loan.objects.count() == 1
    api().post("loans/", body())
    assert Loan.objects.count() == 2


def test_someone_elses_loan_does_not_exist(api, cast):
    loan = ask(cast.owner)
    path, other = f"loans/{loan.reference}/", api(cast.colleague)
    answers = [
        other.get(path),
        other.get(f"{path}timeline/"),
        other.get(f"{path}suggestion/"),
        other.patch(path, {"reason": "Mine"}),
        other.post(f"{path}answers/", {"confirm": True}),
        other.post(f"{path}cancel/", {}),
        other.delete(f"{path}change/"),
    ]
    assert {answer.status_code for answer in answers} == {404}
    assert other.get("loans/").json() == {"results": [], "next": None}
    assert api(cast.supervisor).get(path).status_code == 200
    assert api(cast.supervisor).patch(path, {"reason": "Mine"}).status_code == 403
    assert api(None).get(path).status_code == 401


def test_an_edit_voids_the_old_version_at_once(api, cast):
    loan = ask(cast.owner)
    path = f"loans/{loan.reference}/"
    assert api().patch(path, {"reason": "Open day"}).json()["proposal"]["version"] == 1
    assert api().patch(path, {"ends_at": at(4).isoformat()}).json()["proposal"] is None
    assert loan.request.proposal.review.status == "void"
    assert read(api(), settled(loan))["proposal"]["version"] == 2


def test_a_change_has_its_own_state_beside_the_standing_booking(api, cast):
    loan = booked(cast.owner)
    before = read(api(), loan)
    api().patch(f"loans/{loan.reference}/", {"ends_at": at(5).isoformat()})
    shown = read(api(), settled(loan))
    assert {**shown, "change": None} == before
    assert (shown["change"]["state"], shown["change"]["proposal"]["version"]) == (
        "ready_for_review",
        2,
    )
    dropped = api().delete(f"loans/{loan.reference}/change/").json()
    assert (dropped["state"], dropped["change"]["state"]) == ("confirmed", "cancelled")


def test_words_are_read_and_wait_for_confirmation(api):
    text = f"an EOS 90D on {at(3):%d %B %Y} for the open day"
    assert api().post("loans/", {"text": text}).status_code == 201
    loan = settled(Loan.objects.get())
    shown = read(api(), loan)
    assert (shown["state"], shown["reader"]) == ("needs_information", "builtin")
    assert [(item["model"], item["quantity"]) for item in shown["items"]] == [("EOS 90D", 1)]
    api().post(f"loans/{loan.reference}/answers/", {"confirm": True})
    assert settled(loan).state == "ready_for_review"


def test_a_questions_option_is_a_body_for_answering_it(api, cast):
    booked(cast.colleague, "MK190X3")
    loan = ask(cast.owner, "MK190X3")
    (question,) = read(api(), loan)["questions"]
    answer = api().post(f"loans/{loan.reference}/answers/", question["options"][0]["answer"])
    assert answer.status_code == 200
    assert settled(loan).state == "ready_for_review"


def test_accepting_a_suggestion_makes_a_new_version(api, cast):
    loan = ask(cast.owner)
    give(loan, "request_changes", comment="Shorter", suggestion={"ends_at": at(2, 15).isoformat()})
    path = f"loans/{loan.reference}/suggestion/"
    assert api().get(path).json()["ends_at"] == f"{at(2, 15):%Y-%m-%dT%H:%M:%SZ}"
    assert api().post(path).status_code == 200
    loan = settled(loan)
    assert (loan.ends_at, loan.request.proposal.version) == (at(2, 15), 2)
    assert api().post(path).status_code == 409


def test_cancelling_releases_the_booking_and_the_timeline_tells_it(api, cast):
    loan = booked(cast.owner)
    answer = api().post(f"loans/{loan.reference}/cancel/", {"reason": "Rain"})
    assert answer.status_code == 200
    assert settled(loan).state == "cancelled"
    assert not Booking.objects.filter(status="live")
    events = api().get(f"loans/{loan.reference}/timeline/").json()["results"]
    assert (events[0]["code"], events[0]["actor"]) == ("loan.requested", "owner")
    assert any("Rain" in event["text"] for event in events)


def test_a_kit_on_someones_behalf(api, cast, shelf):
    Kit.objects.create(name="Interview").items.create(model=shelf.cable, quantity=2)
    shown = api().post("loans/", body(items=[{"kit": "Interview"}], borrower="Colleague")).json()
    assert (shown["requester"], shown["borrower"]) == ("owner", "colleague")
    assert [(item["model"], item["quantity"]) for item in shown["items"]] == [("HDMI 5m", 2)]


def test_recovery_is_for_the_desk_and_only_when_something_failed(api, cast):
    path = f"loans/{booked(cast.owner).reference}/recovery/"
    choice = {"choice": "retry", "reason": "It is back"}
    assert api().post(path, choice).status_code == 403
    assert api(cast.desk).post(path, choice).status_code == 409


def test_a_stopped_desk_says_so(api, cast):
    stops.stop("intake", "", "Stocktaking", cast.admin)
    assert api().post("loans/", body()).status_code == 503


def test_listing_pages_through_with_the_same_queries_however_many_rows(api, cast):

    def listing(query=""):
        with CaptureQueriesContext(connection) as queries:
            return api().get(f"loans/{query}").json(), len(queries)

    booked(cast.owner)
    _, few = listing()
    for day in (5, 7, 9):
        booked(cast.owner, start=at(day))
    ask(cast.owner, start=at(12))
    drain()
    everything, many = listing()
    assert (len(everything["results"]), many) == (5, few)
    assert len(listing("?state=confirmed")[0]["results"]) == 4
    first, _ = listing("?limit=3")
    rest, _ = listing("?" + first["next"].partition("?")[2])
    assert first["results"] + rest["results"] == everything["results"]
