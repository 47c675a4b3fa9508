"""The short forms: plain words, a reason, a later end."""

from datetime import datetime
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from approvals.web import TimeInput
from loans.clock import instant
from loans.pages.periods import DayField
from loans.rules import day_period
from loans.terms import MAX_KEY, MAX_REASON, MAX_TEXT


class Prose(forms.CharField):
    """With no `maxlength` attribute, which would silently cut what someone pastes."""

    widget = forms.Textarea(attrs={"rows": 3, "dir": "auto"})

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {}


class Seen(forms.IntegerField):
    """The request that the page showed, so that a stale page changes nothing."""

    widget = forms.HiddenInput


class WordsForm(forms.Form):
    text = Prose(
        label=_("What do you need, and when?"),
        help_text=_("For example: a camera and two microphones next Tuesday to Thursday."),
        max_length=MAX_TEXT,
        error_messages={"required": _("Say what you need and when.")},
    )
    key = forms.CharField(widget=forms.HiddenInput, max_length=MAX_KEY // 2)


class ReplyForm(forms.Form):
    text = Prose(
        label=_("Answer or correct it in your own words"),
        max_length=MAX_TEXT,
        error_messages={"required": _("Type your answer.")},
    )
    seen = Seen()


class CancelForm(forms.Form):
    reason = Prose(label=_("Reason (optional)"), max_length=MAX_REASON, required=False)


class RecoveryForm(forms.Form):
    reason = Prose(label=_("Reason or evidence"), max_length=MAX_REASON)


class ExtendForm(forms.Form):
    ends_at = DayField(label=_("New last day"))
    end_time = forms.TimeField(label=_("End time (optional)"), required=False, widget=TimeInput)
    seen = Seen()

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors:
            day, at = values["ends_at"], values["end_time"]
            values["until"] = instant(datetime.combine(day, at)) if at else day_period(day, day)[1]
        return values
