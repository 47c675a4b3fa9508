"""Recognises the units that a file has described before, with or without tags."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _

from loans.importing.cells import unpadded
from loans.importing.equipment.entries import Entry
from loans.importing.equipment.meaning import Values, model_name
from loans.importing.narrowing import may_be_among
from loans.importing.report import Report
from loans.importing.sheets import Sheet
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
    model__name: str

    @property
    def source(self) -> str:
        """Shared by the units of one list and of its later versions: a number, and its sheet."""
        return self.imported.get("source", "")

    @property
    def came_untagged(self) -> bool:
        return bool(self.imported) and "tag" not in self.imported


@dataclass(slots=True)
class Match:
    entry: Entry
    known: Known | None = None
    # The row's tag is an earlier or a damaged form of the unit's.
    keeps_tag: bool = False
    # For a new unit of a list that has rows without tags.
    source: str = ""


def known_units(entries: list[Entry]) -> list[Known]:
    """At least those that `match` could pair or find surplus. A row with no tag may mean any."""
    units = Unit.objects.order_by("id")
    if all(entry.tag for entry in entries):
        tags = {tag for entry in entries for tag in (entry.tag, entry.values.get("tag", ""))}
        units = units.filter(
            may_be_among("tag", tags)
            | may_be_among("(imported->>'tag')", tags)
            | may_be_among("serial", (entry.values.get("serial", "") for entry in entries))
            | Q(imported__has_key="counted")
        )
    return [Known(*row) for row in units.values_list(*Known._fields)]


def match(entries: list[Entry], known: list[Known], sheet: Sheet, report: Report) -> list[Match]:
    """Pair entries with units: by tag, then by serial number, then by what and where they are."""
    by_tag = {unit.tag.casefold(): unit for unit in known}
    matches = [
        Match(entry, by_tag.pop(entry.tag.casefold(), None)) for entry in entries if not entry.empty
    ]
    spare = {unit.id: unit for unit in by_tag.values()}
    if spare:
        _pair_by_former_tag(matches, spare)
        matches = _pair_by_number(matches, spare, report)
        _pair_by_serial(matches, spare)
    what = _identity(entries)
    if not all(entry.tag for entry in entries):
        _pair_untagged(what, matches, spare, sheet, report)
        sources = Counter(m.known.source for m in matches if m.known and m.known.source)
        fresh = f"{known[-1].id if known else 0}:{sheet.name}"
        source = max(sources, key=sources.__getitem__, default=fresh)
        for found in matches:
            found.source = source
    return matches + list(_surplus(entries, matches, what, spare))


def _pair_by_former_tag(matches: list[Match], spare: dict[int, Known]) -> None:
    """A unit whose tag was edited at the desk still answers to the one that its file has."""
    former: dict[str, deque[Known]] = defaultdict(deque)
    for unit in spare.values():
        if "tag" in unit.imported:
            former[unit.imported["tag"].casefold()].append(unit)
    for found in matches:
        if not found.known and (units := former.get(found.entry.values.get("tag", "").casefold())):
            found.known, found.keeps_tag = spare.pop(units.popleft().id), True


def _pair_by_number(matches: list[Match], spare: dict[int, Known], report: Report) -> list[Match]:
    """A spreadsheet turns 007 into 7. Returns the matches, less those that cannot be judged."""

    def number(tag: str) -> str:
        first, mark, rest = tag.partition("/")
        return unpadded(first) + mark + rest if first.isdecimal() else ""

    by_number = defaultdict(list)
    for unit in spare.values():
        by_number[number(unit.tag)].append(unit)
    doubtful: dict[int, dict[str, str]] = {}
    for found in matches:
        if found.known or not (key := number(found.entry.tag)):
            continue
        values = found.entry.values
        units = [
            unit
            for unit in by_number.get(key, ())
            if unit.id in spare and _agrees(values, {"serial": unit.serial}, "serial")
        ]
        if not units:
            continue
        unit = units[0]
        said = unit.imported or {"name": unit.name, "model": unit.model__name}
        if len(units) == 1 and all(_agrees(values, said, field) for field in WHAT):
            found.known, found.keeps_tag = spare.pop(unit.id), len(unit.tag) > len(found.entry.tag)
        else:
            doubtful.setdefault(found.entry.row, {"tag": found.entry.tag, "stored": unit.tag})
    for row, tags in doubtful.items():
        report.add_problem(
            row,
            _(
                "The tag %(tag)s differs from %(stored)s only in leading zeros, which spreadsheets "
                "drop. Write it as it is stored, or give the unit another tag."
            )
            % tags,
        )
    return [found for found in matches if found.entry.row not in doubtful]


def _pair_untagged(
    what: tuple[str, ...],
    matches: list[Match],
    spare: dict[int, Known],
    sheet: Sheet,
    report: Report,
) -> None:
    """Units in another place have moved only if this is a later version of their own list."""
    columns = matches[0].entry.values if matches else {}
    where = tuple(field for field in WHERE if field in columns)

    def is_placed(unit: Known) -> bool:
        return "location" in columns and "location" in unit.imported

    def is_on_another_sheet(unit: Known) -> bool:
        return unit.source.partition(":")[2] in sheet.others

    apart = [u for u in spare.values() if is_on_another_sheet(u) and not is_placed(u)]
    for unit in apart:
        del spare[unit.id]
    for fields in (what + where, what + where[:1]):
        _pair_by(fields, matches, spare)
    unpaired = [found for found in matches if not (found.known or found.entry.tag)]
    if not (unpaired and (spare or apart)):
        return
    own = _own_sources(what, matches, spare)
    movable = {
        unit.id: unit
        for unit in spare.values()
        if not is_placed(unit) or (unit.source in own and not is_on_another_sheet(unit))
    }
    apart += [unit for unit in spare.values() if unit.id not in movable]
    _pair_by(what, unpaired, movable)
    namesakes = {_key(unit.imported, what) for unit in apart if unit.came_untagged}
    # A pool that only grows needs no remark.
    paired_rows = {found.entry.row for found in matches if found.known}
    notes = {}
    for found in unpaired:
        row, values = found.entry.row, found.entry.values
        if found.known:
            del spare[found.known.id]
            place = found.known.imported.get("location", "")
            if is_placed(found.known) and not _agrees(values, found.known.imported, "location"):
                notes[row] = _(
                    "“%(name)s” has no tag, and is read as having moved here from “%(place)s”."
                ) % {"name": model_name(values), "place": place}
        elif row not in paired_rows and _key(values, what) in namesakes:
            notes[row] = _(
                "Another sheet or file lists “%(name)s” too. This row's units are added to those."
            ) % {"name": model_name(values)}
    for row, note in notes.items():
        report.add_note(row, note)


def _own_sources(what: tuple[str, ...], matches: list[Match], spare: dict[int, Known]) -> set[str]:
    """The lists that this file shares a unit with; failing that, one with just the same things."""
    if shared := {found.known.source for found in matches if found.known}:
        return shared
    contents: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for unit in spare.values():
        if "surplus" not in unit.imported:
            contents[unit.source][_key(unit.imported, what)] += 1
    listed = Counter(_key(found.entry.values, what) for found in matches)
    alike = {source for source, things in contents.items() if things == listed}
    return alike if len(alike) == 1 else set()


def _identity(entries: list[Entry]) -> tuple[str, ...]:
    """The fields that say what an untagged unit is, among those that this file has."""
    columns = entries[0].values if entries else {}
    return tuple(field for field in WHAT if field in columns) or ("description",)


def _key(values: Values, fields: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(values.get(field, "").casefold() for field in fields)


def _pair_by_serial(matches: list[Match], spare: dict[int, Known]) -> None:
    by_serial = {unpadded(unit.serial): unit for unit in spare.values() if unit.serial}
    for found in matches:
        serial = unpadded(found.entry.values.get("serial", ""))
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
    return not new or not old or unpadded(new) == unpadded(old)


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
        if fields[:2] == WHAT and not key[1]:
            # An export writes out the model for which the name stood in.
            keys.append((key[0], key[0], *key[2:]))
        serials = (False,) if values.get("serial") and not found.entry.pooled else (False, True)
        for queue in (waiting.get((key, numbered)) for key in keys for numbered in serials):
            if queue and any(_key(queue[0].imported, fields)[: len(set(fields) - set(WHERE))]):
                found.known = spare.pop(queue.popleft().id)
                break


def _surplus(
    entries: list[Entry], matches: list[Match], what: tuple[str, ...], spare: dict[int, Known]
) -> Iterator[Match]:
    """The units by which a pool is now smaller. Other units that a file leaves out just stay."""
    fields = (*what, "location") if entries and "location" in entries[0].values else what

    def pool(values: Values) -> object:
        return values.get("tag", "").casefold() or _key(values, fields)

    if not any("counted" in unit.imported for unit in spare.values()):
        return
    # A pool may have moved, or lost its tag's zeros, as well as shrunk.
    rows = {
        pool(found.known.imported): found.entry.row
        for found in matches
        if found.known and (found.keeps_tag or not found.entry.tag)
    }
    rows |= {pool(entry.values): entry.row for entry in entries}
    for unit in spare.values():
        if unit.imported.get("counted") and pool(unit.imported) in rows:
            yield Match(Entry(rows[pool(unit.imported)], {"surplus": "yes"}, "", True), unit)
