"""All that a model can see of the desk: models and counts, and nothing about people or loans."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from pydantic_ai import ModelRetry, RunContext
from rapidfuzz import fuzz, process, utils

from loans.availability import free_counts
from loans.models import EquipmentModel
from loans.reading.builtin.mentions import find_mentions
from loans.reading.builtin.reader import parse
from loans.reading.catalogue import Catalogue, Listing
from loans.reading.database import query
from loans.terms import MAX_YEARS_AHEAD

VERSION = "1"
MOST_RESULTS = 12


@dataclass(frozen=True)
class Desk:
    catalogue: Catalogue
    now: datetime


def candidates(text: str, catalogue: Catalogue) -> list[dict[str, str]]:
    """Models that the built-in vocabulary connects with the text, which saves most searches."""
    index = catalogue.index
    found = {}
    for mention in find_mentions(text, parse(text, catalogue), index)[:MOST_RESULTS]:
        tag = mention.value("TAG")
        for position in sorted(mention.fits)[:6]:
            described = _described(catalogue.listings[position])
            found[tag or position] = described | ({"tag": tag} if tag else {})
    return list(found.values())


def _described(listing: Listing) -> dict[str, str]:
    return {"model": listing.name, "title": listing.title, "category": listing.category}


def search_catalogue(context: RunContext[Desk], words: str) -> list[dict[str, str]]:
    """Find the equipment models that come closest to some words.

    Args:
        words: A kind of equipment, a brand, a model or an asset tag, in English or Arabic.
    """
    catalogue, words = context.deps.catalogue, words[:200]
    texts = [
        f"{listing.title} {listing.manufacturer} {listing.name} {listing.category}"
        for listing in catalogue.listings
    ]
    close = process.extract(
        words,
        texts,
        scorer=fuzz.partial_token_set_ratio,
        processor=utils.default_process,
        score_cutoff=75,
        limit=MOST_RESULTS,
    )
    found = candidates(words, catalogue)
    names = {entry["model"] for entry in found}
    listings = [catalogue.listings[position] for _, _, position in close]
    found += [_described(listing) for listing in listings if listing.name not in names]
    return found[:MOST_RESULTS]


async def check_availability(
    context: RunContext[Desk], model: str, first_day: date, last_day: date
) -> dict[str, Any]:
    """Count the units of a model that are free on all of some days.

    Args:
        model: The model's name, exactly as the catalogue gives it.
        first_day: The first day of the loan.
        last_day: The last day of the loan.
    """
    now = context.deps.now
    name = context.deps.catalogue.model_named(model)
    if name is None:
        raise ModelRetry("The catalogue has no such model.")
    if not now.date() <= first_day <= last_day or last_day.year > now.year + MAX_YEARS_AHEAD:
        raise ModelRetry("Give a first day from today on, and a last day that is not before it.")
    starts_at = max(now, datetime.combine(first_day, time(), now.tzinfo))
    ends_at = datetime.combine(last_day + timedelta(1), time(), now.tzinfo)
    return {"model": name, "free": await query(_free, name, starts_at, ends_at)}


def _free(name: str, starts_at: datetime, ends_at: datetime) -> int:
    ids = list(EquipmentModel.objects.filter(name=name).values_list("pk", flat=True))
    return sum(free_counts(ids, starts_at, ends_at).values())
