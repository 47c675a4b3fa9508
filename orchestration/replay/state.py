"""A run's key/value state.

Each replay builds it afresh: the body repeats its own writes, and a skipped step's writes come
from the journal. Starting from the saved state would apply the body's changes twice.
"""

from typing import Any

from orchestration.replay import entries as kinds
from orchestration.replay.entries import Entry
from orchestration.replay.journal import Journal
from orchestration.replay.scopes import Scope, current_task
from orchestration.values.codec import Stored, decode
from orchestration.values.identity import digest

_IMMUTABLE = (str, int, float, bool, type(None))


class State:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.values: dict[str, Any] = {}
        # The newest journalled write replayed per key, since branches may replay in any order.
        self._replayed: dict[str, int] = {}
        self._before: dict[tuple[Scope, str], str] = {}
        # The id of the task that last read each key outside a step.
        self._readers: dict[str, int] = {}

    def get(self, scope: Scope, name: str, default: Any) -> Any:
        if scope.step is None:
            self._readers[name] = id(current_task())
        if name not in self.values:
            return default
        value = self.values[name]
        if (step := scope.step) and name not in step.touched and type(value) not in _IMMUTABLE:
            step.touched[name] = False
            self._before[step, name] = digest(value)
        return value

    def set(self, scope: Scope, name: str, value: Any) -> None:
        stored = self._encode(name, value)
        if scope.step:
            scope.step.touched[name] = True
        else:
            key = scope.place(f"state:{digest(name)}")
            # A write that builds on what its branch has just read counts in any order.
            is_update = self._readers.pop(name, None) == id(current_task())
            if (recorded := self.journal.history.recorded.get(key)) is None:
                meta = {"name": name, "lane": scope.key + scope.lane()}
                self.journal.add(Entry(kinds.STATE, key, stored, meta))
            elif not self._is_newest(recorded) and not is_update:
                return
        self.values[name] = value

    def _encode(self, name: str, value: Any) -> Stored:
        return self.journal.codec.encode(value, f"The state value {name!r}")[0]

    def _is_newest(self, entry: Entry) -> bool:
        name = entry.get("name")
        if entry.order < self._replayed.get(name, -1):
            return False
        self._replayed[name] = entry.order
        return True

    def changes(self, step: Scope) -> list[Entry]:
        """What a step leaves behind, to be journalled with its result."""
        changed = [
            name
            for name, was_set in step.touched.items()
            if self._before.pop((step, name), None) != digest(self.values[name]) or was_set
        ]
        if step.parent and (outer := step.parent.step):
            outer.touched.update(dict.fromkeys(changed, True))
        return [self._entry(f"{step.key}/state:{digest(name)}", name) for name in changed]

    def _entry(self, key: str, name: str) -> Entry:
        return Entry(kinds.STATE, key, self._encode(name, self.values[name]), {"name": name})

    def replay(self, scope: Scope, keys: list[str]) -> None:
        for key in keys:
            entry = self.journal.history.recorded[key]
            self._apply(entry)
            if scope.step:
                scope.step.touched[entry.get("name")] = True

    def _apply(self, entry: Entry) -> None:
        if self._is_newest(entry):
            name = entry.get("name")
            self.values[name] = decode(entry.value, f"The state value {name!r}")

    def catch_up(self, scope: Scope, order: int) -> None:
        """Restore what this branch had set before a pause, if the replay did not set it again."""
        history = self.journal.history
        if missing := history.state.keys() - self.values.keys():
            lane = scope.key + scope.lane()
            for entry in list(history.recorded.values()):
                if (
                    entry.order < order
                    and entry.get("lane") == lane
                    and entry.get("name") in missing
                ):
                    self._apply(entry)

    def publish(self) -> None:
        """Journal values that were changed in place, so that onlookers see the present state."""
        if self.journal.storage is not None:
            for name in self.values:
                entry, last = self._entry("", name), self.journal.history.state.get(name)
                if last is None or last.value != entry.value:
                    self.journal.add(entry)
