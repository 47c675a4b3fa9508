"""The live part of the request form: what matches the search, and what is free."""

from typing import Any

from approvals.queries import current_policy
from approvals.web.inputs import LONGEST_SEARCH
from loans.availability import alternatives
from loans.models import Loan
from loans.pages.periods import period_fields, period_in
from loans.pages.sheet import Line, RequestForm, Sheet
from loans.queries import choices
from loans.queries.catalogue import Period
from loans.queries.people import people_like
from loans.rules import current_rules

# Finding alternatives takes several queries for each line.
MOST_LINES_WITH_OFFERS = 2
MOST_PEOPLE = 8


def picker(sheet: Sheet, form: RequestForm, loan: Loan | None) -> dict[str, Any]:
    searched, named = (_plain(sheet, name) for name in ("items", "borrower"))
    lines = list(sheet.lines.values())
    results = choices.search(searched) if searched or not lines else []
    period = period_in(sheet.typed)
    offers = {}
    if period:
        choices.count_free([*results, *(line.choice for line in lines)], period, loan)
        short = [line for line in lines if line.is_short and line.choice.kind != "kit"]
        for line in short[:MOST_LINES_WITH_OFFERS]:
            offers[line.field_name] = _offers(line, period, loan)
    return {
        "loan": loan,
        "form": form,
        "lines": [(line, form[line.field_name], offers.get(line.field_name)) for line in lines],
        "searched": searched,
        "results": results,
        "period": period,
        "people": people_like(named)[:MOST_PEOPLE] if len(named) > 1 else [],
        "rules": current_rules,
        "walk_up": lambda: current_policy().walk_up,
    }


def _plain(sheet: Sheet, name: str) -> str:
    return sheet.typed.get(name, "").replace("\0", "").strip()[:LONGEST_SEARCH]


def _offers(line: Line, period: Period, loan: Loan | None) -> dict[str, Any]:
    (model_id,) = line.choice.needs
    unit_id = line.choice.pk if line.choice.kind == "tag" else None
    found = alternatives(model_id, line.wanted, *period, for_loan=loan, unit_id=unit_id)
    move = found.period and " ".join(period_fields(*found.period).values())
    return {"period": found.period, "move": move, "models": found.models}
