"""Bringing a run's journal from one declared version of its workflow to another."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from orchestration import registry
from orchestration.errors import Stranded
from orchestration.replay import entries as kinds
from orchestration.replay.entries import Entry
from orchestration.replay.journal import Journal
from orchestration.values.codec import peek
from orchestration.values.exceptions import summary

if TYPE_CHECKING:
    from orchestration.definitions import FunctionalWorkflowDefinition as Definition


class Migration:
    """What a migration function is given. Values whose classes are gone arrive as plain JSON."""

    def __init__(self, journal: Journal) -> None:
        self._codec = journal.codec
        self._before = {k: e for k, e in journal.history.recorded.items() if e.kind == kinds.STEP}
        self._steps = dict(self._before)
        self.message: Any = peek(journal.history.input.value)

    def _calls(self, step: str) -> list[Entry]:
        return [entry for entry in self._steps.values() if entry.step == step]

    def results(self, step: str) -> list[Any]:
        return [peek(entry.value) for entry in self._calls(step)]

    def rename_step(self, old: str, new: str) -> None:
        for entry in self._calls(old):
            del self._steps[entry.key]
            key = new + entry.key.removeprefix(old)
            self._steps[key] = replace(entry, key=key, checkpoint=False)

    def convert_results(self, step: str, convert: Callable[[Any], Any]) -> None:
        for entry in self._calls(step):
            stored, _ = self._codec.encode(convert(peek(entry.value)), f"A result of {step!r}")
            self._steps[entry.key] = replace(entry, value=stored, checkpoint=False)

    def forget_step(self, step: str) -> None:
        """Have the step run again."""
        for entry in self._calls(step):
            del self._steps[entry.key]

    def changes(self) -> tuple[list[Entry], list[str]]:
        written = [e for key, e in self._steps.items() if self._before.get(key) is not e]
        return written, [key for key in self._before if key not in self._steps]


Migrate = Callable[[Migration], object]


def route(target: "Definition", version: str) -> list["Definition"] | None:
    """The definitions whose migrations lead from `version` to the target, in order."""
    path: list[Definition] = []
    while version != target.version:
        following = (
            target if version in target.migrations else registry.successor(target.name, version)
        )
        if following is None or following in path:
            return None
        path.append(following)
        version = following.version
    return path


def migrate(journal: Journal, target: "Definition") -> None:
    """Append what turns the run into one of the target's version. Raises Stranded."""
    path = route(target, journal.history.version)
    if path is None:
        raise Stranded(
            f"The run is on version {journal.history.version} of workflow {target.name!r}, and "
            f"this is version {target.version}. Keep the old definition, or add "
            f"@{target.function.__name__}.migration(from_version=...)."
        )
    for definition in path:
        history = journal.history
        function = definition.migrations[history.version]
        migration = Migration(journal)
        try:
            function(migration)
            first, _ = definition.first_entry(
                journal.lease.run_id, migration.message, journal.codec
            )
        except Exception as error:
            raise Stranded(
                f"The migration {function.__name__} failed, and changed nothing: {summary(error)}"
            ) from error
        written, forgotten = migration.changes()
        meta = {"version": definition.version, "from": history.version, "by": function.__name__}
        journal.add(replace(first, key=history.input.key))
        for entry in written:
            journal.add(entry)
        journal.add(Entry(kinds.MIGRATED, meta={**meta, "forget": forgotten}, checkpoint=True))
        journal.owed = True
