"""Choosing units for a request's items, and what to offer when there are too few."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from typing_extensions import TypedDict

from loans.availability import alternatives, first_free
from loans.models import DeskRules, Loan
from loans.questions import Problem, problem
from loans.states import State
from loans.terms import Item, as_asked, item_of, quantities


class Chosen(NamedTuple):
    id: int
    tag: str
    location: str


class Shortage(TypedDict):
    model_id: int
    wanted: int
    free: int
    # The one unit that is wanted and taken, when others of its model will not do.
    unit_id: int | None


@dataclass
class Allocation:
    units: list[Chosen] = field(default_factory=list)
    short: list[Shortage] = field(default_factory=list)


def allocate(
    loan: Loan, items: Sequence[Item], starts_at: datetime, ends_at: datetime, rules: DeskRules
) -> Allocation:
    """Units that are out with the borrower must stay; those set aside stay if they can.

    The lowest ids go first, which packs loans together and keeps other units free for long ones.
    """
    out = _units_out(loan)
    allocation = Allocation()
    for model_id, wanted in quantities(items).items():
        tagged = {i["unit_id"] for i in items if i["model_id"] == model_id and "unit_id" in i}
        needed = tagged | {unit for unit, model in out.items() if model == model_id}
        rows = first_free(model_id, wanted, (starts_at, ends_at), loan, rules, needed)
        chosen = [Chosen(*row) for row in rows]
        taken = needed - {unit.id for unit in chosen}
        if taken or len(chosen) < wanted:
            allocation.short.append(
                {
                    "model_id": model_id,
                    "wanted": wanted,
                    "free": min(len(chosen), wanted - len(taken)),
                    "unit_id": min(taken, default=None),
                }
            )
        allocation.units += chosen
    return allocation


def _units_out(loan: Loan) -> dict[int, int]:
    if loan.state != State.ON_LOAN:
        return {}
    return dict(loan.custodies.filter(back_at=None).values_list("unit_id", "unit__model_id"))


def shortage_problems(
    loan: Loan,
    items: Sequence[Item],
    starts_at: datetime,
    ends_at: datetime,
    short: Sequence[Shortage],
) -> list[Problem]:
    """A question for each shortage, with free alternatives as one-click answers."""
    problems = []
    for shortage in short:
        lines = [item for item in items if item["model_id"] == shortage["model_id"]]
        rest = [item for item in items if item not in lines]
        tag = next((i["tag"] for i in lines if i.get("unit_id", 0) == shortage["unit_id"]), "")
        code = (
            "loan.unit_taken" if tag else "loan.too_few" if shortage["free"] else "loan.none_free"
        )
        # What is already out can be neither moved to other dates nor exchanged.
        movable = loan.state != State.ON_LOAN
        offers = _offers(loan, lines, rest, starts_at, ends_at, shortage) if movable else []
        problems.append(
            problem("items", code, title=lines[0]["title"], tag=tag, offers=offers, **shortage)
        )
    return problems


def _offers(
    loan: Loan,
    lines: Sequence[Item],
    rest: Sequence[Item],
    starts_at: datetime,
    ends_at: datetime,
    shortage: Shortage,
) -> list[dict[str, Any]]:
    def offer(code: str, ask: dict[str, Any], **data: Any) -> dict[str, Any]:
        return {"code": code, "ask": ask, "data": data}

    wanted, free, title = shortage["wanted"], shortage["free"], lines[0]["title"]
    unit_id = shortage["unit_id"] if wanted == 1 else None
    found = alternatives(
        shortage["model_id"], wanted, starts_at, ends_at, for_loan=loan, unit_id=unit_id
    )
    offers = []
    if found.period:
        period = {"starts_at": found.period[0].isoformat(), "ends_at": found.period[1].isoformat()}
        offers.append(offer("loan.offer_period", period, **period))
    for model in found.models:
        items = as_asked([*rest, item_of(model, wanted)])
        offers.append(offer("loan.offer_model", {"items": items}, title=str(model), n=wanted))
    if free:
        items = [*as_asked(rest), {"model": lines[0]["model"], "quantity": free}]
        offers.append(offer("loan.offer_fewer", {"items": items}, title=title, n=free))
    elif rest:
        offers.append(offer("loan.offer_without", {"items": as_asked(rest)}, title=title))
    return offers
