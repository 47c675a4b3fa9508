"""What people do from a loan's page: answer, extend, cancel, recover."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import BadRequest
from django.forms import BaseForm
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from approvals.web import REFUSALS, show_refusal
from loans.access import require_desk, require_edit, visible_loan
from loans.actions import recovery, requests
from loans.models import Loan
from loans.pages.forms import CancelForm, ExtendForm, RecoveryForm, ReplyForm
from loans.pages.loan import page
from loans.pages.periods import period_fields
from loans.pages.questions import chosen_option
from loans.pages.showing import terms_rows
from loans.states import BOOKED
from loans.terms import Ask


def _editable(request: Any, reference: str) -> Loan:
    loan = visible_loan(request.user, reference)
    require_edit(request.user, loan)
    return loan


def _refusal(form: BaseForm, action: Callable[[dict[str, Any]], object]) -> int | None:
    """Act on a valid form. Returns the HTTP status of a refusal, which the form then shows."""
    if not form.is_valid():
        return 400
    try:
        action(form.cleaned_data)
    except REFUSALS as error:
        return show_refusal(form, error)
    return None


@require_POST
def reply(request: Any, reference: str) -> HttpResponse:
    loan, form = _editable(request, reference), ReplyForm(request.POST)
    status = _refusal(
        form,
        lambda given: requests.answer(
            request.user, reference, Ask(text=given["text"]), seen=given["seen"]
        ),
    )
    if status is None:
        return redirect(loan)
    form.data = {"text": request.POST.get("text", ""), "seen": loan.latest.pk}
    return page(request, reference, status, reply=form)


@require_POST
def choose(request: Any, reference: str) -> HttpResponse:
    """The buttons that need nothing typed."""
    loan, actor = _editable(request, reference), request.user
    try:
        seen = int(request.POST.get("seen", ""))
    except ValueError as error:
        raise BadRequest from error
    try:
        match request.POST.get("choice", ""):
            case "confirm":
                requests.answer(actor, reference, Ask(), confirm=True, seen=seen)
            case "accept_suggestion":
                requests.accept_suggestion(actor, reference, seen=seen)
            case "drop_change":
                requests.drop_change(actor, reference)
            case option:
                requests.answer(actor, reference, chosen_option(option), seen=seen)
    except REFUSALS as error:
        show_refusal(request, error)
    return redirect(loan)


@require_http_methods(["GET", "HEAD", "POST"])
def extend(request: Any, reference: str) -> HttpResponse:
    loan, status = _editable(request, reference), None
    latest = loan.latest
    form = ExtendForm(initial={**period_fields(None, latest.ends_at), "seen": latest.pk})
    if request.method == "POST":
        form = ExtendForm(request.POST)
        status = _refusal(
            form,
            lambda given: requests.revise(
                request.user, reference, Ask(ends_at=given["until"]), seen=given["seen"]
            ),
        )
        if status is None:
            return redirect(loan)
        form.data = {**request.POST.dict(), "seen": latest.pk}
    context = {"loan": loan, "form": form, "rows": terms_rows(loan)}
    return render(request, "loans/loan/extend.html", context, status=status)


@require_http_methods(["GET", "HEAD", "POST"])
def cancel(request: Any, reference: str) -> HttpResponse:
    loan, form, status = _editable(request, reference), CancelForm(), None
    if request.method == "POST":
        form = CancelForm(request.POST)
        status = _refusal(
            form, lambda given: requests.cancel(request.user, reference, given["reason"])
        )
        if status is None:
            return redirect(loan)
    context = {"loan": loan, "form": form, "rows": terms_rows(loan), "booked": loan.state in BOOKED}
    return render(request, "loans/loan/cancel.html", context, status=status)


@require_POST
def recover(request: Any, reference: str) -> HttpResponse:
    loan, form = visible_loan(request.user, reference), RecoveryForm(request.POST)
    require_desk(request.user)
    choice = request.POST.get("choice", "")
    status = _refusal(
        form, lambda given: recovery.recover(request.user, reference, choice, given["reason"])
    )
    return redirect(loan) if status is None else page(request, reference, status, recovery=form)
