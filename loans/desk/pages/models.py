"""Equipment models: the list, one model's page, and adding units to it."""

from typing import Any
from uuid import NAMESPACE_URL, uuid4, uuid5

from django.contrib import messages
from django.db.models.functions import Lower
from django.forms.models import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _

from approvals.web import paginate
from loans.actions.catalogue import delete_model, save_model
from loans.actions.equipment import add_units, resize_pool
from loans.desk.forms import AddUnitsForm, ModelForm, PoolForm
from loans.desk.pages.filters import Search
from loans.desk.queries import equipment
from loans.desk.web import Request, desk_page, form_page, posted, press
from loans.models import Category, EquipmentModel
from loans.queries import catalogue

IN_FULL = EquipmentModel.objects.select_related("category")


@desk_page("GET")
def models(request: Request) -> HttpResponse:
    form = Search(request)
    found = catalogue.models(form.chosen.get("q", "")).annotate(folded=Lower("name"))
    page = paginate(request, found, "folded", size=40)
    context = {"form": form, "page": page, "stock": catalogue.stock_of(page, None)}
    return render(request, "desk/models.html", context)


@desk_page("GET", "POST")
def model(request: Request, pk: int) -> HttpResponse:
    model = get_object_or_404(IN_FULL, pk=pk)
    (stock,) = catalogue.stock_of([model], None)

    def restock(**fields: Any) -> str:
        if model.pooled:
            resize_pool(request.user, pk, **fields)
        else:
            # With the values, so that going back and filling in the same page anew does add.
            key = uuid5(NAMESPACE_URL, repr((request.POST.get("shown"), fields)))
            add_units(request.user, pk, key=key.hex, **fields)
        messages.success(request, _("The stock is saved."))
        return request.path

    form_class = PoolForm if model.pooled else AddUnitsForm
    return form_page(
        request,
        form_class(posted(request), initial={"size": stock.units}),
        restock,
        template="desk/model.html",
        model=model,
        stock=stock,
        shown=uuid4().hex,
        holders=equipment.imported_holders(model) if model.pooled else {},
        page=paginate(
            request, equipment.with_standing(equipment.units(model=pk)), "folded", size=25
        ),
    )


@desk_page("GET", "POST")
def edit(request: Request, pk: int | None = None) -> HttpResponse:
    model = get_object_or_404(IN_FULL, pk=pk) if pk is not None else None
    initial = (
        model_to_dict(model, exclude=["photo"]) | {"category": model.category.name} if model else {}
    )
    form = ModelForm(posted(request), request.FILES or None, initial=initial)
    if not (model and model.photo):
        del form.fields["remove_photo"]

    def save(**fields: Any) -> str:
        saved = save_model(request.user, pk, **fields)
        messages.success(request, _("The model is saved."))
        return reverse("desk:model", args=[saved.pk])

    return form_page(
        request,
        form,
        save,
        title=_("Edit the model") if model else _("Add a model"),
        button=_("Save the model"),
        back=str(model or _("Equipment")),
        back_url=reverse("desk:model", args=[pk]) if model else reverse("desk:equipment"),
        delete_url=model and reverse("desk:delete_model", args=[pk]),
        suggestions=Category.objects.order_by("name").values_list("name", flat=True),
    )


@desk_page("POST")
def delete(request: Request, pk: int) -> HttpResponse:
    return press(
        request,
        lambda: delete_model(request.user, pk),
        _("The model is deleted."),
        reverse("desk:equipment"),
        back=reverse("desk:model", args=[pk]),
    )
