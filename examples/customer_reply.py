"""Draft a reply to a customer, have it approved in the portal, and send it once by SMTP.

Copy this file into the data folder, set `[mail]` and `workflows = ["customer_reply"]` in
lendwright.toml, and restart. Then, as someone who has a supervisor:

    lendwright shell -c "from customer_reply import ask; ask('amal', 'T-1', 'k@example.org', 'Hi')"
"""

from django.contrib.auth import get_user_model
from pydantic import BaseModel

import approvals
from orchestration import Receipt, effect, step, workflow
from orchestration.smtp import Mail, mail_destination, send_mail


class Ticket(BaseModel):
    id: str
    customer: str
    text: str
    agent_id: int


class Reply(Mail):
    ticket: str


@step
async def draft_reply(ticket: Ticket) -> Reply:
    """Call a language model here. As a step, it is asked once, however often the run resumes."""
    quoted = "\n".join(f"> {line}" for line in ticket.text.splitlines())
    body = f"Thank you for writing. We will put this right by tomorrow.\n\n{quoted}"
    return Reply(ticket=ticket.id, to=ticket.customer, subject=f"Re: {ticket.id}", body=body)


@effect(key=lambda reply: f"reply:{reply.ticket}", destination=lambda _: mail_destination())
async def send_reply(reply: Reply, key: str) -> Receipt:
    """SMTP promises nothing, so after an unknown outcome an administrator decides."""
    return await send_mail(reply, key)


@workflow(version="1")
async def answer_customer(ticket: Ticket) -> str:
    reply = await draft_reply(ticket)
    outcome = await approvals.review(
        approvals.Draft(
            kind="customer reply",
            reference=ticket.id,
            title=f"Reply to {ticket.customer}",
            content=reply.model_dump(),
            requester_id=ticket.agent_id,
        )
    )
    if not outcome.approved:
        return f"Not sent: {outcome.comment}"
    receipt = await send_reply(reply, approval=outcome)
    return f"Sent as {receipt.id}"


def ask(username: str, ticket_id: str, customer: str, text: str) -> str:
    """Start the workflow, once per ticket, and return its run's id."""
    agent = get_user_model().objects.get_by_natural_key(username)
    ticket = Ticket(id=ticket_id, customer=customer, text=text, agent_id=agent.pk)
    return str(answer_customer.start(ticket, key=ticket_id, reference=ticket_id).id)
