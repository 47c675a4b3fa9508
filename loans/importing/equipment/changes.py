"""What a file changes about each unit.

A unit remembers what the last file said of it. Only what the file now says differently is applied,
so that work done in the product survives the next import.
"""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from loans.importing.cells import unpadded
from loans.importing.equipment import meaning
from loans.importing.equipment.matching import Known, Match
from loans.importing.report import Report


@dataclass(slots=True)
class Change:
    row: int
    tag: str
    known: Known | None
    before: dict[str, str]
    after: dict[str, str]
    # The model that the unit joins, if it is new or moves.
    joins: str

    def says_anew(self, field: str) -> bool:
        return self.before.get(field) != self.after.get(field)

    def value(self, field: str) -> str:
        if self.known and not self.says_anew(field):
            return str(getattr(self.known, field))
        return self.after.get(field, "")

    @property
    def moves_custody(self) -> bool:
        return meaning.holder(self.before) != meaning.holder(self.after) or self.says_anew("due")

    @property
    def moves_service(self) -> bool:
        return meaning.outage(self.before) != meaning.outage(self.after)


def _holder_cells(values: dict[str, str]) -> dict[str, str]:
    return {field: cell for field, cell in values.items() if cell and field.startswith("holder")}


def changes_of(matches: list[Match], report: Report) -> list[Change]:
    changes = []
    nameless = set()
    for found in matches:
        entry, known = found.entry, found.known
        before = known.imported if known else {}
        said = {**before, "surplus": "", **entry.values}
        if "returned" not in entry.values and _holder_cells(said) != _holder_cells(before):
            # That return was the earlier borrower's.
            said["returned"] = ""
        said["tag"] = entry.values.get("tag") or before.get("tag", "")
        tag = entry.tag
        if known:
            tag = _recall(found, known, said)
        elif found.source:
            said["source"] = found.source
        said["counted"] = "yes" if entry.pooled else before.get("counted", "")
        # An emptied cell does not take a unit out of its model.
        said["model"] = said.get("model") or before.get("model", "")
        after = {field: value for field, value in said.items() if value}
        if not known and not meaning.model_name(after):
            nameless.add(entry.row)
        elif known and after == before:
            report.unchanged += "surplus" not in after
        else:
            changes.append(Change(entry.row, tag, known, before, after, _joins(known, after)))
    for row in nameless:
        report.add_problem(row, _("The row has neither a name nor a model."))
    return changes


def _recall(found: Match, known: Known, said: dict[str, str]) -> str:
    """Keeps in `said` what an earlier file knows the unit by, and returns the unit's tag."""
    entry, before = found.entry, known.imported
    serial = before.get("serial", "")
    if serial.startswith("0") and said["serial"] == unpadded(serial):
        said["serial"] = serial
    if found.keeps_tag:
        said["tag"] = before.get("tag") or known.tag
        return known.tag
    is_own_tag = entry.tag.casefold() == known.tag.casefold()
    if before and is_own_tag and said["tag"].casefold() != before.get("tag", "").casefold():
        # The tag was given in Lendwright, so the row comes from an export.
        now = {f: getattr(known, f) for f in ("name", "location", "serial")}
        now["model"] = known.model__name
        repeats = all(entry.values.get(field, value) == value for field, value in now.items())
        for field in ("tag", "surplus", *(now if repeats else ())):
            said[field] = before.get(field, "")
    return entry.tag or known.tag


def _joins(known: Known | None, after: dict[str, str]) -> str:
    name = meaning.model_name(after)
    if not known:
        return name
    # A name stands in for the model only where it did so before.
    earlier = meaning.model_name(known.imported)
    if name.casefold() == earlier.casefold() or not (earlier or "model" in after):
        return ""
    return name
