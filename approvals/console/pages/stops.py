from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from approvals.console import actions, stops
from approvals.console.pages.forms import ReasonForm
from approvals.web import REFUSALS, administrators_only, show_refusal
from orchestration.models import Stop


@administrators_only
@require_http_methods(["GET", "HEAD", "POST"])
def switchboard(request: HttpRequest) -> HttpResponse:
    target = (request.POST.get("kind", ""), request.POST.get("name", ""))
    posted, status = None, 200
    if request.method == "POST":
        posted, status = ReasonForm(request.POST), 400
        resuming = "resume" in request.POST
        if posted.is_valid():
            try:
                act = actions.resume if resuming else actions.stop
                act(request.user, *target, **posted.cleaned_data)
            except REFUSALS as error:
                status = show_refusal(posted, error)
            else:
                done = _("The stop is lifted.") if resuming else _("The stop is in force.")
                messages.success(request, done)
                return redirect("console:stops")

    held = {(stop.kind, stop.name): stop for stop in stops.in_force()}

    def switch(kind: str, name: str = "", number: int = 0) -> dict[str, Any]:
        mine = posted if (kind, name) == target else None
        form = mine or ReasonForm(auto_id=f"id_{kind}_{number}_%s")
        return {"kind": kind, "name": name, "stop": held.get((kind, name)), "form": form}

    context = {
        "posted": posted,
        "restore": held.get((Stop.Kind.RESTORE, "")),
        "intake": switch(Stop.Kind.INTAKE),
        "work": switch(Stop.Kind.WORK),
        "destinations": [
            switch(Stop.Kind.DESTINATION, name, number)
            for number, name in enumerate(stops.destination_names())
        ],
    }
    return render(request, "console/stops.html", context, status=status)
