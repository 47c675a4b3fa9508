"""What a new desk needs, in order. It stays useful as a checklist."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from approvals.actions import set_fallback_reviewers
from approvals.queries import current_policy
from approvals.web import REFUSALS, administrators_only, show_refusal
from lendwright.config.addresses import is_local_only
from lendwright.site import queries
from lendwright.site.forms import FallbackForm, ZoneForm
from loans.rules import current_rules, desk_zone


@administrators_only
def setup(request: Any) -> HttpResponse:
    from loans.actions.rules import save_rules

    step, fallback = request.POST.get("step"), current_policy().fallback_reviewers
    zone_form = ZoneForm(
        request.POST if step == "zone" else None, initial={"time_zone": desk_zone().key}
    )
    fallback_form = FallbackForm(request.POST if step == "fallback" else None, list(fallback))
    form = zone_form if step == "zone" else fallback_form
    status = 400 if form.errors else 200
    if form.is_valid():
        try:
            if form is zone_form:
                save_rules(request.user, **form.cleaned_data)
            else:
                set_fallback_reviewers(request.user, form.cleaned_data["reviewers"])
        except REFUSALS as error:
            status = show_refusal(form, error)
        else:
            messages.success(request, _("Saved."))
            return redirect("site:setup")
    context = {
        **queries.progress(),
        "zone_form": zone_form,
        "fallback_form": fallback_form,
        "fixed_zone": settings.LOANS_TIME_ZONE,
        "has_zone": settings.LOANS_TIME_ZONE or current_rules().time_zone,
        "has_fallback": bool(fallback),
        "public_url": settings.PUBLIC_URL,
        "is_local": is_local_only(settings.CONFIG),
    }
    return render(request, "lendwright/setup.html", context, status=status)
