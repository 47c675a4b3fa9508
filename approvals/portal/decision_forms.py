"""The forms of the review page. Each verdict has its own, so that Enter is never ambiguous."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from approvals.actions.deciding import MAX_COMMENT
from approvals.dossier import Dossier
from approvals.portal.pickers import Options, PickField
from approvals.web import DateTimeInput


def text_field(label: Any, key: str = "", **options: Any) -> forms.CharField:
    attrs = {"rows": 3, "dir": "auto", **({"data-key": key} if key else {})}
    return forms.CharField(
        label=label, max_length=MAX_COMMENT, widget=forms.Textarea(attrs), **options
    )


class VerdictForm(forms.Form):
    digest = forms.CharField(widget=forms.HiddenInput)


class ApproveForm(VerdictForm):
    comment = text_field(_("Comment (optional)"), "m", required=False)
    text = text_field(
        _("Conditions"), required=False, help_text=_("Shown to everyone who handles the request.")
    )
    valid_until = forms.DateTimeField(
        label=_("Valid until"),
        help_text=_("If it has not been carried out by then, it needs a new review."),
        required=False,
        widget=DateTimeInput,
    )
    latest_return = forms.DateTimeField(
        label=_("Latest return"), required=False, widget=DateTimeInput
    )


class ChangesForm(VerdictForm):
    comment = text_field(_("What should change?"), "c", required=False)


class RejectForm(VerdictForm):
    comment = text_field(_("Reason for rejecting"), "r")


class WithdrawForm(forms.Form):
    comment = text_field(_("Reason for withdrawing"), "w")


class ReassignForm(forms.Form):
    reviewers = PickField(label=_("New reviewers"), required=True)
    reason = text_field(_("Reason (optional)"), required=False)


FORMS: dict[str, type[forms.Form]] = {
    "approve": ApproveForm,
    "request_changes": ChangesForm,
    "reject": RejectForm,
    "withdraw": WithdrawForm,
    "reassign": ReassignForm,
}


def form_for(dossier: Dossier, action: str, data: Any = None) -> forms.Form:
    form = FORMS[action](data, auto_id=f"{action}-%s", initial={"digest": dossier.proposal.digest})
    if action == "approve" and not dossier.kind.check_conditions:
        del form.fields["latest_return"]
    if action == "reassign":
        form.fields["reviewers"].widget.options = Options.of_reviewers(
            without=dossier.proposal.parties
        )
    return form


def suggestion_form(dossier: Dossier, data: Any = None) -> forms.Form | None:
    form_class = dossier.kind.suggestion_form
    if form_class is None:
        return None
    form: Any = form_class(data, prefix="suggest", use_required_attribute=False)
    form.proposal = dossier.proposal
    return form
