from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import render

from approvals.web import paginate
from loans.desk.pages.filters import TimelineFilter
from loans.desk.queries.days import today
from loans.desk.queries.equipment import units
from loans.desk.queries.timeline import in_use, lanes
from loans.desk.web import Request, desk_page
from loans.rules import current_rules, hours_on

DAYS = 14
WEEK = timedelta(days=7)


@desk_page("GET")
def timeline(request: Request) -> HttpResponse:
    form = TimelineFilter(request)
    chosen, rules = form.chosen, current_rules()
    first, idle = chosen.pop("first_day", today()), chosen.pop("idle", False)
    found = units(**chosen) if idle else in_use(units(**chosen), first, DAYS)
    if not chosen.keys() & {"q", "model"}:
        found = found.filter(model__pooled=False)
    page = paginate(request, found, "folded", size=20)
    days = [first + timedelta(days=offset) for offset in range(DAYS)]
    context = {
        "form": form,
        "page": page,
        "lanes": lanes(page.rows, first, DAYS),
        "days": [(day, hours_on(day, rules) is None) for day in days],
        "idle": idle,
        "today": today(),
        "earlier": (first - WEEK).isoformat(),
        "later": (first + WEEK).isoformat(),
    }
    return render(request, "desk/timeline.html", context)
