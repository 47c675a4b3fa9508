"""Values that a reviewer suggests, and conditions that they set. Neither alters a proposal."""

from datetime import datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from approvals.conditions import time_of
from approvals.models import Proposal
from approvals.queries import decisions_of
from approvals.web import DateTimeInput
from loans.models import EquipmentModel, LoanRequest
from loans.review.evidence import period_of
from loans.terms import MAX_QUANTITY, Ask, as_asked, named_like


class SuggestionForm(forms.Form):
    starts_at = forms.DateTimeField(label=_("Start"), required=False, widget=DateTimeInput)
    ends_at = forms.DateTimeField(label=_("End"), required=False, widget=DateTimeInput)
    model = forms.CharField(label=_("Model"), required=False, max_length=200)
    quantity = forms.IntegerField(
        label=_("Quantity of that model"),
        help_text=_("0 leaves it out. A model that the request lacks is added."),
        required=False,
        min_value=0,
        max_value=MAX_QUANTITY,
    )

    def clean_model(self) -> str:
        name = self.cleaned_data["model"]
        if not name:
            return ""
        models = EquipmentModel.objects.all()
        model = named_like(models, "name", name) or models.filter(title__iexact=name).first()
        if model is None:
            raise ValidationError(_("The catalogue has no model of that name."))
        return model.name

    def clean(self) -> None:
        start, end = self.cleaned_data.get("starts_at"), self.cleaned_data.get("ends_at")
        if start and end and end <= start:
            self.add_error("ends_at", _("The end must come after the start."))
        if "model" in self.cleaned_data and "quantity" in self.cleaned_data:
            has_model, quantity = bool(self.cleaned_data["model"]), self.cleaned_data["quantity"]
            if has_model != (quantity is not None):
                self.add_error("quantity", _("Give both a model and its quantity, or neither."))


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
