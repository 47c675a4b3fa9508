"""Kits, categories and linked services: each is a list, a form and a delete button."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.forms.models import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path, reverse
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from approvals.web import paginate
from loans.access import require_admin, require_desk
from loans.actions import catalogue as actions
from loans.desk.forms import CategoryForm, KitForm, ServiceForm
from loans.desk.queries import equipment
from loans.desk.web import Request, desk_page, form_page, posted, press
from loans.models import Category, Kit, Person
from loans.queries.catalogue import kits


@dataclass(frozen=True)
class Group:
    name: str
    plural: str
    titles: tuple[Promise, Promise, Promise]
    rows: Callable[[], QuerySet[Any]]
    form: type[forms.Form]
    initial: Callable[[Any], dict[str, Any]]
    save: Callable[..., object]
    remove: Callable[[Person, int], None]
    editors: Callable[[Person], None]

    def urls(self) -> list[URLPattern]:
        edit = desk_page("GET", "POST", allow=self.editors)(self.edit)
        delete = desk_page("POST", allow=self.editors)(self.delete)
        return [
            path(f"equipment/{self.plural}/", desk_page("GET")(self.index), name=self.plural),
            path(f"equipment/{self.plural}/new/", edit, name=f"new_{self.name}"),
            path(f"equipment/{self.plural}/<int:pk>/", edit, name=self.name),
            path(f"equipment/{self.plural}/<int:pk>/delete/", delete, name=f"delete_{self.name}"),
        ]

    def index(self, request: Request) -> HttpResponse:
        page = paginate(request, self.rows(), "name", "pk", size=40)
        context = {"page": page, "destinations": equipment.service_destinations()}
        return render(request, f"desk/{self.plural}.html", context)

    def edit(self, request: Request, pk: int | None = None) -> HttpResponse:
        row = get_object_or_404(self.rows(), pk=pk) if pk is not None else None
        listed, adding, editing = self.titles

        def save(**fields: Any) -> str:
            saved = self.save(request.user, pk, **fields)
            messages.success(request, _("“%(name)s” was saved.") % {"name": saved})
            return reverse(f"desk:{self.plural}")

        return form_page(
            request,
            self.form(posted(request), initial=self.initial(row) if row else {}),
            save,
            title=editing if row else adding,
            button=_("Save"),
            back=listed,
            back_url=reverse(f"desk:{self.plural}"),
            delete_url=row and reverse(f"desk:delete_{self.name}", args=[pk]),
        )

    def delete(self, request: Request, pk: int) -> HttpResponse:
        listed = reverse(f"desk:{self.plural}")
        return press(request, lambda: self.remove(request.user, pk), _("It is deleted."), listed)


def _kit_values(kit: Kit) -> dict[str, Any]:
    items = [f"{item.quantity} x {item.model.name}" for item in kit.items.all()]
    return model_to_dict(kit) | {"items": items}


def _category_values(category: Category) -> dict[str, Any]:
    people = sorted(equipment.usernames(category.allowed_people).values())
    return model_to_dict(category) | {"allowed_people": people}


KITS = Group(
    name="kit",
    plural="kits",
    titles=(gettext_lazy("Kits"), gettext_lazy("Add a kit"), gettext_lazy("Edit the kit")),
    rows=kits,
    form=KitForm,
    initial=_kit_values,
    save=actions.save_kit,
    remove=actions.delete_kit,
    editors=require_desk,
)
CATEGORIES = Group(
    name="category",
    plural="categories",
    titles=(
        gettext_lazy("Categories"),
        gettext_lazy("Add a category"),
        gettext_lazy("Edit the category"),
    ),
    rows=equipment.categories,
    form=CategoryForm,
    initial=_category_values,
    save=actions.save_category,
    remove=actions.delete_category,
    editors=require_admin,
)
SERVICES = Group(
    name="service",
    plural="services",
    titles=(
        gettext_lazy("Linked services"),
        gettext_lazy("Add a linked service"),
        gettext_lazy("Edit the linked service"),
    ),
    rows=equipment.services,
    form=ServiceForm,
    initial=model_to_dict,
    save=actions.save_service,
    remove=actions.delete_service,
    editors=require_admin,
)
