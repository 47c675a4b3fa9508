import re
from datetime import date, time, timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms.models import model_to_dict
from django.http import HttpResponse
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from approvals.web import DateInput, TimeInput
from loans.access import require_admin
from loans.actions.rules import save_rules
from loans.desk.forms import Lines, Span
from loans.desk.web import Request, desk_page, form_page, posted
from loans.models import DeskRules
from loans.rules import current_rules

MINUTE, HOUR, DAY, NONE = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1), timedelta()
LONGEST_CLOSURE = 366


class RulesForm(forms.Form):
    time_zone = forms.CharField(
        label=_("Time zone"), help_text=_("Such as Asia/Dubai."), required=False, max_length=64
    )
    closed_days = Lines(
        label=_("Closed days"),
        help_text=_("One on each line: 2027-12-02, or 2027-12-24 to 2027-12-31."),
        required=False,
        max_length=20_000,
    )
    notice = Span(
        HOUR,
        empty=NONE,
        label=_("Notice, in hours"),
        help_text=_("How long before its start a loan must be requested."),
    )
    turnaround = Span(
        MINUTE,
        empty=NONE,
        label=_("Turnaround, in minutes"),
        help_text=_("Kept free after each loan, to check and charge the equipment."),
    )
    longest_loan = Span(
        DAY,
        min_value=0.01,
        label=_("Longest loan, in days"),
        help_text=_("Empty means no limit. A category can have a shorter one."),
    )
    latest_return = forms.DateField(
        label=_("Latest return date"),
        help_text=_("No loan may end after this day, such as the last day of term."),
        required=False,
        widget=DateInput,
    )
    no_show_grace = Span(
        MINUTE,
        min_value=1,
        label=_("Release no-shows after, in minutes"),
        help_text=_("Empty means that a booking waits for its whole period."),
    )
    reminder_lead = Span(HOUR, empty=NONE, label=_("Remind before the due time, in hours"))

    def __init__(self, data: Any, rules: DeskRules) -> None:
        super().__init__(data, initial=model_to_dict(rules))
        if settings.LOANS_TIME_ZONE:
            del self.fields["time_zone"]
        for day, name in WEEKDAYS.items():
            hours = rules.opening_hours.get(str(day), [None, None])
            labels = {"opens": _("%(day)s: opens"), "closes": _("%(day)s: closes")}
            for (limit, label), initial in zip(labels.items(), hours, strict=True):
                self.fields[f"{limit}_{day}"] = forms.TimeField(
                    label=label % {"day": name}, initial=initial, required=False, widget=TimeInput
                )

    def week(self) -> list[tuple[object, forms.BoundField, forms.BoundField]]:
        return [(name, self[f"opens_{n}"], self[f"closes_{n}"]) for n, name in WEEKDAYS.items()]

    def clean_closed_days(self) -> list[date]:
        days = []
        for line in self.cleaned_data["closed_days"]:
            try:
                ends = [date.fromisoformat(day) for day in re.findall(r"\d[\d-]*", line)]
            except ValueError:
                ends = []
            if len(ends) not in (1, 2) or not 0 <= (ends[-1] - ends[0]).days < LONGEST_CLOSURE:
                raise ValidationError(
                    _("Write “%(line)s” as a day or a range of days, like the example.")
                    % {"line": line[:60]}
                )
            days += [ends[0] + n * DAY for n in range((ends[-1] - ends[0]).days + 1)]
        return days

    def clean(self) -> dict[str, Any]:
        hours: dict[int, tuple[time, time]] = {}
        for day in WEEKDAYS:
            opens, closes = (self.cleaned_data.pop(f"{n}_{day}", None) for n in ("opens", "closes"))
            if opens and closes:
                hours[day] = opens, closes
            elif opens or closes:
                missing = f"{'closes' if opens else 'opens'}_{day}"
                self.add_error(missing, _("Give both times for a day, or neither."))
        return {**self.cleaned_data, "opening_hours": hours}


@desk_page("GET", "POST", allow=require_admin)
def rules(request: Request) -> HttpResponse:
    def save(**fields: Any) -> str:
        save_rules(request.user, **fields)
        messages.success(
            request, _("The rules are saved. Bookings already made stand as they are.")
        )
        return request.path

    form = RulesForm(posted(request), current_rules())
    return form_page(request, form, save, template="desk/rules.html", zone=settings.LOANS_TIME_ZONE)
