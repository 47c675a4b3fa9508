"""What every list in the Django admin shares: it stays fast on a large table."""

from functools import cached_property, reduce
from operator import or_
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest

MOST_COUNTED = 10_000


class CappedPaginator(Paginator):
    """Counting every row would be the slowest part of the page. Search reaches the rest."""

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return rows.order_by().values("pk")[:MOST_COUNTED].count()


class FastAdmin(admin.ModelAdmin):
    paginator = CappedPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 25

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        """Fields given as `name__exact` are compared as they are, which an index can serve."""
        term, fields = search_term.replace("\0", "").strip(), self.get_search_fields(request)
        if term and fields and all(field.endswith("__exact") for field in fields):
            return queryset.filter(reduce(or_, (Q((field, term)) for field in fields))), False
        return super().get_search_results(request, queryset, term)


class ReadOnlyAdmin(FastAdmin):
    """For rows that only an action may change: a form would skip its locks, checks and log."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
