"""A period as people give it: two days, each with an optional time."""

from datetime import date, datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from approvals.web import DateInput, TimeInput
from loans.clock import instant, require_plausible_year
from loans.queries.catalogue import Period
from loans.questions import refuse
from loans.rules import day_period, desk_zone, period_problems

# Each day has the name under which the actions report what is wrong with that end of the period.
ENDS = {"starts_at": "start_time", "ends_at": "end_time"}


class DayField(forms.DateField):
    widget = DateInput
    # 03/04 is another day in another country, so only the browser's own ISO form is read.
    input_formats = ["%Y-%m-%d"]
    default_error_messages = {"invalid": _("Enter a date such as 2027-03-25.")}

    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value:
            require_plausible_year(value.year)


class PeriodForm(forms.Form):
    starts_at = DayField(label=_("From"), error_messages={"required": _("Choose the first day.")})
    start_time = forms.TimeField(label=_("Start time"), required=False, widget=TimeInput)
    ends_at = DayField(label=_("Until"), required=False)
    end_time = forms.TimeField(label=_("End time"), required=False, widget=TimeInput)

    def clean(self) -> dict[str, Any]:
        """Leaves `period` in the cleaned data. A day without a time is the whole day."""
        values = self.cleaned_data
        if any(name in self.errors for end in ENDS.items() for name in end):
            return values
        days = values["starts_at"], values["ends_at"] or values["starts_at"]
        moments = []
        for day, name, whole_day in zip(days, ENDS.values(), day_period(*days), strict=True):
            try:
                at = values[name]
                moments.append(instant(datetime.combine(day, at)) if at else whole_day)
            except ValidationError as error:
                self.add_error(name, error)
        if len(moments) == len(days):
            refuse(period_problems(*moments))
            values["period"] = tuple(moments)
        return values


def period_in(data: Any) -> Period | None:
    """The period typed so far, if it is one yet."""
    form = PeriodForm(data)
    return form.cleaned_data["period"] if form.is_valid() else None


def period_fields(starts_at: datetime | None, ends_at: datetime | None) -> dict[str, str]:
    """What one would type for this period."""
    typed: dict[str, str] = {}
    for side, (moment, names) in enumerate(zip((starts_at, ends_at), ENDS.items(), strict=True)):
        typed |= dict.fromkeys(names, "")
        if moment:
            local = timezone.localtime(moment, desk_zone())
            typed[names[0]] = local.date().isoformat()
            if moment != day_period(local.date(), local.date())[side]:
                typed[names[1]] = f"{local:%H:%M}"
    return typed
