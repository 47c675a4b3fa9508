"""A record's related rows as a plain table. An inline would build a form for each of them."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import display_for_field
from django.db.models import Field, Model
from django.urls import reverse
from django.utils.functional import lazy
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst

NOTHING = "-"


def rows_of(model: type[Model], *names: str) -> Any:
    """For `readonly_fields`: these columns of each row that has a foreign key to the record."""
    known = {field.name: field for field in model._meta.fields}
    columns = [known[name] for name in names]
    # A project may rename its models after the admin has loaded.
    title = lazy(lambda: capfirst(str(model._meta.verbose_name_plural)), str)()

    @admin.display(description=title)
    def table(record: Model) -> str:
        link = next(key for key in known.values() if key.related_model is type(record))
        rows = model._default_manager.filter(**{link.name: record})
        rows = rows.select_related(link.name, *(c.name for c in columns if c.is_relation))
        if not (found := list(rows if rows.ordered else rows.order_by("pk"))):
            return NOTHING
        return format_html(
            '<div class="related" role="region" tabindex="0" aria-label="{}">'
            "<table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>",
            title,
            _each('<th scope="col">{}</th>', [capfirst(column.verbose_name) for column in columns]),
            _each("<tr>{}</tr>", [_cells(row, columns) for row in found]),
        )

    table.__name__ = model._meta.label_lower.replace(".", "_")
    return table


def _cells(row: Model, columns: list[Field]) -> str:
    """The first leads to the row's own page, and a foreign key to that of what it names."""
    cells: list[str] = []
    for column in columns:
        value = getattr(row, column.name)
        text = display_for_field(value, column, NOTHING)
        cells.append(_linked(text, value if column.is_relation else None if cells else row))
    return _each("<td>{}</td>", cells)


def _linked(text: str, row: Model | None) -> str:
    if row is None or not admin.site.is_registered(type(row)):
        return text
    address = reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])
    return format_html('<a href="{}">{}</a>', address, text)


def _each(markup: str, contents: list[Any]) -> str:
    return format_html_join("", markup, zip(contents))
