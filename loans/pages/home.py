"""The first page, with its box for plain words, and the list of one's loans."""

import hashlib
from typing import Any
from uuid import uuid4

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_safe

from approvals.console.queries import attention_count
from approvals.inbox import waiting_count
from approvals.menu import is_reviewer
from approvals.web import REFUSALS, paginate, search_text, show_refusal
from loans.actions import requests
from loans.desk.queries.today import queue_length
from loans.models import Person
from loans.pages.forms import WordsForm
from loans.pages.placeholders import icon_for
from loans.pages.showing import listed
from loans.queries import catalogue
from loans.queries.loans import matching, own_loans
from loans.states import FINISHED, State
from loans.terms import Ask

MOST_LOANS, MOST_CATEGORIES = 8, 12
OPEN = ~Q(state__in=sorted(FINISHED))
ASKING = OPEN & (Q(state=State.NEEDS_INFORMATION) | Q(change__state=State.NEEDS_INFORMATION))
TABS = {
    "current": (_("Current"), OPEN),
    "asking": (_("Need your answer"), ASKING),
    "past": (_("Past"), ~OPEN),
    "all": (_("All"), Q()),
}


@require_http_methods(["GET", "HEAD", "POST"])
def home(request: Any) -> HttpResponse:
    form, status = WordsForm(initial={"key": uuid4().hex}), 200
    if request.method == "POST":
        form, status = WordsForm(request.POST), 400
        if form.is_valid():
            text = form.cleaned_data["text"]
            # Other words from the same page, reached with the Back button, are another request.
            key = form.cleaned_data["key"] + hashlib.sha256(text.encode()).hexdigest()
            try:
                return redirect(requests.submit(request.user, Ask(text=text), key=key))
            except REFUSALS as error:
                status = show_refusal(form, error)
    current = own_loans(request.user).filter(OPEN).select_related("borrower", "change")
    categories = catalogue.categories()[:MOST_CATEGORIES]
    context = {
        "form": form,
        "loans": listed(current.order_by("ends_at", "pk")[:MOST_LOANS]),
        "asking": own_loans(request.user).filter(ASKING).count(),
        "work": _work(request.user),
        "categories": [(category, icon_for(category.name)) for category in categories],
    }
    return render(request, "loans/home.html", context, status=status)


def _work(person: Person) -> dict[str, int]:
    """What waits for this person in their role, beside their own loans."""
    work = {"reviews": waiting_count(person)} if is_reviewer(person) else {}
    if person.works_the_desk:
        work |= {name: queue_length(name) for name in ("pick_ups", "returns", "overdue")}
    if person.is_admin:
        work["unknown"] = attention_count()
    return {name: count for name, count in work.items() if count}


@require_safe
def my_loans(request: Any) -> HttpResponse:
    searched, tab = search_text(request), request.GET.get("tab")
    tab = tab if tab in TABS else "all" if searched else "current"
    mine = own_loans(request.user)
    counts = mine.filter(OPEN).aggregate(current=Count("pk"), asking=Count("pk", filter=ASKING))
    found = matching(mine.filter(TABS[tab][1]), searched).select_related("borrower", "change")
    page = paginate(request, found, "-pk", size=25)
    context = {
        "tabs": [(name, label, counts.get(name)) for name, (label, _test) in TABS.items()],
        "current_tab": tab,
        "searched": searched,
        "page": page,
        "loans": listed(page),
    }
    return render(request, "loans/list.html", context)
