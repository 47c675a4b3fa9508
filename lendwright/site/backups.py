"""The latest backups, and after a restore the comparison of records."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from approvals.web import REFUSALS, DateTimeInput, administrators_only, csv_response, show_refusal
from lendwright.backups import history
from lendwright.site.forms import offer
from loans.destinations.contract import Record
from loans.recovery import actions, queries
from loans.recovery.models import Gap
from orchestration.wording import say

OVERDUE = timedelta(hours=26)


class EvidenceForm(forms.Form):
    evidence = forms.CharField(
        label=_("What you compared, and what you found"), widget=forms.Textarea({"rows": 3})
    )


class FindingForm(forms.Form):
    destination = forms.ChoiceField(label=_("Destination"))
    reference = forms.RegexField(r"^LN-\w{5}-\w{5}\Z", label=_("Reference"), strip=True)
    id = forms.RegexField(r"^[^\x00-\x1f]+\Z", label=_("Booking id"), max_length=500, strip=True)
    status = forms.ChoiceField(
        label=_("Status"), choices=[("active", _("Active")), ("cancelled", _("Cancelled"))]
    )
    units = forms.CharField(label=_("Asset tags"), help_text=_("Separate them with commas."))
    starts_at = forms.DateTimeField(label=_("From"), widget=DateTimeInput)
    ends_at = forms.DateTimeField(label=_("Until"), widget=DateTimeInput)

    def __init__(self, data: Any, gap: Gap | None) -> None:
        super().__init__(data)
        names = gap.unlisted if gap else []
        offer(self, "destination", [(name, name) for name in names])

    def clean_units(self) -> list[str]:
        return [tag.strip() for tag in self.cleaned_data["units"].split(",") if tag.strip()]

    def clean_ends_at(self) -> Any:
        starts_at, ends_at = self.cleaned_data.get("starts_at"), self.cleaned_data["ends_at"]
        if starts_at and ends_at <= starts_at:
            raise forms.ValidationError(_("The end must come after the start."))
        return ends_at

    def record(self) -> Record:
        return Record(borrower="", reason="", **self.cleaned_data)


@administrators_only
def backups(request: Any) -> HttpResponse:
    gap, part = queries.open_gap(), request.POST.get("part")
    evidence = EvidenceForm(request.POST if part == "open" else None)
    finding = FindingForm(request.POST if part == "finding" else None, gap)
    form = evidence if part == "open" else finding
    status = 400 if form.errors else 200
    if part == "list":
        actions.compare_by_listing()
        return redirect("site:backups")
    if form.is_valid():
        try:
            if form is evidence:
                actions.open_gate(request.user, form.cleaned_data["evidence"])
            else:
                actions.report_booking(
                    request.user, form.cleaned_data["destination"], finding.record()
                )
        except REFUSALS as error:
            status = show_refusal(form, error)
        else:
            messages.success(request, _("Saved."))
            return redirect("site:backups")
    recent = history.recent(20)
    context = {
        "recent": recent,
        "is_overdue": not recent or timezone.now() - recent[0].taken_at > OVERDUE,
        "gap": gap,
        "differences": [
            {**each, "meaning": say(f"recovery.difference.{each['kind']}", {})}
            for each in (gap.differences if gap else [])
        ],
        "strays": queries.standing_strays(),
        "evidence": evidence,
        "finding": finding,
    }
    return render(request, "lendwright/backups.html", context, status=status)


@administrators_only
def our_bookings(request: Any) -> Any:
    if not (gap := queries.open_gap()):
        raise Http404
    names = _("Destination"), _("Reference"), _("Booking id"), _("Asset tags")
    header = [str(name) for name in (*names, _("From"), _("Until"))]
    return csv_response("our-bookings.csv", header, queries.our_bookings(gap))


@administrators_only
@require_POST
def release(request: Any, stray_id: int) -> HttpResponse:
    actions.release(request.user, stray_id)
    messages.success(request, _("Its units are free again."))
    return redirect("site:backups")
