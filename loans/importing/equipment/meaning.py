"""What a row of equipment says about a unit: its model, its holder, and whether it can be lent."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from django.utils.translation import gettext as _

from loans.importing.cells import NO, YES, keyword, keywords, yes_or_no
from loans.importing.fields import EQUIPMENT
from loans.models import Downtime

Values = Mapping[str, str]
Cause = Downtime.Cause

READY = keywords(
    "ready to deploy, ready, deployable, available, in stock, in storage, storage, stock, active,"
    "in service, ok, good, fair, excellent, new, used, working, functional, operational, free, in,"
    "spare, checked in, returned, yes, idle, unused, not in use, unassigned, on shelf,"
    "on the shelf, in store, in inventory, like new, very good, returned late, back,"
    "handed back, متاح, متوفر, جاهز, جيد, تم الإرجاع, مرجع, أعيد"
)
SOUND = READY + keywords(
    "okay, fine, great, perfect, mint, brand new, as new, average, acceptable, satisfactory,"
    "usable, worn, refurbished, fully working, fully functional, in working order, works, gut, neu,"
    "ممتاز, ممتازة, جيدة, جيد جدا, جديد, جديدة, مستعمل, سليم, سليمة, يعمل"
)
# With one of these statuses, a name in the row is that of the last borrower.
BACK = re.compile(
    r"(returned|checked.?in|handed back|تم الإرجاع|مرجع|أعيد)\b|(in|back)$", re.IGNORECASE
)
# Which day it was does not matter, so neither does the order of day and month.
SOME_DATE = re.compile(r"\d+[-/.]\d|\d{5}|\d\w*\W*[^\W\d]{3,9}\W*\d|[^\W\d]{3,9}\W+\d\w*\W+\d")
# How MySQL and Excel write an empty date.
ZERO_DATE = re.compile(r"0+[-/.]|0?1[-/.]0+[-/.]|1900-01-00|1899-12-3")
TICKS = ("✓", "✔", "☑", "✅", "√")
NOT_BACK = keywords("not yet, not returned, still out, outstanding, pending, لم يرجع")
SHELVED = keywords("available, in stock, in storage, in store, on shelf, on the shelf, متاح, متوفر")
OUT = keywords(
    "deployed, checked out, out, in use, on loan, loaned, lent, borrowed, assigned, issued,"
    "in custody, overdue, ready to deploy deployed, معار, قيد الاستخدام"
)
# What people write under "Assigned to" for a unit that is in.
NOBODY = NO + keywords(
    "unassigned, not assigned, nobody, no one, vacant, available, spare, in stock, stock,"
    "in storage, storage, returned, متاح, لا أحد"
)
CLAUSES = re.compile(r"[,;:/().،–—]| -|- |\b(?:but|and|or)\b", re.IGNORECASE)
UNHARMED = re.compile(
    r"\b(un|(not|no|nothing|without) (visible |known |parts )?)"
    r"(damage|broken|defect|fault|crack|missing|repairs? (needed|required))\w*"
    r"|^((just|recently|fully) )?repaired\b|\bcondition\b",
    re.IGNORECASE,
)
# The unit itself, as opposed to "lens cap missing" or "lost its strap".
GONE = re.compile(
    r"((presumed|reported|gone|went|item|unit|asset) )?(lost|missing|مفقودة?)"
    r"($| (in|by|since|on|at|from|during|item|unit|asset)\b| \d+$)|.*(stolen|مسروق)",
    re.IGNORECASE,
)
# Looked for inside the words, as in "Broken - Not Fixable" or "Lost/Stolen".
CAUSES = {
    Cause.LOST: keywords("lost, stolen, missing, مفقود, مسروق"),
    Cause.DAMAGED: keywords(
        "broken, damage, faulty, defect, dead, cracked, smashed, shattered, destroyed, unusable,"
        "not usable, not work, non working, doesn't work, no longer work, stopped working,"
        "non function, not function, malfunction, inopera, non operational, not operational,"
        "unserviceable, unsafe, won't turn on, defekt, kaputt, تالف, معطل, مكسور, لا يعمل, لا تعمل"
    ),
    Cause.MAINTENANCE: keywords(
        "repair, maintenance, diagnostics, calibration, be fixed, being fixed, needs fix,"
        "needs servic, being serviced, صيانة, إصلاح, تصليح"
    ),
    Cause.RETIRED: keywords("archived, retired, disposed, sold, decommissioned, written off"),
    Cause.UNBOOKABLE: keywords(
        "pending, undeployable, unavailable, not available, unbookable, not bookable, inactive,"
        "out of service, out of order, not for loan, reserved, غير متاح"
    ),
}


def model_name(values: Values) -> str:
    return values.get("model") or values.get("name") or values.get("description", "")[:200]


def says_returned(cell: str) -> bool:
    """A column of returns holds dates, ticks or words."""
    if keyword(cell) in NOT_BACK + OUT or ZERO_DATE.match(cell):
        return False
    if BACK.match(cell) or SOME_DATE.match(cell) or cell.startswith(TICKS):
        return True
    return yes_or_no(cell, EQUIPMENT["returned"].label)


def holder(values: Values) -> str | None:
    """Who has the unit: None if it is in, and "" if it is out with nobody named."""
    status = values.get("status", "")
    # Beside a status that says out, the return is that of an earlier loan.
    if BACK.match(status) or (values.get("returned") and not _says_out(status)):
        return None
    named = values.get("holder", "")
    ticked = keyword(named) in YES
    if ticked or keyword(named) in NOBODY:
        named = ""
    full_name = f"{values.get('holder_first_name', '')} {values.get('holder_last_name', '')}"
    name = named or full_name.strip() or values.get("holder_username") or values.get("holder_email")
    if name := name or values.get("holder_place"):
        return name
    is_out = ticked or values.get("checkout_type") or _says_out(status)
    return "" if is_out else None


def outage(values: Values) -> tuple[str, str] | None:
    """Why the unit is not to be offered: a cause, and the file's own words for it."""
    if values.get("surplus"):
        return Cause.RETIRED, ""
    for words in (values.get("status", ""), values.get("condition", "")):
        if cause := _read(words).cause:
            return cause, words
    if not _is_known(values.get("status", "")):
        return Cause.UNBOOKABLE, values["status"]
    if keyword(values.get("bookable", "")) in NO:
        return Cause.UNBOOKABLE, ""
    return None


def doubts(values: Values) -> Iterator[str]:
    """What someone should check about the reading of the row's status and condition."""
    if not _is_known(values.get("status", "")):
        yield _(
            "The status “%(status)s” is not one that is known to mean ready, "
            "so its units are kept out of service until you put them back."
        ) % {"status": values["status"]}
    elif keyword(values.get("status", "")) in SHELVED and holder(values):
        yield _(
            "Rows with the status “%(status)s” also name a holder, "
            "so their units count as out until they are taken back."
        ) % {"status": values["status"]}
    if not (reading := _read(values.get("condition", ""))).is_clear:
        sentence = (
            _("The condition “%(condition)s” is unclear, and keeps its units out of service.")
            if reading.cause
            else _("The condition “%(condition)s” is unclear, and does not stop a loan. Check it.")
        )
        yield sentence % {"condition": values["condition"]}


@lru_cache(maxsize=4096)
def _is_known(status: str) -> bool:
    parts = _status_parts(status)
    return not parts or any(part in READY + OUT for part in parts) or bool(_read(status).cause)


@lru_cache(maxsize=4096)
def _says_out(status: str) -> bool:
    return any(part in OUT for part in _status_parts(status))


def _status_parts(status: str) -> list[str]:
    """Snipe-IT exports a label with its kind, as in "Ready to Deploy (deployed)"."""
    return [keyword(part) for part in re.split("[()]", status) if part.strip()]


class Reading(NamedTuple):
    cause: str | None
    # False where the words are not known, or say both good and bad.
    is_clear: bool


@lru_cache(maxsize=4096)
def _read(words: str) -> Reading:
    clauses = [UNHARMED.sub("", clause.strip()).strip() for clause in CLAUSES.split(words)]
    texts = [text for clause in clauses if (text := keyword(clause))]
    sound = [text in SOUND for text in texts]
    causes = [c for c, signs in CAUSES.items() if any(s in text for s in signs for text in texts)]
    if Cause.LOST in causes and not any(map(GONE.match, clauses)):
        causes.remove(Cause.LOST)
        if not (causes or any(sound)):
            return Reading(Cause.UNBOOKABLE, False)
    return Reading(causes[0], not any(sound)) if causes else Reading(None, all(sound))
