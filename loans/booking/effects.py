"""The loan's outside actions. They differ in where they go and how long they wait."""

from typing import Any

from loans import destinations
from loans.booking.gate import Order, gate
from loans.booking.intents import LEDGER, Intent
from loans.booking.outcomes import follow
from loans.locks import lock_loan
from loans.recovery import strays
from orchestration import Denied, Destination, Receipt, effect

_THROUGH_THE_GATE: dict[str, Any] = {
    "key": lambda intent: intent["key"],
    "approval_id": lambda intent: intent["proposal"],
    "lock": lambda intent: lock_loan(intent["reference"]),
    "guard": gate,
    "on_change": follow,
}


@effect(name="loan.ledger", destination=Destination(LEDGER), atomic=True, **_THROUGH_THE_GATE)
def write_to_ledger(order: Order, key: str) -> Receipt:
    """The ledger is the bookings table, so the gate's row and this receipt share a commit."""
    return Receipt(order["booking_id"] or f"ledger-{order['booking']['reference']}")


def _destination(intent: Intent) -> Destination:
    """One that was taken out of the settings promises nothing, so a person settles its cases."""
    name = intent["destination"]
    return (
        destinations.adapter(name).destination
        if name in destinations.names()
        else Destination(name)
    )


async def _send(order: Order, key: str) -> Receipt:
    if (name := order["destination"]) not in destinations.names():
        raise Denied(f"The settings no longer have [destinations.{name}].")
    wanted = destinations.Order.model_validate(order)
    return await strays.send_once(destinations.adapter(name), wanted, key)


async def _look_up(order: Order, key: str) -> Receipt | None:
    adapter = destinations.adapter(order["destination"])
    return await strays.look_up(adapter, destinations.Order.model_validate(order), key)


_OUTSIDE: dict[str, Any] = {"destination": _destination, "lookup": _look_up, **_THROUGH_THE_GATE}

send_order = effect(name="loan.order", **_OUTSIDE)(_send)
# A service that stays down must not keep a booked loan from its alternatives or its recovery.
arrange_service = effect(name="loan.service", when_stalled="raise", **_OUTSIDE)(_send)


async def carry_out(intent: Intent) -> Receipt:
    if intent["destination"] == LEDGER:
        return await write_to_ledger(intent)
    if intent["service"] and intent["purpose"] == "book":
        return await arrange_service(intent)
    return await send_order(intent)
