"""Checks rows of equipment, and turns each into one entry per unit."""

import re
from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from django.utils.translation import gettext as _

from loans.importing import cells
from loans.importing.equipment import meaning
from loans.importing.fields import EQUIPMENT
from loans.importing.report import BadFile, BadRow, DateOrder, Options, Report
from loans.importing.tables import MAX_ROWS, Row
from loans.tags import MAX_POOL

MANGLED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


@dataclass(slots=True)
class Entry:
    row: int
    values: dict[str, str]
    # Empty where the unit is to be recognised by its other values, or given a tag.
    tag: str
    pooled: bool
    # A quantity of nought: it stands for no unit, but still shrinks its pool.
    empty: bool = False


def entries_of(rows: list[Row], options: Options, report: Report) -> list[Entry]:
    if not {column.field for column in report.columns} & {"tag", "name", "model", "description"}:
        raise BadFile(
            _("No column holds a tag, name or model. Map one, or call it Asset Tag, Name or Model.")
        )
    order = options.date_order or cells.date_order(
        (row.number, row.values["due"]) for row in rows if row.values.get("due")
    )
    if options.separate_makers:
        _separate_makers(rows)
    _note_lone_names(rows, report)
    entries: list[Entry] = []
    first_row: dict[str, int] = {}
    noted = set()
    for row in rows:
        try:
            units = _units(row, order)
            _require_new_tags(units, first_row)
        except BadRow as problem:
            report.add_problem(row.number, str(problem))
            continue
        entries += units
        if len(entries) > MAX_ROWS:
            raise BadFile(
                _("The file holds more than %(limit)d units. Split it.") % {"limit": MAX_ROWS}
            )
        if row.values.get("status") or row.values.get("condition"):
            for doubt in meaning.doubts(row.values):
                if doubt not in noted:
                    noted.add(doubt)
                    report.add_note(row.number, doubt)
    return entries


def _units(row: Row, order: DateOrder) -> list[Entry]:
    values, tag = row.values, row.values.get("tag", "")
    if MANGLED_NUMBER.fullmatch(tag):
        raise BadRow(
            _(
                "A spreadsheet shortened the tag to %(tag)s and lost digits. "
                "Format the column as text and enter it again."
            )
            % {"tag": tag}
        )
    if MANGLED_NUMBER.fullmatch(values.get("serial", "")):
        values["serial"] = ""
    if values.get("due"):
        values["due"] = cells.day(values["due"], order).isoformat()
    typed = values.pop("quantity", "")
    quantity = cells.count(typed) if typed else 1
    if returned := values.get("returned"):
        # On a pool's row, a small number counts units and says nothing of the holder.
        counts = quantity > 1 and returned.isdecimal() and int(returned) <= quantity
        values["returned"] = "yes" if not counts and meaning.says_returned(returned) else ""
    if quantity > MAX_POOL:
        raise BadRow(_("A pool holds at most %(limit)d units.") % {"limit": MAX_POOL})
    available = _available(values, quantity) if "available" in values else None
    if quantity == 0:
        return [Entry(row.number, values, tag, pooled=True, empty=True)]
    if bookable := values.get("bookable"):
        cells.yes_or_no(bookable, EQUIPMENT["bookable"].label)
    shares = _shares(values, quantity, available) if quantity > 1 else [values]
    return [
        Entry(row.number, share, f"{tag}/{number}" if tag and number > 1 else tag, quantity > 1)
        for number, share in enumerate(shares, 1)
    ]


def _available(values: dict[str, str], quantity: int) -> int | None:
    """On a pool's row, a number is how many are in. Otherwise the cell says if it is bookable."""
    typed = values.pop("available")
    values.setdefault("bookable", "")
    if quantity != 1 and typed[:1].isdecimal():
        return cells.count(typed)
    if typed and not cells.yes_or_no(typed, EQUIPMENT["available"].label):
        values["bookable"] = typed
    return None


def _shares(values: dict[str, str], quantity: int, available: int | None) -> list[dict[str, str]]:
    """Each unit's values. On a pool's row, a number under "Checked out" is how many are out."""
    named = values.get("holder", "")
    if named.isdecimal() and int(named) <= quantity:
        out, absent = int(named), {**values, "holder": "yes", "returned": ""}
    elif available is not None:
        out = max(quantity - available, 0)
        absent = values if meaning.holder(values) else {**values, "holder": "yes", "returned": ""}
    else:
        return [values] * quantity
    free = quantity - out if available is None else available
    if out + free > quantity:
        raise BadRow(_("More are available or out than the row's quantity."))
    present = {**values, "holder": "", "due": ""} | {
        field: "" for field in values if field.startswith(("holder_", "checkout_"))
    }
    withheld = {**present, "bookable": "no"}
    return [absent] * out + [present] * free + [withheld] * (quantity - out - free)


def _note_lone_names(rows: list[Row], report: Report) -> None:
    """In a table of full rows, one that starts with a name and stops is often a subheading."""
    if report.columns[0].field not in ("name", "model"):
        return
    filled = [sum(map(bool, row.values.values())) for row in rows]
    if rows and median(filled) > 2:
        for row, count in zip(rows, filled, strict=True):
            if count == 1 and (name := row.values[report.columns[0].field]):
                report.add_note(
                    row.number,
                    _(
                        "The row holds only “%(name)s”, and is read as a unit. "
                        "If it is a heading or a note, remove it."
                    )
                    % {"name": name},
                )


def _require_new_tags(units: list[Entry], first_row: dict[str, int]) -> None:
    for unit in units:
        if unit.tag and first_row.setdefault(unit.tag.casefold(), unit.row) != unit.row:
            raise BadRow(
                _("The tag %(tag)s is already on row %(row)d.")
                % {"tag": unit.tag, "row": first_row[unit.tag.casefold()]}
            )


def _separate_makers(rows: list[Row]) -> None:
    """Put the maker before each model name that several makers share."""
    made = [row.values for row in rows if row.values.get("manufacturer")]
    makers = defaultdict(set)
    for values in made:
        makers[meaning.model_name(values).casefold()].add(cells.keyword(values["manufacturer"]))
    for values in made:
        name = meaning.model_name(values)
        if name and len(makers[name.casefold()]) > 1:
            values["model"] = f"{values['manufacturer']} {name}"[:200]
