"""One loan of each kind, played through the product's own actions so that it can be copied."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.utils import timezone

from approvals.actions import decide
from loans.actions import custody, requests
from loans.models import Category, EquipmentModel, Loan, Person, Unit
from loans.terms import Ask
from orchestration.testing import drain

LINES = 3


def marker(name: str) -> str:
    """Text that a copy replaces with its own value."""
    return f"zz{name}zz"


class Stage:
    """The cast of one story, and when each of its scenes began."""

    def __init__(self, lines: int) -> None:
        self.reviewer, self.desk = self._person("reviewer", "supervisor"), self._person("desk")
        self.borrower = self._person("borrower", "staff", supervisor=self.reviewer)
        self.units = [self._unit(line) for line in range(lines)]
        self.starts_at = timezone.now().replace(microsecond=0) + timedelta(hours=1)
        self.ends_at = self.starts_at + timedelta(hours=4)
        self.scenes: dict[str, datetime] = {}

    def _person(self, part: str, role: str = "desk", **fields: Person) -> Person:
        name = marker(f"{part}_name")
        return Person.objects.create(username=marker(part), name=name, role=role, **fields)

    def _unit(self, line: int) -> Unit:
        model = EquipmentModel.objects.create(
            name=marker(f"model{line}"),
            title=marker(f"title{line}"),
            category=Category.objects.create(name=marker(f"category{line}")),
        )
        return Unit.objects.create(tag=marker(f"tag{line}"), model=model)

    def cast(self) -> dict[str, int]:
        """The ids that a copy replaces, by the name of its own value."""
        ids = {f"{part}_id": getattr(self, part).pk for part in ("reviewer", "desk", "borrower")}
        for line, unit in enumerate(self.units):
            ids[f"unit{line}_id"], ids[f"model{line}_id"] = unit.pk, unit.model_id
            ids[f"category{line}_id"] = unit.model.category_id
        return ids

    def play(self, scene: str, action: Callable[[], object]) -> "Stage":
        self.scenes.setdefault(scene, timezone.now())
        action()
        drain()
        return self

    @property
    def loan(self) -> Loan:
        return Loan.objects.get()

    def ask(self, quantity: int = 1, reason: str = marker("reason")) -> "Stage":
        items = [{"model": unit.model.name, "quantity": quantity} for unit in self.units]
        wanted = Ask(items, self.starts_at, self.ends_at, reason)
        return self.play("asked", lambda: requests.submit(self.borrower, wanted))

    def revise(self) -> "Stage":
        edit = Ask(reason=marker("reason"))
        return self.play("decided", lambda: requests.revise(self.borrower, str(self.loan), edit))

    def decide(self, verdict: str = "approve", comment: str = "") -> "Stage":
        proposal = self.loan.latest.proposal
        given = {"verdict": verdict, "digest": proposal.digest, "comment": comment}
        return self.play("decided", lambda: decide(self.reviewer, proposal.pk, **given))

    def cancel(self) -> "Stage":
        return self.play("decided", lambda: requests.cancel(self.borrower, str(self.loan), "Off"))

    def hand_over(self) -> "Stage":
        return self.play("collected", lambda: custody.hand_over(self.desk, str(self.loan)))

    def take_back(self) -> "Stage":
        tags = [unit.tag for unit in self.units]
        return self.play("returned", lambda: custody.take_back(self.desk, tags))


STORIES: dict[str, Callable[[Stage], Stage]] = {
    "returned": lambda stage: stage.ask().decide().hand_over().take_back(),
    "revised": lambda stage: (
        stage.ask(reason="Work")
        .decide("request_changes", "Say what it is for.")
        .revise()
        .decide()
        .hand_over()
        .take_back()
    ),
    "rejected": lambda stage: stage.ask().decide("reject", "The film course needs it that week."),
    "cancelled": lambda stage: stage.ask().decide().cancel(),
    "unavailable": lambda stage: stage.ask(quantity=50).cancel(),
    "out": lambda stage: stage.ask().decide().hand_over(),
    "confirmed": lambda stage: stage.ask().decide(),
}
