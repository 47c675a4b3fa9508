"""The forms that narrow a page. A value that makes no sense is shown as an error and left out."""

from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from approvals.web import DateInput
from loans.models import Category

SENSIBLE_DAY = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2199, 12, 31))]


class Filter(forms.Form):
    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET)

    @property
    def chosen(self) -> dict[str, Any]:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}


class Search(Filter):
    q = forms.CharField(label=_("Search"), required=False, max_length=200, widget=forms.SearchInput)


class UnitFilter(Search):
    category = forms.TypedChoiceField(
        label=_("Category"),
        choices=lambda: [
            ("", _("All")),
            *Category.objects.order_by("name").values_list("pk", "name"),
        ],
        coerce=int,
        required=False,
    )
    model = forms.IntegerField(required=False, min_value=1, widget=forms.HiddenInput)


class StockFilter(UnitFilter):
    standing = forms.ChoiceField(
        label=_("Where"),
        choices=[
            ("", _("Anywhere")),
            ("in", _("On the shelf")),
            ("out", _("Out")),
            ("imported_out", _("Out when imported")),
            ("out_of_service", _("Out of service")),
        ],
        required=False,
    )


class TimelineFilter(UnitFilter):
    idle = forms.TypedChoiceField(
        label=_("Units"),
        choices=[("", _("In use")), ("on", _("All"))],
        coerce=bool,
        required=False,
    )
    first_day = forms.DateField(
        label=_("From"), required=False, widget=DateInput, validators=SENSIBLE_DAY
    )


class LabelFilter(UnitFilter):
    sheets = forms.TypedChoiceField(
        label=_("Sheets at a time"),
        choices=[(n, n) for n in (1, 5, 25)],
        coerce=int,
        required=False,
    )
    skip = forms.IntegerField(
        label=_("Labels already used"), required=False, min_value=0, max_value=23
    )
    unit = forms.IntegerField(required=False, min_value=1, widget=forms.HiddenInput)


class ReportFilter(Filter):
    first_day = forms.DateField(
        label=_("From"), required=False, widget=DateInput, validators=SENSIBLE_DAY
    )
    last_day = forms.DateField(
        label=_("Until"), required=False, widget=DateInput, validators=SENSIBLE_DAY
    )
