from contextlib import suppress
from typing import Any
from uuid import UUID

from django import forms
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from approvals.console import log, operations
from approvals.console.actions import MOST_AT_ONCE
from approvals.web import DateInput
from orchestration.models import Operation, Run
from orchestration.models.operations import Finding
from orchestration.stops import TEXT_LIMIT


class EvidenceForm(forms.Form):
    evidence = forms.CharField(
        label=_("Evidence"),
        help_text=_("Where you looked, or whom you asked, and what you found. It goes in the log."),
        max_length=TEXT_LIMIT,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
    )


class VerdictForm(forms.Form):
    finding = forms.ChoiceField(
        label=_("What did you find?"), choices=Finding.Verdict.choices, widget=forms.RadioSelect
    )
    receipt_id = forms.CharField(
        label=_("Receipt"),
        help_text=_("If it happened: the destination's own id for it."),
        required=False,
        max_length=500,
    )
    # The number of attempts on screen. A finding must not rule out one that was made since.
    seen = forms.IntegerField(min_value=0, widget=forms.HiddenInput)

    def clean(self) -> None:
        values = self.cleaned_data
        if values.get("finding") == Finding.Verdict.HAPPENED and values.get("receipt_id") == "":
            self.add_error("receipt_id", _("Give the destination's own id for it."))


class FindingForm(EvidenceForm, VerdictForm):
    pass


class FindingRow(VerdictForm):
    operation = forms.UUIDField(widget=forms.HiddenInput)
    finding = forms.ChoiceField(
        label=_("Finding"),
        choices=[("", _("Leave it open")), *Finding.Verdict.choices],
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.empty_permitted = False
        self.fields["receipt_id"].help_text = ""

    def operation_id(self) -> UUID | None:
        """Known even when the rest of the row is not valid."""
        with suppress(ValueError):
            return UUID(str(self["operation"].value()))
        return None


def findings_in(rows: forms.BaseFormSet) -> list[dict[str, Any]]:
    return [row.cleaned_data for row in rows if row.cleaned_data["finding"]]


class BaseFindingRows(forms.BaseFormSet):
    def clean(self) -> None:
        if not any(self.errors) and not findings_in(self):
            raise forms.ValidationError(_("Choose a finding for at least one case."))


FindingRows = forms.formset_factory(
    FindingRow,
    BaseFindingRows,
    extra=0,
    max_num=MOST_AT_ONCE,
    absolute_max=MOST_AT_ONCE,
    validate_max=True,
)


class ChosenForm(forms.Form):
    destination = forms.CharField(required=False)
    ids = forms.ModelMultipleChoiceField(Operation.objects.all(), required=False)

    def clean_ids(self) -> Any:
        """One that has settled meanwhile is left out."""
        doubtful = operations.in_doubt().filter(pk__in=self.cleaned_data["ids"])
        return doubtful.order_by(*operations.QUEUE_ORDER)[:MOST_AT_ONCE]


class ReasonForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"), max_length=TEXT_LIMIT, widget=forms.TextInput({"dir": "auto"})
    )


class ControlForm(ReasonForm):
    control = forms.CharField(widget=forms.HiddenInput)
    version = forms.CharField(required=False, widget=forms.HiddenInput)


def search_field(hint: Promise) -> forms.CharField:
    widget = forms.SearchInput({"placeholder": hint})
    return forms.CharField(label=_("Search"), required=False, max_length=200, widget=widget)


class OperationSearch(forms.Form):
    q = search_field(_("A whole reference or key"))
    state = forms.ChoiceField(
        label=_("State"), required=False, choices=[("", _("Any")), *Operation.State.choices]
    )


class RunSearch(forms.Form):
    q = search_field(_("A whole reference, run id or workflow name"))
    status = forms.ChoiceField(
        label=_("State"), required=False, choices=[("", _("Unfinished")), *Run.Status.choices]
    )


class LogSearch(forms.Form):
    q = search_field(_("Words, a reference or a person"))
    topic = forms.ChoiceField(
        label=_("About"), required=False, choices=[("", _("Anything")), *log.TOPICS.items()]
    )
    since = forms.DateField(label=_("From"), required=False, widget=DateInput)
    until = forms.DateField(label=_("Until"), required=False, widget=DateInput)
