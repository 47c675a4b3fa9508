"""One loan at the counter: hand over, take back, swap."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from approvals.conditions import describe
from approvals.web import REFUSALS, is_htmx, show_refusal
from loans.actions.custody import hand_over, swap, take_back
from loans.desk.queries.counter import (
    Line,
    Pool,
    lines_of,
    loan_by_reference,
    split_pools,
    tag_in,
    tally,
)
from loans.desk.web import Request, desk_page
from loans.models import Custody, Loan
from loans.states import BOOKED, IN_FLIGHT, State
from loans.status import status_of
from loans.terms import MAX_REASON

SETTLING = {State.RECEIVED, State.READY_FOR_REVIEW, State.APPROVED, *IN_FLIGHT}


class CounterForm(forms.Form):
    """A scanned code; or else ticked tags, and a number from each pool."""

    code = forms.CharField(required=False, max_length=500)
    old = forms.CharField(required=False, max_length=100)
    reason = forms.CharField(
        label=gettext_lazy("Reason for handing over without a confirmed booking"),
        required=False,
        max_length=MAX_REASON,
    )
    condition = forms.ChoiceField(
        label=gettext_lazy("Condition"), choices=Custody.Condition.choices, required=False
    )
    note = forms.CharField(label=gettext_lazy("Note"), required=False, max_length=MAX_REASON)

    def tags(self) -> list[str]:
        data: Any = self.data
        if "chosen" not in data:
            if code := self.cleaned_data["code"]:
                return [tag_in(code)]
            if "scanned" in data:
                raise ValidationError(_("Scan or type a tag first."))
        tags = data.getlist("tags")
        # The page names a pool's units, so that posting it twice moves the same ones.
        number = forms.IntegerField(min_value=0, required=False)
        for count, pool in zip(data.getlist("count"), data.getlist("pool"), strict=False):
            tags += pool.splitlines()[: number.clean(count) or 0]
        if not tags:
            raise ValidationError(_("Choose at least one unit."))
        return tags


@desk_page("GET", "POST")
def loan(request: Request, reference: str) -> HttpResponse:
    loan, form, status = loan_by_reference(reference), CounterForm(), 200
    if is_htmx(request):
        if request.GET.get("seen") == loan.state:
            return HttpResponse(status=204)
        return HttpResponse(headers={"HX-Refresh": "true"})
    if request.method == "POST":
        form, status = CounterForm(request.POST), 400
        try:
            if form.is_valid():
                messages.success(request, _act(request, loan, form))
                return redirect(_onwards(request, loan))
        except REFUSALS as error:
            status = show_refusal(form, error)
    return render(request, "desk/loan.html", _context(request, loan, form), status=status)


def _act(request: Request, loan: Loan, form: CounterForm) -> str:
    given, action = form.cleaned_data, request.POST.get("action")
    if action == "swap":
        swap(request.user, loan.reference, given["old"], tag_in(given["code"]) or None)
        return _("%(tag)s was swapped for another unit.") % {"tag": given["old"]}
    tags = form.tags()
    if action == "hand_over":
        hand_over(request.user, loan.reference, tags, given["reason"])
        said = ngettext(
            "%(count)d unit is handed over.", "%(count)d units are handed over.", len(tags)
        )
        return said % {"count": len(tags)}
    if action == "take_back":
        _take_back(request, loan, tags, given["condition"] or Custody.Condition.GOOD, given["note"])
        return taken_back(len(tags))
    raise ValidationError(_("Choose to hand over, take back or swap."))


def taken_back(count: int) -> str:
    said = ngettext("%(count)d unit is taken back.", "%(count)d units are taken back.", count)
    return said % {"count": count}


def _take_back(request: Request, loan: Loan, tags: list[str], condition: str, note: str) -> None:
    """A page left open must not take a unit from whoever has borrowed it since."""
    lent = {line.unit.tag.casefold(): line for line in lines_of(loan) if line.standing != "waiting"}
    for tag in tags:
        if tag.casefold() not in lent:
            raise ValidationError(
                _("%(tag)s is not out on this loan.") % {"tag": tag[:100].replace("\0", "")}
            )
    take_back(
        request.user,
        [tag for tag in tags if lent[tag.casefold()].standing == "out"],
        condition,
        note,
    )


def _onwards(request: Request, loan: Loan) -> str:
    if request.POST.get("then") == "today":
        return reverse("desk:today")
    # The scanner stays in the box it was in, so the next beep does the same thing.
    after = "?returning" if request.POST.get("action") == "take_back" else "?handing"
    return reverse("desk:loan", args=[loan.reference]) + after


def _picks(
    request: Request, action: str, lines: list[Line]
) -> tuple[list[tuple[Line, bool]], list[tuple[Pool, str]]]:
    """Each unit with its tick and each pool with its number: all, or what a refused form sent."""
    tagged, pools = split_pools(lines)
    if request.POST.get("action") != action:
        ticks = {line.unit.tag for line in tagged if not line.obstacle}
        counts = {pool.tags[0]: str(len(pool.tags)) for pool in pools}
    else:
        ticks = set(request.POST.getlist("tags"))
        sent = zip(request.POST.getlist("pool"), request.POST.getlist("count"), strict=False)
        counts = {tag: count for tags, count in sent for tag in tags.splitlines()}
    return (
        [(line, line.unit.tag in ticks) for line in tagged],
        [(pool, next((counts[tag] for tag in pool.tags if tag in counts), "0")) for pool in pools],
    )


def _context(request: Request, loan: Loan, form: CounterForm) -> dict[str, Any]:
    lines = lines_of(loan)
    holds = loan.state in BOOKED | IN_FLIGHT and not loan.cancel_asked_at
    waiting = [line for line in lines if line.standing == "waiting" and holds]
    out = [line for line in lines if line.standing == "out"]
    proposal = loan.request.proposal
    returning = "returning" in request.GET or request.POST.get("action") == "take_back"
    handing = "handing" in request.GET or request.POST.get("action") == "hand_over"
    focus = "take_back" if returning or not (waiting or handing) else "hand_over"
    return {
        "loan": loan,
        "status": status_of(loan),
        "form": form,
        "conditions": describe(proposal.review.conditions) if proposal else [],
        "waiting": _picks(request, "hand_over", waiting) if waiting else None,
        "out": _picks(request, "take_back", out) if out else None,
        "back": tally([line for line in lines if line.standing not in ("waiting", "out")]),
        "blocked": any(line.obstacle for line in waiting),
        "swappable": [
            line for line in waiting + out if line.swappable and not line.unit.model.pooled
        ],
        "unconfirmed": loan.state in IN_FLIGHT,
        "settling": loan.state in SETTLING,
        "focus": focus,
        # A further beep is looked up: it must neither undo the last one nor pass unnoticed.
        "finished": not (out if focus == "take_back" else waiting),
    }
