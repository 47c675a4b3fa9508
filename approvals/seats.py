"""When a set of approvals is enough."""

from collections.abc import Sequence
from dataclasses import dataclass

# Who approved, and in whose name.
Approval = Sequence[str]


@dataclass(frozen=True)
class Seat:
    """One approval that is needed, and everyone who may give it."""

    role: str
    people: frozenset[str]
    makeshift: bool = False


@dataclass(frozen=True)
class Route:
    """Every seat must be filled. One person may fill several, but a second seat needs two."""

    seats: Sequence[Seat]
    approvals: Sequence[Approval] = ()

    def after(self, actor: str, principal: str) -> "Route":
        return Route(self.seats, [*self.approvals, (actor, principal)])

    @property
    def people(self) -> set[str]:
        return {person for seat in self.seats for person in seat.people}

    @property
    def needed(self) -> int:
        return 2 if any(seat.role == "second" for seat in self.seats) else 1

    @property
    def spoken_for(self) -> set[str]:
        return {person for approval in self.approvals for person in approval}

    @property
    def empty_seats(self) -> list[Seat]:
        spoken_for = self.spoken_for
        return [seat for seat in self.seats if not seat.people & spoken_for]

    @property
    def satisfied(self) -> bool:
        entitled = self.people
        counted = [approval for approval in self.approvals if entitled.intersection(approval)]
        return not self.empty_seats and len(counted) >= self.needed

    @property
    def waiting_on(self) -> set[str]:
        """The people whose approval would bring it nearer."""
        if self.satisfied:
            return set()
        seats = self.empty_seats or self.seats
        return {person for seat in seats for person in seat.people} - self.spoken_for
