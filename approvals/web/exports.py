"""CSV downloads that stream, and that a spreadsheet opens without running anything."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, islice
from numbers import Number

from django.http import StreamingHttpResponse
from django.utils import timezone, translation
from django.utils.http import content_disposition_header

# Spreadsheets in East Asian locales also start a formula at the full-width signs.
FORMULA_SIGNS = tuple("=+-@＝＋－＠")
ROWS_PER_CHUNK = 500


def cell(value: object) -> object:
    if value is None or isinstance(value, Number):
        return value
    if isinstance(value, datetime):
        return timezone.localtime(value).isoformat(" ", "seconds")
    text = str(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_SIGNS) else text


def csv_response(
    filename: str, header: Iterable[object], rows: Iterable[Iterable[object]]
) -> StreamingHttpResponse:
    # The rows are read after the view and its middleware have returned.
    language, zone = translation.get_language(), timezone.get_current_timezone()

    def chunks() -> Iterator[str]:
        yield "\N{BYTE ORDER MARK}"  # Without it Excel misreads UTF-8.
        lines = chain([header], rows)
        while True:
            chunk = io.StringIO()
            # Quoted throughout: where the separator is ";", bare text would split into new cells.
            writer = csv.writer(chunk, quoting=csv.QUOTE_NONNUMERIC)
            with translation.override(language), timezone.override(zone):
                writer.writerows(map(cell, line) for line in islice(lines, ROWS_PER_CHUNK))
            if not chunk.tell():
                return
            yield chunk.getvalue()

    response = StreamingHttpResponse(chunks(), content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    return response
