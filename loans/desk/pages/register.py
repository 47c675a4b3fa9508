"""The list of everyone's loans."""

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from approvals.web import paginate, search_text
from loans.desk.queries.register import loans_matching
from loans.desk.web import Request, desk_page
from loans.pages.showing import listed
from loans.states import IN_FLIGHT, WAITING, State

# Each has a label, its loans, and their order.
TABS = {
    "booked": (
        _("To be collected"),
        Q(state__in=[State.CONFIRMED, *IN_FLIGHT]),
        ("starts_at", "pk"),
    ),
    "out": (_("Out"), Q(state=State.ON_LOAN), ("ends_at", "pk")),
    "waiting": (_("Not booked yet"), Q(state__in=sorted(WAITING)), ("-pk",)),
    "all": (_("All"), Q(), ("-pk",)),
}


@desk_page("GET")
def loans(request: Request) -> HttpResponse:
    searched, tab = search_text(request), request.GET.get("tab", "")
    tab = tab if tab in TABS else "all" if searched else "booked"
    _label, chosen, order = TABS[tab]
    page = paginate(request, loans_matching(searched).filter(chosen), *order, size=25)
    context = {
        "tabs": [(name, label) for name, (label, *_rest) in TABS.items()],
        "current_tab": tab,
        "searched": searched,
        "page": page,
        "loans": listed(page),
    }
    return render(request, "desk/loans.html", context)
