"""The catalogue. Descriptions can be edited; what proposals and policies name a thing by cannot."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from loans.models import Category, EquipmentModel, Kit, KitItem, Unit
from loans.reading.models import Alias
from orchestration import audit
from orchestration.admin.base import FastAdmin, ReadOnlyAdmin
from orchestration.admin.related import rows_of


class CatalogueAdmin(FastAdmin):
    """Nothing is deleted here: a unit is retired on its page, which warns about its bookings."""

    fixed_once_added: tuple[str, ...] = ()

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fixed_once_added if obj else ()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        audit.record("admin.saved", actor=request.user, manual=True, name=str(obj))


@admin.register(Category)
class CategoryAdmin(CatalogueAdmin):
    fields = ["name"]
    fixed_once_added = ("name",)
    list_display = ["name", "longest_loan"]
    search_fields = ["name"]
    ordering = ["name"]


@admin.register(EquipmentModel)
class EquipmentModelAdmin(CatalogueAdmin):
    fields = ["name", "category", "title", "manufacturer", "description"]
    fixed_once_added = ("name", "category")
    autocomplete_fields = ["category"]
    list_display = ["name", "title", "manufacturer", "category", "pooled"]
    list_select_related = ["category"]
    search_fields = ["name", "title", "manufacturer"]
    ordering = ["name"]


@admin.register(Unit)
class UnitAdmin(CatalogueAdmin):
    fields = ["tag", "model", "name", "location", "serial"]
    fixed_once_added = ("tag", "model")
    autocomplete_fields = ["model"]
    list_display = ["tag", "name", "model", "location"]
    list_select_related = ["model"]
    search_fields = ["tag", "name", "serial"]


@admin.register(Kit)
class KitAdmin(ReadOnlyAdmin):
    search_fields = ["name"]
    readonly_fields = [rows_of(KitItem, "model", "quantity")]


@admin.register(Alias)
class AliasAdmin(ReadOnlyAdmin):
    list_display = ["phrase", "model"]
    search_fields = ["phrase"]
