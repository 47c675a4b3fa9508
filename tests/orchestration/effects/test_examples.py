import pytest

from approvals.actions import decide
from approvals.models import Proposal
from examples import customer_reply
from orchestration import get_run
from orchestration.effects import actions
from orchestration.models import Operation
from tests.orchestration.effects.rig import eventually, outcome


def review(cast, verdict="approve"):
    proposal = eventually(Proposal.objects.first)
    decide(cast.supervisor, proposal.pk, verdict=verdict, digest=proposal.digest, comment="Seen")
    return proposal


@pytest.fixture
def ticket(cast, mail_server):
    return get_run(customer_reply.ask("owner", "T-1", "kim@example.org", "It is broken"))


def test_the_approved_reply_is_sent_once(cast, ticket, mail_server):
    eventually(Proposal.objects.exists)
    assert mail_server.messages == []
    proposal = review(cast)
    assert outcome(ticket).startswith("Sent as")
    (message,) = mail_server.messages
    assert message["To"] == "kim@example.org"
    assert message.get_content().splitlines() == proposal.content["body"].splitlines()
    sent = Operation.objects.get()
    assert (sent.approval_id, sent.reference) == (str(proposal.pk), "T-1")
    assert sent.receipts.get().external_id == message["Message-ID"]


def test_a_rejected_reply_is_not_sent(cast, ticket, mail_server):
    review(cast, "reject")
    assert (outcome(ticket), mail_server.messages) == ("Not sent: Seen", [])


def test_a_reply_whose_fate_is_unknown_goes_to_a_person(cast, ticket, mail_server):
    mail_server.after_data.append("lose_reply")
    review(cast)
    case = eventually(Operation.objects.filter(state="needs_review").first)
    actions.resolve(case.pk, cast.admin, "happened", "Q-77", "In the mail server's log")
    assert (outcome(ticket), len(mail_server.messages)) == ("Sent as Q-77", 1)


def test_an_agents_tool_call_is_booked_once_though_the_worker_is_killed_after_the_send(
    cast, booking_service, doomed_worker, monkeypatch
):
    # Here, or every test process would spend a second on importing its libraries.
    from examples import agent_tool_call

    monkeypatch.setattr(agent_tool_call, "ROOMS_URL", booking_service.url)
    run = get_run(agent_tool_call.ask("owner", "R-1", "A room for Monday"))
    proposal = review(cast)
    doomed_worker(
        "effect.after_send", "SIGKILL", agent_tool_call.__name__, ROOMS_URL=booking_service.url
    )
    assert Operation.objects.get().state == "sending"
    answer = outcome(run)
    (booking,) = booking_service.bookings()
    assert f"Booked as {booking['id']}" in answer
    assert booking["units"] == proposal.content["units"]
    assert len(booking_service.requests("book")) == 1
