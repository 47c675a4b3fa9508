"""Take a pydantic-ai agent's tool call through a person's approval and an effect.

The agent can only ask for a room. The workflow books it, once, even if its worker is killed just
after the booking service has accepted: the next worker looks the key up and finds the booking.

Copy this file into the data folder, set `workflows = ["agent_tool_call"]` in lendwright.toml, and
restart beside `python -m lendwright.sample_service --data rooms.sqlite3`. Then:

    lendwright shell -c "from agent_tool_call import ask; ask('amal', 'R-1', 'A room for Monday')"

ROOM_MODEL names a model, such as openai:gpt-5; by default pydantic-ai's test model makes one up.
"""

import os
from datetime import date
from typing import Any, Literal

import httpx
from django.contrib.auth import get_user_model
from pydantic import BaseModel
from pydantic_ai import Agent, CallDeferred, DeferredToolRequests, DeferredToolResults
from pydantic_ai.messages import ModelMessagesTypeAdapter

import approvals
from orchestration import Destination, Invalid, Mismatch, Unavailable, effect, step, workflow

ROOMS_URL = os.environ.get("ROOMS_URL", "http://127.0.0.1:8100")
ROOMS = Destination("rooms", lookup=True, settles_within=60)

agent = Agent(os.environ.get("ROOM_MODEL", "test"), output_type=[str, DeferredToolRequests])


@agent.tool_plain
def book_room(room: Literal["Studio A", "Studio B"], day: date) -> str:
    """Book a room for a working day."""
    raise CallDeferred


class Wish(BaseModel):
    reference: str
    username: str
    user_id: int
    text: str


class Turn(BaseModel):
    """What the agent said or asked for, and the conversation so far."""

    answer: str = ""
    calls: dict[str, dict[str, Any]] = {}
    history: str = "[]"


@step
async def take_turn(prompt: str | None, history: str, results: dict[str, str]) -> Turn:
    run = await agent.run(
        prompt,
        message_history=ModelMessagesTypeAdapter.validate_json(history),
        deferred_tool_results=DeferredToolResults(calls=dict(results)) if results else None,
    )
    if isinstance(run.output, str):
        return Turn(answer=run.output)
    calls = {call.tool_call_id: call.args_as_dict() for call in run.output.calls}
    return Turn(calls=calls, history=run.all_messages_json().decode())


async def find_booking(booking: dict[str, Any], key: str) -> dict[str, Any] | None:
    async with httpx.AsyncClient() as http:
        reply = await http.get(f"{ROOMS_URL}/bookings", params={"key": key})
    found = reply.raise_for_status().json()["results"]
    if len(found) > 1 or any(b | booking | {"status": "active"} != b for b in found):
        raise Mismatch(found)
    return found[0] if found else None


@effect(key=lambda booking: f"room:{booking['reference']}", destination=ROOMS, lookup=find_booking)
async def reserve(booking: dict[str, Any], key: str) -> dict[str, Any]:
    try:
        async with httpx.AsyncClient(headers={"Idempotency-Key": f'"{key}"'}) as http:
            reply = await http.post(f"{ROOMS_URL}/bookings", json=booking)
    except httpx.ConnectError:
        raise Unavailable("No connection was made") from None
    if reply.status_code in (400, 422):
        raise Invalid(reply.text)
    # Any other error leaves the outcome unknown.
    return reply.raise_for_status().json()


@workflow(version="1")
async def find_a_room(wish: Wish) -> str:
    turn, asked = await take_turn(wish.text, "[]", {}), 0
    while turn.calls:
        results = {}
        for call_id, arguments in turn.calls.items():
            asked += 1
            results[call_id] = await approve_and_book(wish, asked, **arguments)
        turn = await take_turn(None, turn.history, results)
    return turn.answer


async def approve_and_book(wish: Wish, number: int, room: str, day: str) -> str:
    booking = {
        "reference": f"{wish.reference}-{number}",
        "borrower": wish.username,
        "units": [room],
        "starts_at": f"{day}T09:00:00Z",
        "ends_at": f"{day}T17:00:00Z",
        "reason": wish.text,
    }
    draft = approvals.Draft("room", wish.reference, f"{room} on {day}", booking, wish.user_id)
    outcome = await approvals.review(draft)
    if not outcome.approved:
        return f"Refused: {outcome.comment}"
    receipt = await reserve(booking, approval=outcome)
    return f"Booked as {receipt.id}"


def ask(username: str, reference: str, text: str) -> str:
    """Start the workflow, once per reference, and return its run's id."""
    user = get_user_model().objects.get_by_natural_key(username)
    wish = Wish(reference=reference, username=username, user_id=user.pk, text=text)
    return str(find_a_room.start(wish, key=reference, reference=reference).id)
