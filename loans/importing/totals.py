"""Tells the rows that only add up a table from the rows of the table."""

import re
from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _

from loans.importing.cells import PLACEHOLDERS, keyword, keywords
from loans.importing.report import Report

# A row's number, its cells as saved, and its cells cleaned.
Line = tuple[int, list[str], list[str]]

HINT = re.compile("total|sum|gesamt|مجموع|جمالي")
TOTAL = keywords(
    "total, totals, subtotal, subtotals, sum, summe, gesamt, مجموع, المجموع, إجمالي, الإجمالي"
)
COUNTING = TOTAL + keywords(
    "grand, sub, overall, all, of, no, number, count, item, items, unit, units, asset, assets,"
    "equipment, devices, stock, inventory, pcs, pieces, quantity, qty, value, cost, price, amount,"
    "rows, records, people, users, staff, employees, aed, usd, eur, gbp, sar,"
    "الكلي, العام, الفرعي, عدد, العدد, الكمية, القيمة, التكلفة, الأصناف, الأجهزة, درهم"
)
AMOUNT = re.compile(r"(?:[A-Z]{3} ?|[A-Z]{0,2}[$€£¥₹] ?|د\.إ\.? ?)?-?\d[\d.,' ٫٬]*\D{0,12}")
GROUP_TOTAL = re.compile(r"sub.?totals?\b.*|totals?(:| -| for | of | in ).*|.* (sub)?totals?:?")
INSTRUMENT = re.compile(r"total.?station")
SUMMED = {"quantity", "available", "holder"}


class Totals:
    def __init__(self, columns: dict[str, int], report: Report) -> None:
        self.columns, self.report = columns, report
        self.overall = self.in_group = 0

    def left_out_of(self, lines: Iterable[Line]) -> Iterator[Line]:
        last = None
        for line in lines:
            if HINT.search("".join(line[2]).lower()) and self._is_labelled(line):
                self.in_group = 0
                continue
            if last:
                yield last
            last, quantity = line, self._quantity(line[2])
            self.overall += quantity
            self.in_group += quantity
        if last and not self._is_bare_sum(last[2]):
            yield last

    def _is_labelled(self, line: Line) -> bool:
        number, _raw, cells = line
        filled = _filled(cells)
        labels = [cell for cell in filled if not AMOUNT.fullmatch(cell)] or filled[:1]
        text = " ".join(labels).lower()
        words = [keyword(word) for word in re.findall(r"[^\W\d]+", text)]
        if not any(word in TOTAL for word in words) or INSTRUMENT.search(text):
            return False
        has_own_tag = self._cell(cells, "tag") not in ("", labels[0])
        if all(word in COUNTING for word in words):
            # SUM-1 is a tag.
            return not re.search(r"[^\W\d][-_/]?\d", text)
        if len(labels) > 1 or has_own_tag or not re.search(r"\d", "".join(filled)):
            return False
        figures = re.findall(r"\d+", self._cell(cells, "quantity") or " ".join(filled))
        adds_up = self.overall and {str(self.overall), str(self.in_group)} & set(figures)
        if not (GROUP_TOTAL.fullmatch(text) or (words[0] in TOTAL and adds_up)):
            return False
        self.report.add_note(
            number,
            _("“%(name)s” is read as a total, and is left out. If it is not one, rename it.")
            % {"name": labels[0][:60]},
        )
        return True

    def _is_bare_sum(self, cells: list[str]) -> bool:
        """For the last row, which is already counted. A quantity that is no sum lacks its name."""
        named = any(self._cell(cells, field) for field in self.columns.keys() - SUMMED)
        if named or not all(map(AMOUNT.fullmatch, _filled(cells))):
            return False
        return not self._cell(cells, "quantity") or 2 * self._quantity(cells) == self.overall

    def _quantity(self, cells: list[str]) -> int:
        typed = self._cell(cells, "quantity")
        found = typed and re.match(r"\d{1,9}", typed.replace(",", ""))
        return int(found[0]) if found else 1

    def _cell(self, cells: list[str], field: str) -> str:
        index = self.columns.get(field, len(cells))
        return cells[index] if index < len(cells) else ""


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell and cell.lower() not in PLACEHOLDERS]
