"""What people type into cells: text, yes and no, counts and dates."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import override

from loans.importing.report import BadFile, BadRow, DateOrder

# Control characters, terminal colours, and the invisible marks that right-to-left editors leave.
UNSEEN = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]"
    r"|[\ud800-\udfff]"
)
# The two ways in which exports keep a spreadsheet from reading text as a number or a formula.
GUARDED = re.compile(r'="([^"]*)"|\'([=+\-@].*)')
NUMERIC_DATE = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?:[ T,].*)?")
SPREADSHEET_DAY_ZERO = date(1899, 12, 30).toordinal()


def clean(cell: str) -> str:
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", UNSEEN.sub("", cell))
    cell = " ".join(cell.split())
    if cell[:1] in ("=", "'") and (guarded := GUARDED.fullmatch(cell)):
        return guarded[1] or guarded[2] or ""
    return cell


@lru_cache(maxsize=4096)
def keyword(text: str) -> str:
    """The text without case, accents, spaces or punctuation, for comparing with known words."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def folded(name: str) -> str:
    """A name without the differences that typing makes. Unlike `keyword`, C# is not C++."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def keywords(words: str) -> list[str]:
    return [keyword(word) for word in words.split(",")]


def in_every_language(label: object) -> list[str]:
    """A lazily translated label as keywords."""
    words = []
    for language, _name in settings.LANGUAGES:
        with override(language):
            words.append(keyword(str(label)))
    return words


def unpadded(code: str) -> str:
    """A tag or other code as a spreadsheet leaves it: 007 becomes 7."""
    return (code.lstrip("0") or "0") if code.isdecimal() else code.casefold()


YES = keywords("yes, y, true, t, 1, x, on, active, enabled, ja, oui, wahr, vrai, نعم, نشط")
NO = keywords(
    "no, n, false, f, 0, off, inactive, disabled, deactivated, suspended, nein, non, falsch, faux,"
    "terminated, left, former, لا, غير نشط"
)
PLACEHOLDERS = {"-", "--", "–", "—", "?", "n/a", "n.a.", "none", "null", "#n/a", "لا يوجد"}


def yes_or_no(text: str, field: object) -> bool:
    if keyword(text) not in YES + NO:
        raise BadRow(
            _("“%(value)s” is neither yes nor no. Correct it, or ignore the column for %(field)s.")
            % {"value": text, "field": field}
        )
    return keyword(text) in YES


def count(text: str) -> int:
    """A whole number, perhaps with a word or a times sign: 12, 12.0, 1,200, 12 pcs, 12×, x12."""
    typed = unicodedata.normalize("NFKC", text).strip("xX× ")
    if re.fullmatch(r"\d{1,6}(\.\d{1,9})?[eE]\+?0?\d", typed) and float(typed).is_integer():
        return int(float(typed))
    # 1.000 is one in London and a thousand in Berlin, so it matches neither form.
    found = re.fullmatch(r"(\d{1,9}|\d{1,3}(?:[, ]\d{3}){1,2})(?:[.,]0{1,2})? ?[^\W\d]*\.?", typed)
    if not found:
        raise BadRow(
            _("The quantity “%(value)s” is not a plain whole number, such as 12.") % {"value": text}
        )
    return int(re.sub("[, ]", "", found[1]))


def date_order(cells: Iterable[tuple[int, str]]) -> DateOrder:
    """The order that a column's own dates prove. Refuses to guess where it would matter."""
    proofs: dict[DateOrder, str] = {}
    doubtful = None
    for row, text in cells:
        found = NUMERIC_DATE.fullmatch(text)
        if not found or len(found[1]) > 2:
            continue
        first, second = int(found[1]), int(found[2])
        if first > 12 >= second:
            proofs.setdefault("day_first", text)
        elif second > 12 >= first:
            proofs.setdefault("month_first", text)
        elif first != second:
            doubtful = doubtful or {"row": row, "value": text}
    if len(proofs) == 2:
        raise BadFile(
            _(
                "The dates mix two orders: %(day_first)s has the day first and %(month_first)s "
                "has the month first. Write them in one order."
            )
            % proofs
        )
    if doubtful and not proofs:
        raise BadFile(
            _(
                "Row %(row)d: %(value)s could have the day or the month first. "
                "Choose the date order, or add --date-order to the command."
            )
            % doubtful
        )
    return next(iter(proofs), "")


def day(text: str, order: DateOrder) -> date:
    try:
        if re.fullmatch(r"\d{5}(\.\d+)?", text):
            return date.fromordinal(SPREADSHEET_DAY_ZERO + int(text[:5]))
        if found := NUMERIC_DATE.fullmatch(text):
            first, second, third = map(int, found.groups())
            if len(found[1]) > 2:
                return _date(first, second, third)
            if order == "month_first":
                return _date(third, first, second)
            return _date(third, second, first)
        (month,) = (_months()[word] for word in _words(text) if word in _months())
        first, second = map(int, re.findall(r"\d+", text)[:2])
        return _date(first, month, second) if first > 31 else _date(second, month, first)
    except (ValueError, OverflowError):
        raise BadRow(
            _("“%(value)s” is not a date. Write it like 2027-11-25.") % {"value": text}
        ) from None


def _date(year: int, month: int, day: int) -> date:
    found = date(year + 2000 if year < 100 else year, month, day)
    if not 1970 < found.year < 2200:
        raise ValueError(found)
    return found


def _words(text: str) -> list[str]:
    return [keyword(word) for word in re.findall(r"[^\W\d]+", text)]


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        keyword(name): number
        for locale in ("en", "en_GB", "ar")
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=locale).items()
    }
