"""Finds the table in a file, and reads its rows as fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.utils.translation import gettext as _

from loans.importing.cells import PLACEHOLDERS, clean
from loans.importing.fields import FIELDS, recognise
from loans.importing.report import BadFile, BadRow, Kind, MappedColumn, Options, Report
from loans.importing.sheets import Sheet, sheets_of
from loans.importing.totals import Line, Totals

MAX_ROWS = 200_000
MAX_COLUMNS = 200
HEADER_WITHIN = 50
EXAMPLES = 3
ONLY_EQUIPMENT = {"tag", "model", "serial", "quantity"}
# A row of dashes or other marks is as blank as an empty one.
WORD = re.compile(r"[^\W_]")
SPREADSHEET_ERROR = re.compile(r"#(REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!)")


@dataclass(slots=True)
class Row:
    number: int
    # Only the fields that have a column; an empty cell is "".
    values: dict[str, str]
    sheet: Sheet


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    number: int
    headings: list[str]
    recognised: dict[str, int]


def read_rows(data: bytes, kind: Kind, options: Options, report: Report) -> list[Row]:
    """The readable rows. The report gets the columns, and the problem of each other row."""
    header = _find_header(sheets_of(data, options), kind, report)
    names = _column_names(header.headings)
    columns = _map_columns(header, names, kind, options)
    field_at = {index: field for field, index in columns.items()}
    shown = [
        MappedColumn(heading=name, field=field_at.get(index, ""), examples=[])
        for index, name in enumerate(names)
    ]
    report.columns = [column for column, own in zip(shown, header.headings, strict=False) if own]
    if not options.columns:
        _require_kind(header, kind)

    rows = []
    for number, raw, cells in Totals(columns, report).left_out_of(_filled_rows(header)):
        if report.rows >= MAX_ROWS:
            raise _too_long()
        report.rows += 1
        if report.rows <= HEADER_WITHIN:
            for column, cell in zip(shown, cells, strict=False):
                if cell and len(column.examples) < EXAMPLES and cell[:60] not in column.examples:
                    column.examples.append(cell[:60])
        try:
            _require_shape(raw, cells, header, field_at)
            rows.append(Row(number, _values(cells, columns, kind), header.sheet))
        except BadRow as problem:
            report.add_problem(number, str(problem))
    report.columns = [
        column
        for column, own in zip(shown, header.headings, strict=False)
        if own or column.examples
    ]
    if not report.rows:
        raise BadFile(_("The file has headings but no rows below them."))
    if header.sheet.code_page:
        _note_code_page(header.sheet.code_page, rows, report)
    return rows


def _filled_rows(header: Header) -> Iterator[Line]:
    for number, raw in islice(header.sheet.rows(), header.number, None):
        if number > 10 * MAX_ROWS:
            raise _too_long()
        cells = [clean(cell) if cell else "" for cell in raw[:MAX_COLUMNS]]
        if WORD.search("".join(cells)) and cells != header.headings:
            yield number, raw, cells


def _too_long() -> BadFile:
    return BadFile(_("The file has more than %(limit)d rows. Split it.") % {"limit": MAX_ROWS})


def _note_code_page(code_page: str, rows: list[Row], report: Report) -> None:
    foreign = ((row.number, c) for row in rows for c in row.values.values() if not c.isascii())
    for number, cell in islice(foreign, 1):
        report.add_note(
            number,
            _(
                "The file was read as %(encoding)s, which gives “%(value)s”. If that is wrong, "
                "save it as CSV UTF-8, or name its encoding."
            )
            % {"encoding": code_page, "value": cell[:60]},
        )


def _find_header(sheets: list[Sheet], kind: Kind, report: Report) -> Header:
    """The row that names most fields, among titles and notes; failing that, the first full one."""

    def merit(header: Header) -> tuple[int, int]:
        known = len(header.recognised)
        return known, 0 if known > 1 else sum(map(bool, header.headings))

    best = []
    for sheet in sheets:
        candidates = []
        for number, raw in islice(sheet.rows(), HEADER_WITHIN):
            if any(cells := [clean(cell) for cell in raw[:MAX_COLUMNS]]):
                candidates.append(Header(sheet, number, cells, recognise(cells, kind)))
        if candidates:
            best.append(max(candidates, key=merit))
    if not best:
        raise BadFile(_("The file is empty."))
    chosen = max(best, key=merit)
    for other in best:
        if other is not chosen and other.sheet.name and len(other.recognised) > 1:
            report.add_note(
                chosen.number,
                _("The sheet “%(read)s” was read. Choose “%(other)s” to import that one too.")
                % {"read": chosen.sheet.name, "other": other.sheet.name},
            )
    return chosen


def _column_names(headings: list[str]) -> list[str]:
    """Distinct names, by which the person can map even unnamed and repeated columns."""
    names: list[str] = []
    for position, heading in enumerate(headings, 1):
        name = heading[:200]
        names.append(name if name and name not in names else f"{name} #{position}".strip())
    return names


def _map_columns(header: Header, names: list[str], kind: Kind, options: Options) -> dict[str, int]:
    chosen: dict[int, str] = {}
    for heading, field in options.columns.items():
        if heading not in names:
            raise BadFile(_("The file has no column “%(heading)s”.") % {"heading": heading})
        if field and field not in FIELDS[kind]:
            raise BadFile(
                _("There is no field “%(field)s”. Choose among: %(fields)s.")
                % {"field": field, "fields": ", ".join(FIELDS[kind])}
            )
        if field and field in chosen.values():
            raise BadFile(
                _("Two columns are mapped to “%(field)s”. Choose one.")
                % {"field": FIELDS[kind][field].label}
            )
        chosen[names.index(heading)] = field
    columns = {field: index for field, index in header.recognised.items() if index not in chosen}
    return columns | {field: index for index, field in chosen.items() if field}


def _require_kind(header: Header, kind: Kind) -> None:
    """Both kinds of file have a Name column, so one would otherwise pass for the other."""
    equipment, people = (recognise(header.headings, each).keys() for each in FIELDS)
    if kind == "people":
        if len(equipment) > len(people) and equipment & ONLY_EQUIPMENT:
            raise BadFile(_("These columns describe equipment. Import the file as equipment."))
    elif len(people) > len(equipment) and not equipment & {*ONLY_EQUIPMENT, "category"}:
        raise BadFile(_("These columns describe people. Import the file as people."))


def _require_shape(
    raw: list[str], cells: list[str], header: Header, fields: dict[int, str]
) -> None:
    """A stray separator or quotation mark moves values to the wrong column, or swallows rows."""
    separator, width = header.sheet.separator, len(header.headings)
    if not separator:
        return
    for index, cell in enumerate(raw):
        if "\n" in cell and separator in cell.partition("\n")[2]:
            is_prose = fields.get(index, "description") == "description"
            runs_to_the_end = index == len(raw) - 1 and cell.endswith("\n")
            if (cell.count(separator) >= width - 1 and not is_prose) or runs_to_the_end:
                raise BadRow(_("A quotation mark in this row is never closed."))
    if any(cells[width:]):
        raise BadRow(
            _(
                "The row has more cells than there are headings. "
                "Put quotation marks around any value that contains “%(separator)s”."
            )
            % {"separator": separator}
        )


def _values(cells: list[str], columns: dict[str, int], kind: Kind) -> dict[str, str]:
    values = {}
    for name, index in columns.items():
        cell = cells[index] if index < len(cells) else ""
        field = FIELDS[kind][name]
        if len(cell) > field.longest:
            raise BadRow(
                _("%(field)s is longer than %(limit)d characters.")
                % {"field": field.label, "limit": field.longest}
            )
        if SPREADSHEET_ERROR.fullmatch(cell):
            raise BadRow(
                _("%(field)s holds the spreadsheet error %(value)s.")
                % {"field": field.label, "value": cell}
            )
        values[name] = "" if cell.lower() in PLACEHOLDERS and name != "quantity" else cell
    return values
