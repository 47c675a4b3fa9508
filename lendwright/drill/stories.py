"""The people of the drill. Each loan has a story, and remembers what was approved for it."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from approvals import actions as reviews
from loans.actions import requests
from loans.models import Category, EquipmentModel, Person, Unit
from loans.terms import Ask
from orchestration.refusals import Conflict

MODELS = 20
PLOTS = {
    "plain": 40,
    "rival": 10,
    "edit before review": 8,
    "edit after approval": 10,
    "cancel after approval": 10,
    "revoke": 6,
    "change the booking": 8,
    "cancel the booking": 8,
}


class Cast(NamedTuple):
    borrower: Person
    supervisor: Person
    administrator: Person


class Scene(NamedTuple):
    """How a loan stands: its state, its open review, and whether anything is under way."""

    state: str
    review: tuple[Any, str] | None
    quiet: bool


@dataclass
class Approved:
    """The terms that the supervisor said yes to, and when that yes stopped counting."""

    proposal: str
    ends_at: datetime
    since: datetime
    until: datetime | None = None


def stock_desk() -> Cast:
    supervisor = Person.objects.create(username="supervisor", name="Supervisor", role="supervisor")
    category = Category.objects.create(name="Cameras")
    for number in range(MODELS):
        model = EquipmentModel.objects.create(name=f"Camera {number}", category=category)
        Unit.objects.create(tag=f"CAM-{number}", model=model)
    return Cast(
        Person.objects.create(username="borrower", name="Borrower", supervisor=supervisor),
        supervisor,
        Person.objects.create(username="administrator", name="Administrator", role="admin"),
    )


@dataclass
class Story:
    number: int
    plot: str
    model: int
    starts_at: datetime
    # How long after the approval its second thoughts come, in seconds.
    delay: float
    cast: Cast
    contested: bool = False
    reference: str = ""
    approved: list[Approved] = field(default_factory=list)
    interfered: bool = False
    told: bool = False

    def __post_init__(self) -> None:
        self.ends_at = self.starts_at + timedelta(hours=2)
        self._acts = self._script()
        self._next = next(self._acts)

    @property
    def tag(self) -> str:
        return f"CAM-{self.model}"

    @property
    def endings(self) -> set[str]:
        """The states in which this loan may rightly come to rest."""
        if self.plot == "revoke":
            return {"cancelled", "rejected", *(["needs_information"] if self.contested else [])}
        if self.plot.startswith("cancel"):
            return {"cancelled"}
        return {"confirmed", "needs_information"} if self.contested else {"confirmed"}

    def play(self, scene: Scene | None) -> bool:
        """Do the next thing if its moment has come. An act that raises is tried again later."""
        if self.told or not self._next(scene):
            return False
        try:
            self._next = next(self._acts)
        except StopIteration:
            self.told = True
        return True

    def _script(self) -> Iterator[Callable[[Any], bool]]:
        yield self._submit
        if self.plot == "edit before review":
            yield lambda scene: bool(scene.review or scene.quiet) and self._edit()
        yield self._approve
        moment = time.monotonic() + self.delay
        match self.plot:
            case "edit after approval":
                yield lambda _: time.monotonic() > moment and self._edit()
                yield self._approve
            case "cancel after approval":
                yield lambda _: time.monotonic() > moment and self._cancel()
            case "revoke" if self.approved:
                yield lambda _: time.monotonic() > moment and self._revoke()
                yield self._reject
            case "change the booking":
                yield lambda scene: scene.quiet and self._edit()
                yield self._approve
            case "cancel the booking":
                yield lambda scene: scene.quiet and self._cancel()

    def _submit(self, _: None) -> bool:
        items = [{"model": f"Camera {self.model}", "quantity": 1}]
        ask = Ask(items, self.starts_at, self.ends_at, f"Drill loan {self.number}")
        self.reference = requests.submit(self.cast.borrower, ask, key=str(self.number)).reference
        return True

    def _approve(self, scene: Scene) -> bool:
        if self.approved and not self.approved[-1].until:
            # The database went away during the last try, which may have been committed.
            if not scene.review:
                return True
            self.approved.pop()
        if not scene.review:
            return scene.quiet
        proposal, digest = scene.review
        self.approved.append(Approved(str(proposal), self.ends_at, timezone.now()))
        reviews.decide(self.cast.supervisor, proposal, verdict="approve", digest=digest)
        return True

    def _reject(self, scene: Scene) -> bool:
        """An approval that is revoked before the gate leads to a new review."""
        if not scene.review:
            return scene.quiet
        proposal, digest = scene.review
        supervisor = self.cast.supervisor
        reviews.decide(supervisor, proposal, verdict="reject", digest=digest, comment="Revoked")
        return True

    def _edit(self) -> bool:
        self.interfered, self.ends_at = True, self.starts_at + timedelta(hours=3)
        requests.revise(self.cast.borrower, self.reference, Ask(ends_at=self.ends_at))
        return self._end_approval()

    def _cancel(self) -> bool:
        self.interfered = True
        requests.cancel(self.cast.borrower, self.reference, "No longer needed")
        return self._end_approval()

    def _revoke(self) -> bool:
        self.interfered = True
        # It may have lost its unit to a rival first.
        with suppress(Conflict):
            reviews.withdraw(self.cast.supervisor, self.approved[-1].proposal, comment="Revoked")
        return self._end_approval()

    def _end_approval(self) -> bool:
        if self.approved and not self.approved[-1].until:
            self.approved[-1].until = timezone.now()
        return True


def write_stories(count: int, seed: int, cast: Cast) -> list[Story]:
    """Each has a unit and a period to itself, except that a rival wants those of the one before."""
    dice = random.Random(seed)
    first = datetime.now(UTC).replace(minute=0, second=0, microsecond=0) + timedelta(days=2)
    stories: list[Story] = []
    for number, plot in enumerate(dice.choices(list(PLOTS), list(PLOTS.values()), k=count)):
        delay = dice.choice([0, 0.1, 0.3, 1])
        start = first + timedelta(hours=4 * (number // MODELS))
        story = Story(number, plot, number % MODELS, start, delay, cast)
        if plot == "rival" and stories:
            before = stories[-1]
            story = Story(number, plot, before.model, before.starts_at, delay, cast)
            story.contested = before.contested = True
        stories.append(story)
    return stories
