"""Filling in a request or a change, checking the answers, and sending it."""

from dataclasses import replace
from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from approvals.web import REFUSALS, is_htmx, search_text, show_refusal
from loans.access import require_edit
from loans.actions import requests
from loans.checks import models_of, submission_problems
from loans.models import Loan, LoanRequest
from loans.pages.periods import ENDS, period_fields
from loans.pages.picker import picker
from loans.pages.sheet import RequestForm, Sheet
from loans.pages.showing import compared, terms_rows
from loans.queries.choices import count_free, key_named
from loans.queries.loans import loan_in_full
from loans.questions import refuse
from loans.rules import barred_categories
from loans.terms import Ask, resolve_items, still_wanted


@require_http_methods(["GET", "HEAD", "POST"])
def new_request(request: Any) -> HttpResponse:
    if request.method == "POST":
        return _step(request, Sheet.posted(request.POST), None)
    names = [*ENDS, *ENDS.values(), "borrower", "walk_up"]
    sheet = Sheet({name: search_text(request, name) for name in names})
    if sheet.typed["walk_up"] and not sheet.typed["starts_at"]:
        sheet.typed["starts_at"] = timezone.localdate().isoformat()
    for kind in ("model", "kit", "tag"):
        if (name := search_text(request, kind)) and (key := key_named(kind, name)):
            quantity = search_text(request, "quantity")
            sheet.add({key: int(quantity) if quantity.isdecimal() else 1})
    if reference := search_text(request, "repeat"):
        _repeat(request, sheet, loan_in_full(request.user, reference))
    return _form_page(request, sheet, None)


def _repeat(request: Any, sheet: Sheet, earlier: Loan) -> None:
    """The same equipment, hours and reason, on days still to be chosen."""
    sheet.add_items(earlier.items)
    times = period_fields(earlier.starts_at, earlier.ends_at)
    sheet.typed |= {name: times[name] for name in ENDS.values()} | {"reason": earlier.reason}
    if earlier.requester == request.user != earlier.borrower:
        sheet.typed["borrower"] = earlier.borrower.username


@require_http_methods(["GET", "HEAD", "POST"])
def change(request: Any, reference: str) -> HttpResponse:
    loan = loan_in_full(request.user, reference)
    require_edit(request.user, loan)
    if request.method == "POST":
        return _step(request, Sheet.posted(request.POST), loan)
    latest = loan.latest
    sheet = Sheet(period_fields(latest.starts_at, latest.ends_at))
    sheet.typed |= {"reason": latest.reason, "seen": str(latest.pk)}
    sheet.add_items(still_wanted(latest))
    return _form_page(request, sheet, loan)


def _step(request: Any, sheet: Sheet, loan: Loan | None) -> HttpResponse:
    """Each button of the form is a step; all but the last two only redraw it."""
    step, *values = request.POST.get("step", "").split(" ")
    if is_htmx(request):
        context = picker(sheet, sheet.form(bound=False), loan)
        return render(request, "loans/request/live.html", context)
    focus = ""
    match step, values:
        case "add", [key]:
            sheet.add({key: 1})
            sheet.typed["items"], focus = "", key
        case "remove", [key]:
            sheet.lines.pop(key, None)
        case "fewer", [focus, quantity] if focus in sheet.lines:
            sheet.lines[focus].quantity = quantity
        case "swap", [old_key, focus]:
            sheet.swap(old_key, focus)
        case "move", [*typed] if len(typed) == 2 * len(ENDS):
            sheet.typed |= zip(period_fields(None, None), typed, strict=True)
        case "check" | "send", []:
            form = sheet.form(bound=True)
            status = 400
            if form.is_valid():
                try:
                    return (_check if step == "check" else _send)(request, sheet, form, loan)
                except REFUSALS as error:
                    status = show_refusal(form, error)
            return _form_page(request, sheet, loan, form, status)
    return _form_page(request, sheet, loan, focus=focus)


def _form_page(
    request: Any,
    sheet: Sheet,
    loan: Loan | None,
    form: RequestForm | None = None,
    status: int = 200,
    focus: str = "",
) -> HttpResponse:
    form = form or sheet.form(bound=False)
    if focus in sheet.lines:
        form.fields[sheet.lines[focus].field_name].widget.attrs["autofocus"] = True
    return render(request, "loans/request/form.html", picker(sheet, form, loan), status=status)


def _ask(sheet: Sheet, form: RequestForm, loan: Loan | None) -> Ask:
    starts_at, ends_at = form.cleaned_data["period"]
    ask = Ask(sheet.asked(form), starts_at, ends_at, form.cleaned_data["reason"])
    if loan is None:
        return ask
    # The form cannot show seconds, so an end that nobody touched keeps its exact value.
    before = period_fields(loan.latest.starts_at, loan.latest.ends_at)
    untouched = [
        name
        for name, time in ENDS.items()
        if before[name] and (sheet.typed[name], sheet.typed[time]) == (before[name], before[time])
    ]
    return replace(ask, **{name: getattr(loan.latest, name) for name in untouched})


def _check(request: Any, sheet: Sheet, form: RequestForm, loan: Loan | None) -> HttpResponse:
    ask = _ask(sheet, form, loan)
    items, problems = resolve_items(ask.items or [])
    draft = LoanRequest(
        items=items,
        starts_at=ask.starts_at,
        ends_at=ask.ends_at,
        reason=ask.reason or "",
        walk_up=form.cleaned_data["walk_up"],
    )
    refuse([*problems, *submission_problems(draft, loan)])
    borrower = loan.borrower if loan else form.cleaned_data["borrower"] or request.user

    # Posting this page twice must send the very same request under the same key.
    sheet.typed["key"] = uuid4().hex
    starts = timezone.localtime(draft.starts_at)
    if starts.date() == timezone.localdate() and loan is None:
        sheet.typed["start_time"] = f"{starts:%H:%M}"
    # Kits are unpacked and added up by now, which can reveal a shortage that no line showed.
    in_all = Sheet({})
    in_all.add_items(items)
    count_free([line.choice for line in in_all.lines.values()], form.cleaned_data["period"], loan)
    context = {
        "loan": loan,
        "carried": [*sheet.values.items(), *(("line", key) for key in sheet.lines)],
        "rows": [(_("Borrower"), borrower), *terms_rows(draft)],
        "compared": loan and compared(loan, draft),
        "short": [line for line in in_all.lines.values() if line.is_short],
        "barred": ", ".join(barred_categories(borrower, models_of(items))),
    }
    return render(request, "loans/request/check.html", context)


def _send(request: Any, sheet: Sheet, form: RequestForm, loan: Loan | None) -> HttpResponse:
    ask, given = _ask(sheet, form, loan), form.cleaned_data
    if loan:
        # After a refusal the person has been told, and their next try is on what stands now.
        form.data = {**form.data, "seen": loan.latest.pk}
        requests.answer(request.user, loan.reference, ask, confirm=True, seen=given["seen"])
    else:
        extras = {name: given[name] for name in ("key", "borrower", "walk_up")}
        loan = requests.submit(request.user, ask, **extras)
        messages.success(request, _("Your request has been sent."))
    return redirect(loan)
