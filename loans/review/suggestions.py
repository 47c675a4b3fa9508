"""Values that a reviewer suggests, and conditions that they set. Neither alters a proposal."""

from datetime import datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from approvals.conditions import check_times, time_of
from approvals.models import Proposal
from approvals.queries import decisions_of
from approvals.web import DateTimeInput
from loans.models import EquipmentModel, LoanRequest
from loans.review.evidence import period_of
from loans.terms import MAX_QUANTITY, Ask, as_asked, named_like, quantities


class SuggestionForm(forms.Form):
    starts_at = forms.DateTimeField(label=_("Start"), required=False, widget=DateTimeInput)
    ends_at = forms.DateTimeField(label=_("End"), required=False, widget=DateTimeInput)
    quantity = forms.IntegerField(
        label=_("Quantity"),
        help_text=_("0 leaves the model out."),
        required=False,
        min_value=0,
        max_value=MAX_QUANTITY,
    )
    model = forms.CharField(
        label=_("Of which model"),
        help_text=_("Part of its name will do. Leave it empty if the request has only one."),
        required=False,
        max_length=200,
    )
    proposal: Proposal | None = None

    def clean_model(self) -> str:
        """An exact name, else the one line of the request that fits, else the one model."""
        name, models = self.cleaned_data["model"], EquipmentModel.objects.all()
        if not name and self.cleaned_data.get("quantity") is None:
            return ""
        if name and (exact := named_like(models, "name", name)):
            return exact.name
        fitting = models.filter(Q(name__icontains=name) | Q(title__icontains=name))
        asked = quantities(self.proposal.content["items"]) if self.proposal else ()
        found = fitting.filter(pk__in=asked)[:2] or fitting[:2]
        if len(found) > 1:
            raise ValidationError(_("More than one model fits. Say which one you mean."))
        if not found:
            raise ValidationError(_("The catalogue has no model of that name."))
        return found[0].name

    def clean(self) -> None:
        start, end = self.cleaned_data.get("starts_at"), self.cleaned_data.get("ends_at")
        check_times(starts_at=start, ends_at=end)
        if start and end and end <= start:
            self.add_error("ends_at", _("The end must come after the start."))
        if self.cleaned_data.get("model") and self.cleaned_data.get("quantity", 0) is None:
            self.add_error("quantity", _("Say how many of that model."))


def suggested_ask(request: LoanRequest) -> Ask | None:
    """The reviewer's values as an edit of the request, while the request awaits such an edit."""
    if request.why != "loan.changes_requested" or request.proposal is None:
        return None
    suggestions = [d.suggestion for d in decisions_of(request.proposal) if d.suggestion]
    if not suggestions:
        return None
    values, items = suggestions[-1], None
    if name := values.get("model"):
        items = as_asked(item for item in request.items if item["model"] != name)
        if quantity := values.get("quantity"):
            items.append({"model": name, "quantity": quantity})
    start, end = (values.get(name) for name in ("starts_at", "ends_at"))
    return Ask(items, start and datetime.fromisoformat(start), end and datetime.fromisoformat(end))


def check_conditions(proposal: Proposal, conditions: dict[str, Any]) -> None:
    latest = time_of(conditions, "latest_return")
    if latest and latest < period_of(proposal.content)[1]:
        message = _("This version ends later than that. Ask for changes to shorten it.")
        raise ValidationError({"latest_return": message})
