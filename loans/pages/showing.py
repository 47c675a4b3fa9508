"""A loan's terms and events, put into rows for the templates."""

from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from approvals import dates
from loans.models import Loan, LoanRequest
from loans.queries.loans import line_of, summary, timeline
from loans.status import Status, status_of
from orchestration.wording import say

MOST_EVENTS = 200
# By a word in the event's code. The sentence says it all; the colour only helps the eye.
_TONES = {
    "danger": ("reject", "refused", "failed", "clash", "damaged", "lost"),
    "warning": ("unknown", "needs", "stalled", "lapsed", "withdraw", "unavailable", "unconfirmed"),
    "success": ("approve", "confirmed", "changed", "arranged", "handed_over", "returned"),
}


class Listed(NamedTuple):
    loan: Loan
    title: str
    status: Status


def listed(loans: Any) -> list[Listed]:
    return [Listed(loan, summary(loan.items), status_of(loan)) for loan in loans]


def terms_rows(terms: Loan | LoanRequest) -> list[tuple[str, str]]:
    return [
        (_("Equipment"), "\n".join(map(line_of, terms.items))),
        (_("From"), dates.when(terms.starts_at)),
        (_("Until"), dates.when(terms.ends_at)),
        (_("Reason"), terms.reason),
    ]


def compared(old: Loan | LoanRequest, new: LoanRequest) -> list[tuple[str, str, str]]:
    rows = zip(terms_rows(old), terms_rows(new), strict=True)
    return [(label, before, after) for (label, before), (_label, after) in rows]


def events_of(loan: Loan) -> list[dict[str, Any]]:
    """The latest ones, oldest first."""
    entries = list(timeline(loan.reference).order_by("-pk")[:MOST_EVENTS])
    return [
        {"at": e.at, "by": e.actor, "text": say(e.code, e.data), "tone": _tone(e.code)}
        for e in reversed(entries)
    ]


def _tone(code: str) -> str:
    fitting = (tone for tone, words in _TONES.items() if any(word in code for word in words))
    return next(fitting, "neutral")
