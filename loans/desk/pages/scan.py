"""Where a scanner types and a QR label leads. Opening it changes nothing."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from approvals.web import REFUSALS, show_refusal
from loans.access import require_desk
from loans.actions.custody import take_back
from loans.desk.pages.counter import CounterForm, taken_back
from loans.desk.queries.counter import open_loans_like, tag_in, unit_by_code
from loans.desk.queries.today import latest_returns
from loans.desk.web import Request, desk_page
from loans.models import Custody


@login_required
@require_safe
def scan(request: Request) -> HttpResponse:
    code = tag_in(request.GET.get("tag", "")[:500])
    unit = unit_by_code(code) if code else None
    if unit and not request.user.works_the_desk:
        return redirect("loans:model", unit.model_id)
    require_desk(request.user)
    if unit:
        return redirect("desk:unit", unit.pk)
    loans = list(open_loans_like(code)[:30]) if code else []
    if len(loans) == 1:
        return redirect("desk:loan", loans[0].reference)
    return render(request, "desk/scan.html", {"code": code, "loans": loans})


@desk_page("GET", "POST")
def returns(request: Request) -> HttpResponse:
    """Each scan takes a unit back, whichever loan it is out on."""
    form, status = CounterForm(), 200
    if request.method == "POST":
        form, status = CounterForm(request.POST), 400
        try:
            if form.is_valid():
                condition = form.cleaned_data["condition"] or Custody.Condition.GOOD
                tags = form.tags()
                back = take_back(request.user, tags, condition, form.cleaned_data["note"])
                if len(back) > 1:
                    messages.success(request, taken_back(len(back)))
                elif back:
                    messages.success(request, _("%(tag)s is taken back.") % {"tag": back[0].unit})
                else:
                    messages.warning(request, _("%(tag)s was not out.") % {"tag": tags[0]})
                return redirect("desk:returns")
        except REFUSALS as error:
            status = show_refusal(form, error)
    context = {"form": form, "latest": latest_returns()[:10]}
    return render(request, "desk/returns.html", context, status=status)
