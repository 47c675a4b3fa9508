"""Units: the list, one unit's page, its downtime, and labels."""

from typing import Any

from django.contrib import messages
from django.forms.models import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _

from approvals.web import paginate
from loans.actions import equipment as actions
from loans.desk.forms import DowntimeForm, UnitForm
from loans.desk.labels import label_address, qr_code
from loans.desk.pages.counter import CounterForm
from loans.desk.pages.filters import LabelFilter, StockFilter
from loans.desk.queries import equipment
from loans.desk.queries.counter import could_stand_in_for, whereabouts
from loans.desk.web import Request, desk_page, form_page, posted, press
from loans.models import Unit
from loans.threats import threats

LABELS_PER_SHEET = 24
IN_FULL = Unit.objects.select_related("model__category")


@desk_page("GET")
def units(request: Request) -> HttpResponse:
    form = StockFilter(request)
    page = paginate(
        request, equipment.with_standing(equipment.units(**form.chosen)), "folded", size=30
    )
    return render(request, "desk/units.html", {"form": form, "page": page})


@desk_page("GET", "POST")
def unit(request: Request, pk: int) -> HttpResponse:
    unit = get_object_or_404(IN_FULL, pk=pk)
    where = whereabouts(unit)

    def take_out(**fields: Any) -> str:
        actions.take_out_of_service(request.user, pk, **fields)
        messages.success(request, _("The downtime is recorded."))
        return request.path

    return form_page(
        request,
        DowntimeForm(posted(request)),
        take_out,
        template="desk/unit.html",
        unit=unit,
        where=where,
        threats=threats(unit=unit) if where.bookings and (where.downtimes or where.custody) else [],
        stand_in=[] if where.custody or where.is_out_of_service else could_stand_in_for(unit),
        history=equipment.history(unit)[:10],
        standing=where.standing,
        counter=CounterForm(auto_id="return_%s"),
        details=[
            (_("Name"), unit.name),
            (_("Model"), unit.model.name),
            (_("Category"), unit.model.category),
            (_("Location"), unit.location),
            (_("Serial number"), unit.serial),
        ],
    )


@desk_page("GET", "POST")
def edit(request: Request, pk: int) -> HttpResponse:
    unit = get_object_or_404(IN_FULL, pk=pk)
    back_url = reverse("desk:unit", args=[pk])

    def save(**fields: Any) -> str:
        actions.edit_unit(request.user, pk, **fields)
        messages.success(request, _("The unit is saved."))
        return back_url

    return form_page(
        request,
        UnitForm(posted(request), initial=model_to_dict(unit) | {"model": unit.model.name}),
        save,
        title=_("Edit the unit"),
        button=_("Save the unit"),
        back=unit.tag,
        back_url=back_url,
        delete_url=reverse("desk:delete_unit", args=[pk]),
    )


@desk_page("POST")
def delete(request: Request, pk: int) -> HttpResponse:
    return press(
        request,
        lambda: actions.delete_unit(request.user, pk),
        _("The unit is deleted."),
        reverse("desk:units"),
        back=reverse("desk:unit", args=[pk]),
    )


@desk_page("POST")
def restore(request: Request, pk: int, downtime_id: int) -> HttpResponse:
    return press(
        request,
        lambda: actions.return_to_service(request.user, downtime_id),
        _("The downtime is ended."),
        reverse("desk:unit", args=[pk]),
    )


@desk_page("GET")
def labels(request: Request) -> HttpResponse:
    form = LabelFilter(request)
    chosen = form.chosen
    sheets, skip, only = chosen.pop("sheets", 1), chosen.pop("skip", 0), chosen.pop("unit", None)
    skip = 0 if "after" in request.GET else skip
    found = equipment.units(**chosen)
    found = found.filter(pk=only) if only else found.filter(model__pooled=False)
    page = paginate(request, found, "folded", size=sheets * LABELS_PER_SHEET - skip)
    cells = [*[None] * skip, *((unit, qr_code(label_address(unit.tag))) for unit in page)]
    by_sheet = [cells[at : at + LABELS_PER_SHEET] for at in range(0, len(cells), LABELS_PER_SHEET)]
    return render(request, "desk/labels.html", {"form": form, "page": page, "sheets": by_sheet})
