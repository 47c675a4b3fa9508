"""Browsing what there is to borrow, and when it is free."""

from datetime import date, timedelta
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.core.exceptions import ValidationError
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.formats import get_format
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from approvals.web import paginate, search_text
from loans.availability import alternatives
from loans.models import EquipmentModel
from loans.pages.periods import DayField, PeriodForm, period_fields
from loans.pages.placeholders import icon_for
from loans.queries import catalogue
from loans.terms import MAX_QUANTITY

MOST_UNITS, MOST_KITS = 24, 6


class AvailabilityForm(PeriodForm):
    quantity = forms.IntegerField(
        label=_("How many"), min_value=1, max_value=MAX_QUANTITY, required=False
    )


def _period_asked(request: Any) -> tuple[AvailabilityForm, catalogue.Period | None, str]:
    """The form, its period if it has a valid one, and the query that carries it to other pages."""
    typed = {name: search_text(request, name) for name in AvailabilityForm.base_fields}
    typed = {name: value for name, value in typed.items() if value}
    form = AvailabilityForm(typed if typed.keys() - {"quantity"} else None)
    if form.is_valid():
        return form, form.cleaned_data["period"], urlencode(typed)
    return form, None, ""


@require_safe
def browse(request: Any) -> HttpResponse:
    searched, category = search_text(request), search_text(request, "category")
    form, period, carried = _period_asked(request)
    found = catalogue.models(searched, category)
    page = paginate(request, catalogue.by_title(found), "order", "pk", size=24)
    kits = catalogue.kits(searched).order_by("name")
    context = {
        "form": form,
        "carried": carried,
        "searched": searched,
        "category": category,
        "categories": catalogue.categories(),
        "page": page,
        "stock": [(s, icon_for(s.model.category.name)) for s in catalogue.stock_of(page, period)],
        "kits": [] if category or page.first_url else kits[:MOST_KITS],
    }
    return render(request, "loans/catalogue/browse.html", context)


@require_safe
def model_page(request: Any, pk: int) -> HttpResponse:
    model = get_object_or_404(catalogue.models(), pk=pk)
    form, period, carried = _period_asked(request)
    (stock,) = catalogue.stock_of([model], period)
    units = catalogue.lendable_units().filter(model=model).order_by("tag")
    context = {
        "model": model,
        "icon": icon_for(model.category.name),
        "stock": stock,
        "form": form,
        "period": period,
        "carried": carried,
        "units": [] if model.pooled else units[:MOST_UNITS],
        "restricted": not model.category.is_open_to(request.user),
        **_calendar(model, _month(request)),
    }
    if period and (stock.free or 0) < (wanted := form.cleaned_data["quantity"] or 1):
        context["other"] = other = alternatives(model.pk, wanted, *period)
        if other.period:
            context["moved"] = urlencode({**period_fields(*other.period), "quantity": wanted})
    return render(request, "loans/catalogue/model.html", context)


def _month(request: Any) -> date:
    try:
        day = DayField().clean(search_text(request, "month") or search_text(request, "starts_at"))
    except ValidationError:
        day = timezone.localdate()
    return day.replace(day=1)


def _calendar(model: EquipmentModel, month: date) -> dict[str, Any]:
    # Django counts the week's first day from Sunday, and Python from Monday.
    first_weekday = (int(get_format("FIRST_DAY_OF_WEEK")) - 1) % 7
    days = catalogue.free_days(model, catalogue.days_of_month(month))
    cells = [*[None] * ((month.weekday() - first_weekday) % 7), *days]
    cells += [None] * (-len(cells) % 7)
    return {
        "month": month,
        "today": timezone.localdate(),
        "earlier": month - timedelta(days=1) if month > timezone.localdate() else None,
        "later": days[-1].date + timedelta(days=1),
        "weekdays": [WEEKDAYS_ABBR[(first_weekday + number) % 7] for number in range(7)],
        "weeks": [cells[start : start + 7] for start in range(0, len(cells), 7)],
    }


@require_safe
@cache_control(private=True, max_age=3600)
def photo(request: Any, pk: int) -> FileResponse:
    stored = get_object_or_404(EquipmentModel.objects.exclude(photo=""), pk=pk).photo
    try:
        return FileResponse(stored.open())
    except FileNotFoundError as error:
        raise Http404 from error
