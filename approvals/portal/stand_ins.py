"""Appointing someone to decide while a reviewer is away."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.validators import MaxValueValidator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST

from approvals import actions
from approvals.directory import directory
from approvals.entitlement import require_reviewer
from approvals.portal.pickers import Options, PickOne
from approvals.queries import stand_ins_seen_by
from approvals.web import REFUSALS, DateInput, paginate, show_refusal


class StandInForm(forms.Form):
    principal = forms.CharField(label=_("Who is away"), widget=PickOne)
    deputy = forms.CharField(label=_("Who stands in"), widget=PickOne)
    starts_at = forms.DateField(label=_("First day"), widget=DateInput, initial=timezone.localdate)
    ends_at = forms.DateField(
        label=_("Last day"), widget=DateInput, validators=[MaxValueValidator(date(2199, 1, 1))]
    )

    def __init__(self, user: Any, data: Any = None) -> None:
        super().__init__(data)
        for_anyone = directory().is_administrator(user)
        if not for_anyone:
            del self.fields["principal"]
        options = Options.of_reviewers(without=[] if for_anyone else [str(user.pk)])
        for name in {"principal", "deputy"} & set(self.fields):
            self.fields[name].widget.options = options


def _midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def stand_ins(request: HttpRequest) -> HttpResponse:
    require_reviewer(request.user)
    posted = request.method == "POST"
    form, status = StandInForm(request.user, request.POST if posted else None), 200
    if posted:
        status = 400
    if form.is_valid():
        values = form.cleaned_data
        try:
            actions.appoint_stand_in(
                request.user,
                values.get("principal", request.user.pk),
                values["deputy"],
                _midnight(values["starts_at"]),
                _midnight(values["ends_at"] + timedelta(days=1)),
            )
        except REFUSALS as error:
            status = show_refusal(form, error)
        else:
            messages.success(request, _("The stand-in was appointed."))
            return redirect("approvals:stand_ins")
    page = paginate(request, stand_ins_seen_by(request.user), "-ends_at", "-pk", size=25)
    context = {"form": form, "page": page, "now": timezone.now()}
    return render(request, "approvals/stand_ins.html", context, status=status)


@login_required
@require_POST
def end_stand_in(request: HttpRequest, stand_in_id: int) -> HttpResponse:
    actions.end_stand_in(request.user, stand_in_id)
    messages.success(request, _("The stand-in has ended."))
    return redirect("approvals:stand_ins")
