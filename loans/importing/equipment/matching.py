"""Recognises the units that a file has described before, with or without tags."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from loans.importing.equipment.entries import Entry
from loans.importing.equipment.meaning import Values
from loans.models import Unit

WHAT = ("name", "model")
WHERE = ("location", "holder", "holder_username", "status", "bookable", "manufacturer")


class Known(NamedTuple):
    """A stored unit. A tuple, because a model instance for each would triple the memory."""

    id: int
    tag: str
    name: str
    model_id: int
    location: str
    serial: str
    imported: dict[str, str]

    @property
    def came_untagged(self) -> bool:
        return bool(self.imported) and "tag" not in self.imported


@dataclass(slots=True)
class Match:
    entry: Entry
    known: Known | None = None


def known_units() -> list[Known]:
    return [Known(*row) for row in Unit.objects.order_by("id").values_list(*Known._fields)]


def match(entries: list[Entry], known: list[Known]) -> list[Match]:
    """Pair entries with units: by tag, then by serial number, then by what and where they are."""
    by_tag = {unit.tag.casefold(): unit for unit in known}
    matches = [
        Match(entry, by_tag.pop(entry.tag.casefold(), None)) for entry in entries if not entry.empty
    ]
    spare = {unit.id: unit for unit in by_tag.values()}
    _pair_by_serial(matches, spare)
    what = _identity(entries)
    where = tuple(field for field in WHERE if entries and field in entries[0].values)
    for fields in (what + where, what + where[:1], what):
        _pair_by(fields, matches, spare)
    return matches + list(_surplus(entries, what, spare))


def _identity(entries: list[Entry]) -> tuple[str, ...]:
    """The fields that say what an untagged unit is, among those that this file has."""
    columns = entries[0].values if entries else {}
    return tuple(field for field in WHAT if field in columns) or ("description",)


def _key(values: Values, fields: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(values.get(field, "").casefold() for field in fields)


def _pair_by_serial(matches: list[Match], spare: dict[int, Known]) -> None:
    by_serial = {unit.serial.casefold(): unit for unit in spare.values() if unit.serial}
    for found in matches:
        serial = found.entry.values.get("serial", "").casefold()
        unit = None if found.known or found.entry.pooled else by_serial.get(serial)
        # Two makers may use one serial number, and two tags always mean two units.
        if (
            unit
            and (unit.came_untagged or not found.entry.tag)
            and _agrees(found.entry.values, unit.imported, "model")
        ):
            found.known = spare.pop(by_serial.pop(serial).id)


def _agrees(values: Values, imported: Values, field: str) -> bool:
    new, old = values.get(field), imported.get(field)
    return not new or not old or new.casefold() == old.casefold()


def _pair_by(fields: tuple[str, ...], matches: list[Match], spare: dict[int, Known]) -> None:
    # Units with a serial number wait apart: a row with another number is another unit.
    waiting: dict[tuple[object, ...], deque[Known]] = defaultdict(deque)
    for unit in sorted(spare.values(), key=lambda unit: "surplus" in unit.imported):
        if unit.came_untagged:
            waiting[_key(unit.imported, fields), bool(unit.serial)].append(unit)
    for found in matches if waiting else ():
        if found.known or found.entry.tag:
            continue
        values = found.entry.values
        key = _key(values, fields)
        # The earlier file may have lacked one of the two columns that say what a unit is.
        keys = [key, *((*key[:at], "", *key[at + 1 :]) for at, f in enumerate(fields) if f in WHAT)]
        serials = (False,) if values.get("serial") and not found.entry.pooled else (False, True)
        for queue in (waiting.get((key, numbered)) for key in keys for numbered in serials):
            if queue and any(_key(queue[0].imported, fields)[: len(set(fields) - set(WHERE))]):
                found.known = spare.pop(queue.popleft().id)
                break


def _surplus(
    entries: list[Entry], what: tuple[str, ...], spare: dict[int, Known]
) -> Iterator[Match]:
    """The units by which a pool is now smaller. Other units that a file leaves out just stay."""
    fields = (*what, "location") if entries and "location" in entries[0].values else what

    def pool(values: Values) -> object:
        return values.get("tag", "").casefold() or _key(values, fields)

    rows = {pool(entry.values): entry.row for entry in entries}
    for unit in spare.values():
        if unit.imported.get("counted") and pool(unit.imported) in rows:
            yield Match(Entry(rows[pool(unit.imported)], {"surplus": "yes"}, "", True), unit)
