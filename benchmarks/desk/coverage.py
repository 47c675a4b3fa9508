"""Which URLs and methods were not timed.

The permission table says what there is to time: its test fails on a URL or method that it lacks.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import urlsplit
from uuid import uuid4

from django.urls import Resolver404, resolve

from tests.permissions import table

BLANK = re.compile(r"\{\w+\}")


def untimed(sent: Iterable[str]) -> list[str]:
    """`sent` has lines such as "GET /loans/?q=x". Any address of the same route counts."""
    timed = {(method, _route(path)) for method, path in map(str.split, sent)}
    return sorted({f"{m} {path}" for m, path in _offered() if (m, _route(path)) not in timed})


def _offered() -> Iterator[tuple[str, str]]:
    for lines in table.TABLE.values():
        for *methods, path in map(str.split, filter(str.strip, lines.splitlines())):
            yield from ((method, path.partition("?")[0]) for method in methods)
    edited = [*table.ADDED_IN_ADMIN, *table.DECIDED_IN_ADMIN]
    for name in [*table.READ_IN_ADMIN, *edited]:
        for page in ("", "{id}/change/", "{id}/history/"):
            yield "GET", f"/admin/{name}/{page}"
    for name in edited:
        yield "POST", f"/admin/{name}/{{id}}/change/"
    for name in table.ADDED_IN_ADMIN:
        yield from ((method, f"/admin/{name}/add/") for method in ("GET", "POST"))


def _route(path: str) -> str:
    for value in ("1", str(uuid4()), "photos/1"):
        with suppress(Resolver404):
            return resolve(urlsplit(BLANK.sub(value, path)).path).route
    return path
