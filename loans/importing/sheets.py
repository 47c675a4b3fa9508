"""The bytes of a CSV or xlsx file as numbered rows of text."""

import csv
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time
from functools import cache, partial
from typing import Any

from django.conf import settings
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from loans.importing.report import BadFile, Options

MAX_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 10 * MAX_BYTES
SEPARATORS = ",;\t|"
# What Excel saves as "CSV UTF-8", as "Unicode Text", and as "CSV" in Western and Arabic locales.
# With more to choose from, a lone "Núñez" passes for Cyrillic and "Bénin" for a Mac's text.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1256", "cp1252"]
# Excel's code page follows its user's language, and mostly English text would pass for cp1252.
ARABIC_ENCODINGS = ENCODINGS[:-1]
MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
OLD_OFFICE_FILE = b"\xd0\xcf\x11\xe0"

Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Sheet:
    """One way to read the file: a worksheet, or the text split at one separator."""

    rows: Callable[[], Rows]
    name: str = ""
    separator: str = ""
    # Set where a code page was inferred, which can be wrong.
    code_page: str = ""
    # The names of the workbook's other sheets.
    others: frozenset[str] = frozenset()


def sheets_of(data: bytes, options: Options) -> list[Sheet]:
    require_size(len(data))
    if data.startswith(OLD_OFFICE_FILE):
        raise BadFile(_("This is an old or password-protected workbook. Save it as xlsx or CSV."))
    if data.startswith(b"PK\x03\x04"):
        return _worksheets(data, options.sheet)
    import chardet

    arabic = "ar" in (get_language(), settings.LOANS_MAIL_LANGUAGE)
    likely = ARABIC_ENCODINGS if arabic else ENCODINGS
    encoding = (
        options.encoding
        or chardet.detect(data, include_encodings=likely, max_bytes=MAX_BYTES)["encoding"]
        or ""
    )
    try:
        text = data.decode(encoding).replace("\ufeff", "")
    except (LookupError, ValueError):
        raise BadFile(
            _("The file cannot be read as text. Save it as CSV UTF-8, or name its encoding.")
        ) from None
    code_page = "" if options.encoding or encoding.lower().startswith("utf") else encoding
    return [Sheet(partial(_text_rows, text, mark), "", mark, code_page) for mark in SEPARATORS]


def require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise BadFile(
            _("The file is larger than %(limit)d MB. Split it.") % {"limit": MAX_BYTES // 2**20}
        )


def _text_rows(text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error:
        raise BadFile(
            _("Row %(row)d has a quotation mark that is never closed, or a very long cell.")
            % {"row": number + 1}
        ) from None


def _worksheets(data: bytes, wanted: str) -> list[Sheet]:
    import openpyxl

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise BadFile(_("The workbook is too large once unpacked. Save the sheet as CSV."))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except BadFile:
        raise
    except Exception as error:
        raise _damaged_workbook() from error
    sheets = [
        Sheet(
            partial(_worksheet_rows, sheet, cache(partial(_merged_down, sheet))),
            sheet.title,
            others=frozenset(book.sheetnames) - {sheet.title},
        )
        for sheet in book.worksheets
        if (sheet.title == wanted if wanted else sheet.sheet_state == "visible")
    ]
    if not sheets:
        raise BadFile(
            _("The workbook has no such sheet. It has: %(names)s.")
            % {"names": ", ".join(book.sheetnames)}
        )
    return sheets


def _merged_down(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row, each merged cell's column and last row. A streamed sheet does not list them."""
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:
        found = MERGED.findall(source.read())
    merged = defaultdict(list)
    for column, first, last in found:
        merged[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
    return dict(merged)


def _worksheet_rows(sheet: Any, merged: Callable[[], dict[int, list[tuple[int, int]]]]) -> Rows:
    """A merged cell counts for each row that it spans, as it looks."""
    # Some programs write a wrong size into the file, which would cut the table short.
    sheet.reset_dimensions()
    try:
        spanning: dict[int, tuple[str, int]] = {}
        for number, cells in enumerate(sheet.iter_rows(), 1):
            row = [_shown(cell) for cell in cells]
            for column, (text, last) in spanning.items() if any(row) else ():
                if number <= last:
                    row += [""] * (column + 1 - len(row))
                    row[column] = text
            for column, last in merged().get(number, ()):
                if column < len(row):
                    spanning[column] = row[column], last
            yield number, row
    except Exception as error:
        raise _damaged_workbook() from error


def _damaged_workbook() -> BadFile:
    """openpyxl has no error class of its own: it passes on those of zip, XML and its parsers."""
    return BadFile(_("The file is not a readable xlsx workbook. Save it again as xlsx or CSV."))


def _shown(cell: Any) -> str:
    """The cell as its owner sees it: 7 under the format 000 is 007."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if type(value) in (int, float) and value % 1 == 0:
        padded = re.fullmatch(r'(?:"([^"]*)")?(0+)', cell.number_format)
        return f"{padded[1] or ''}{int(value):0{len(padded[2])}}" if padded else str(int(value))
    return str(value)
