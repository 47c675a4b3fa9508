"""What a caller asks for, and what it is told to do next."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from orchestration.effects.clock import Stopwatch
from orchestration.effects.definition import Effect
from orchestration.effects.rules import Lane
from orchestration.effects.values import Approval, Destination
from orchestration.models.operations import Attempt, Operation


@dataclass(frozen=True)
class Request:
    effect: Effect
    key: str
    intent: Any
    intent_json: Any
    destination: Destination
    approval: Approval | None = None
    reference: str = ""
    # The id and fence of the durable run that asks.
    run: tuple[UUID, int] | None = None
    # Only settles what others began, and never sends.
    observing: bool = False

    @property
    def run_id(self) -> UUID | None:
        return self.run[0] if self.run else None

    @property
    def approval_id(self) -> str:
        if self.approval:
            return str(self.approval.id)
        return str(self.effect.approval_id(self.intent) or "") if self.effect.approval_id else ""


@dataclass(frozen=True)
class Settled:
    operation: Operation
    receipt: dict[str, Any] | None = None


@dataclass(frozen=True)
class Wait:
    why: str
    until: datetime | None = None
    operation: Operation | None = None


@dataclass(frozen=True)
class NeedTicket:
    lane: Lane


@dataclass(frozen=True)
class Send:
    operation: Operation
    attempt: Attempt
    payload: Any
    # After `grace` seconds on this, the guard's verdict is too old to act on.
    stopwatch: Stopwatch
    grace: float


@dataclass(frozen=True)
class LookUp:
    operation: Operation
    payload: Any
    started_at: datetime


Move = Settled | Wait | NeedTicket | Send | LookUp
