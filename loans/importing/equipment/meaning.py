"""What a row of equipment says about a unit: its model, its holder, and whether it can be lent."""

import re
from collections.abc import Mapping

from django.utils.translation import gettext as _

from loans.importing.cells import NO, YES, keyword, keywords
from loans.models import Downtime

Values = Mapping[str, str]
Cause = Downtime.Cause

READY = keywords(
    "ready to deploy, ready, deployable, available, in stock, in storage, storage, stock, active,"
    "in service, ok, good, fair, excellent, new, used, working, functional, operational, free, in,"
    "spare, checked in, returned, yes, idle, unused, not in use, unassigned, on shelf,"
    "on the shelf, in store, in inventory, like new, very good, متاح, متوفر, جاهز, جيد"
)
OUT = keywords(
    "deployed, checked out, out, in use, on loan, loaned, lent, borrowed, assigned, issued,"
    "in custody, overdue, ready to deploy deployed, معار, قيد الاستخدام"
)
# What people write under "Assigned to" for a unit that is in.
NOBODY = NO + keywords(
    "unassigned, not assigned, nobody, no one, vacant, available, spare, in stock, stock,"
    "in storage, storage, returned, متاح, لا أحد"
)
UNHARMED = re.compile(r"\b(un|not |no )(damaged|broken|defect)|\brepaired\b", re.IGNORECASE)
# Looked for inside the words, as in "Broken - Not Fixable" or "Lost/Stolen".
CAUSES = {
    Cause.LOST: keywords("lost, stolen, missing, مفقود, مسروق"),
    Cause.DAMAGED: keywords("broken, damaged, faulty, defect, not working, dead, تالف, معطل"),
    Cause.MAINTENANCE: keywords("repair, maintenance, diagnostics, calibration, صيانة"),
    Cause.RETIRED: keywords("archived, retired, disposed, sold, decommissioned, written off"),
    Cause.UNBOOKABLE: keywords(
        "pending, undeployable, unavailable, not available, unbookable, not bookable, inactive,"
        "out of service, out of order, not for loan, reserved, غير متاح"
    ),
}


def model_name(values: Values) -> str:
    return values.get("model") or values.get("name") or values.get("description", "")[:200]


def holder(values: Values) -> str | None:
    """Who has the unit: None if it is in, and "" if it is out with nobody named."""
    named = values.get("holder", "")
    ticked = keyword(named) in YES
    if ticked or keyword(named) in NOBODY:
        named = ""
    full_name = f"{values.get('holder_first_name', '')} {values.get('holder_last_name', '')}"
    name = named or full_name.strip() or values.get("holder_username") or values.get("holder_email")
    if name := name or values.get("holder_place"):
        return name
    is_out = ticked or values.get("checkout_type") or set(_status_parts(values)) & set(OUT)
    return "" if is_out else None


def outage(values: Values) -> tuple[str, str] | None:
    """Why the unit is not to be offered: a cause, and the file's own words for it."""
    if values.get("surplus"):
        return Cause.RETIRED, ""
    for words in (values.get("status", ""), values.get("condition", "")):
        if cause := _cause(words):
            return cause, words
    if not is_status_known(values):
        return Cause.UNBOOKABLE, values["status"]
    if keyword(values.get("bookable", "")) in NO:
        return Cause.UNBOOKABLE, ""
    return None


def is_status_known(values: Values) -> bool:
    parts = _status_parts(values)
    return not parts or any(part in READY + OUT for part in parts) or bool(_cause(values["status"]))


def unknown_status(status: str) -> str:
    return _(
        "The status “%(status)s” is not one that is known to mean ready, "
        "so its units are kept out of service until you put them back."
    ) % {"status": status}


def _status_parts(values: Values) -> list[str]:
    """Snipe-IT exports a label with its kind, as in "Ready to Deploy (deployed)"."""
    status = values.get("status")
    return [keyword(part) for part in re.split("[()]", status) if part.strip()] if status else []


def _cause(words: str) -> str | None:
    if not words:
        return None
    text = keyword(UNHARMED.sub("", words))
    return next((cause for cause, signs in CAUSES.items() if any(s in text for s in signs)), None)
