"""Keyset pagination: the thousandth page costs what the first does."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from django.core import signing
from django.db.models import Q, QuerySet
from django.http import HttpRequest


@dataclass
class Page:
    rows: list[Any]
    first_url: str
    next_url: str

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def paginate(request: HttpRequest, rows: QuerySet[Any, Any], *order: str, size: int = 50) -> Page:
    """`order` names fields that are never null, the last of them unique."""
    order = order or ("-pk",)
    # Signed, so that only values which came from these very columns reach the query.
    signer = signing.Signer(salt=f"page {rows.model._meta.label} {order}")
    query = request.GET.copy()
    first_url = next_url = ""
    if cursor := query.pop("after", None):
        with suppress(signing.BadSignature):
            rows = rows.filter(_after(order, signer.unsign_object(cursor[-1])))
            first_url = f"?{query.urlencode()}"
    found = list(rows.order_by(*order)[: size + 1])
    if len(found) > size:
        query["after"] = signer.sign_object([_value(found[size - 1], name) for name in order])
        next_url = f"?{query.urlencode()}"
    return Page(found[:size], first_url, next_url)


def _value(row: Any, ordering: str) -> str:
    name = ordering.lstrip("-")
    return str(row[name] if isinstance(row, dict) else reduce(getattr, name.split("__"), row))


def _after(order: Sequence[str], values: Sequence[str]) -> Q:
    name, beyond = order[0].lstrip("-"), "lt" if order[0].startswith("-") else "gt"
    strictly = Q((f"{name}__{beyond}", values[0]))
    if len(order) == 1:
        return strictly
    # The leading bound is what lets PostgreSQL start from an index.
    return Q((f"{name}__{beyond}e", values[0])) & (strictly | _after(order[1:], values[1:]))
