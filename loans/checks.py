"""What is checked before a proposal is published, and afresh before every attempt to book it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from approvals.conditions import time_of
from approvals.models import Review
from approvals.rows import current_policy
from loans.allocation import Allocation, allocate, shortage_problems
from loans.models import DeskRules, EquipmentModel, Loan, LoanRequest, Person
from loans.questions import Problem, problem
from loans.rules import (
    barred_categories,
    current_rules,
    period_problems,
    rule_problems,
    start_problems,
)
from loans.states import BOOKED, State
from loans.terms import Item, quantities, still_wanted
from orchestration.prepared import AnyOf, prepared

WALK_UP_WITHIN = timedelta(hours=1)


@dataclass
class Findings:
    items: list[Item]
    rules: DeskRules
    borrower: Person
    # Categories that the borrower may have only as an exception.
    barred: list[str]
    # Why the request cannot go on, if it cannot.
    why: str = ""
    problems: list[Problem] = field(default_factory=list)
    allocation: Allocation = field(default_factory=Allocation)

    @property
    def data(self) -> dict[str, Any]:
        return {"short": self.allocation.short} if self.allocation.short else {}


def examine(
    loan: Loan, request: LoanRequest, models: Sequence[EquipmentModel], *, choose: bool = True
) -> Findings:
    """The people's standing, the rules and, if units are to be chosen, availability."""
    assert request.starts_at and request.ends_at
    period = request.starts_at, request.ends_at
    people = {person.pk: person for person in _people([loan.borrower_id, request.author_id])}
    borrower, rules = people[loan.borrower_id], current_rules()
    collected = loan.state == State.ON_LOAN
    items = still_wanted(request) if collected else request.items
    found = Findings(items, rules, borrower, barred_categories(borrower, models))

    if request.ends_at <= timezone.now():
        found.why = "loan.period_ended"
    elif not all(person.is_active for person in people.values()):
        found.why, found.problems = "loan.not_entitled", [problem("borrower", "loan.inactive")]
    elif problems := [
        *rule_problems(*period, models, rules, collected=collected),
        *(custody_problems(loan, items, request) if collected else ()),
    ]:
        found.why, found.problems = "loan.against_rules", problems
    elif choose:
        found.allocation = allocate(loan, items, *period, rules)
        if found.allocation.short:
            found.why = "loan.unavailable"
            found.problems = shortage_problems(loan, items, *period, found.allocation.short)
    return found


def custody_problems(loan: Loan, items: Sequence[Item], request: LoanRequest) -> list[Problem]:
    """A change cannot undo a hand-over."""
    problems = []
    if request.starts_at != loan.starts_at:
        problems.append(problem("starts_at", "loan.already_started"))
    room = quantities(item for item in items if "unit_id" not in item)
    tagged = {item.get("unit_id") for item in items}
    for custody in loan.custodies.filter(back_at=None).select_related("unit__model"):
        if custody.unit_id not in tagged:
            room[custody.unit.model_id] -= 1
            if room[custody.unit.model_id] == -1:
                problems.append(problem("items", "loan.still_out", title=str(custody.unit.model)))
    return problems


def models_of(items: Sequence[Item]) -> list[EquipmentModel]:
    return _models(list(quantities(items)))


@prepared
def _models(ids: list[int]) -> QuerySet[EquipmentModel]:
    return EquipmentModel.objects.filter(AnyOf("pk", ids)).select_related("category")


@prepared
def _people(ids: list[int]) -> QuerySet[Person]:
    return Person.objects.filter(AnyOf("pk", ids))


def at_counter(request: LoanRequest) -> bool:
    """Saying so is not enough: the loan must start about now."""
    assert request.starts_at
    return request.walk_up and request.starts_at <= timezone.now() + WALK_UP_WITHIN


def submission_problems(request: LoanRequest, loan: Loan | None) -> list[Problem]:
    """What is wrong with a request at the moment it is made. `loan` is None for a new one."""
    if problems := list(period_problems(request.starts_at, request.ends_at)):
        return problems
    assert request.starts_at and request.ends_at
    rules = current_rules()
    collected = loan is not None and loan.state == State.ON_LOAN
    # A start that was accepted once is not judged again, but further items need their notice.
    judged = loan.requests.exclude(proposal=None).order_by("pk").last() if loan else None
    if loan and loan.state in BOOKED and loan.starts_at == request.starts_at:
        judged = loan.request
    if judged is None or judged.starts_at != request.starts_at:
        notice = timedelta() if at_counter(request) and current_policy().walk_up else rules.notice
        problems += start_problems(request.starts_at, notice)
    elif rules.notice and not collected and quantities(request.items) - quantities(judged.items):
        problems += start_problems(request.starts_at, rules.notice)
    models = models_of(request.items)
    problems += rule_problems(
        request.starts_at, request.ends_at, models, rules, collected=collected
    )
    if loan and collected:
        problems += custody_problems(loan, request.items, request)
    if loan and loan.state in BOOKED:
        problems += _condition_problems(loan, request.ends_at)
    return problems


def _condition_problems(loan: Loan, ends_at: datetime) -> list[Problem]:
    """A reviewer's latest return outlives the version that it was set on."""
    carried_out = loan.bookings.exclude(status="failed").values_list("proposal", flat=True)
    conditions = Review.objects.filter(pk__in=carried_out).values_list("conditions", flat=True)
    latest = min(
        filter(None, (time_of(each, "latest_return") for each in conditions)), default=None
    )
    if latest and ends_at > latest:
        return [problem("ends_at", "loan.after_condition", latest_at=latest.isoformat())]
    return []
