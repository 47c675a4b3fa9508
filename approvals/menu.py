"""The portal's menu. Each app adds its entries from a `navigation` module of its own."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import IntegerChoices
from django.http import HttpRequest
from django.urls import NoReverseMatch, get_resolver, get_script_prefix, get_urlconf, reverse
from django.utils.functional import Promise
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from approvals import entitlement
from approvals.directory import directory

Audience = Callable[[Any], bool]


class Section(IntegerChoices):
    OWN = 1, ""
    REVIEW = 2, _("Reviews")
    DESK = 3, _("Desk")
    OPERATIONS = 4, _("Operations")
    SETTINGS = 5, _("Settings")


@dataclass(frozen=True)
class Entry:
    url_name: str
    label: Promise
    icon: str
    count: Callable[[Any], int] | None = None
    # Within a section, lower comes first.
    rank: int = 0


@dataclass(frozen=True)
class Link:
    section: Section
    url: str
    label: Promise
    icon: str
    count: int


class Menu(NamedTuple):
    sections: list[tuple[str, list[Link]]]
    home: str
    current: str
    total: int


_entries: list[tuple[Section, Audience, Entry]] = []


def add(section: Section, audience: Audience, *entries: Entry) -> None:
    """The menu only offers pages; each page still checks who may open it."""
    _entries.extend((section, audience, entry) for entry in entries)


def everyone(user: Any) -> bool:
    return True


def is_administrator(user: Any) -> bool:
    return directory().is_administrator(user)


def is_reviewer(user: Any) -> bool:
    return is_administrator(user) or entitlement.is_reviewer(user.pk)


@cache
def _mounted(*what_addresses_depend_on: object) -> list[tuple[Section, Audience, Entry, str]]:
    """The entries in order, with their addresses. A host mounts only the pages that it wants."""
    autodiscover_modules("navigation")
    mounted = []
    for section, audience, entry in sorted(_entries, key=lambda added: (added[0], added[2].rank)):
        with suppress(NoReverseMatch):
            mounted.append((section, audience, entry, reverse(entry.url_name)))
    return mounted


def menu(request: HttpRequest) -> Menu | None:
    if not request.user.is_authenticated:
        return None
    includes = cache(lambda audience: audience(request.user))
    links = [
        Link(section, url, entry.label, entry.icon, entry.count(request.user) if entry.count else 0)
        for section, audience, entry, url in _mounted(
            get_resolver(get_urlconf()), get_script_prefix(), get_language()
        )
        if includes(audience)
    ]
    here = [
        link.url
        for link in links
        if request.path == link.url or (link.url != "/" and request.path.startswith(link.url))
    ]
    return Menu(
        sections=[(key.label, list(rest)) for key, rest in groupby(links, lambda x: x.section)],
        home=links[0].url if links else "",
        current=max(here, key=len, default=""),
        total=sum(link.count for link in links),
    )
