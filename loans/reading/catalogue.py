"""What a desk lends, as plain values that both readers and the validator work from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from loans.reading.builtin.index import Index


@dataclass(frozen=True)
class Listing:
    name: str
    title: str = ""
    manufacturer: str = ""
    category: str = ""
    units: int = 1


class Catalogue:
    def __init__(
        self,
        listings: Iterable[Listing],
        tags: Mapping[str, str],
        aliases: Iterable[tuple[str, str]] = (),
        kits: Mapping[str, Sequence[tuple[str, int]]] | None = None,
    ) -> None:
        """`tags` gives each tag's model, `aliases` pairs a phrase with a model, all by name."""
        # Among models that fit equally, the one with most units is likeliest to be free.
        self.listings = sorted(listings, key=lambda listing: (-listing.units, listing.name))
        self.tags = tags
        self.aliases = list(aliases)
        self.kits = kits or {}
        self._names = {listing.name.casefold(): listing.name for listing in self.listings}
        self._tags = {tag.casefold(): tag for tag in tags}

    def model_named(self, name: str) -> str | None:
        return self._names.get(name.strip().casefold())

    def tag_named(self, tag: str) -> str | None:
        return self._tags.get(tag.strip().casefold())

    @cached_property
    def index(self) -> "Index":
        from loans.reading.builtin.index import Index

        return Index(self)
