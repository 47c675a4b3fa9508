"""Merges the items of an answer or a correction into those of an earlier reading."""

from loans.reading.builtin.index import Index
from loans.reading.builtin.items import Items
from loans.reading.builtin.matching import is_one_kind
from loans.reading.builtin.tokens import Token
from loans.reading.schema import Reading, ReadItem


def merge_items(earlier: Reading, found: Items, tokens: list[Token], index: Index) -> None:
    """Leaves in `found` all that is now wanted, and the questions that are still open."""
    tags = {token.tag for token in tokens}
    still_open = [question for question in earlier.questions if question.field == "items"]
    kept = []
    for item in earlier.items:
        fits = [name for name in item.fits or [item.model] if name not in found.refused]
        if fits:
            kept.append(
                item
                if item.model in fits[:1]
                else item.model_copy(update={"model": fits[0], "fits": fits})
            )

    if len(found.numbers) == 1 and not found.wanted:
        count = found.numbers[0].value
        waiting = next((question for question in still_open if question.data.get("fits")), None)
        if waiting:
            fits, words = waiting.data["fits"], waiting.data["words"]
            kept.append(ReadItem(model=fits[0], quantity=count, fits=fits, words=words))
            still_open.remove(waiting)
            found.numbers = []
        elif len(kept) == 1 and (not earlier.ask or "CORRECT" in tags):
            kept = [kept[0].model_copy(update={"quantity": count})]
            found.numbers = []

    adds = bool(tags & {"ALSO", "MORE"}) or (bool(tokens) and tokens[0].tag == "AND")
    for item in found.wanted:
        for question in still_open:
            if (
                item.model in question.data.get("options", ())
                and item.quantity == 1
                and not item.tag
            ):
                item.quantity = question.data["quantity"]
        alike = [old for old in kept if _alike(index, old, item)]
        if alike and not adds:
            kept.remove(alike[0])
            counted = any(t.tag in ("NUM", "AN", "PAIR") or t.ending == "two" for t in tokens)
            item.quantity = item.quantity if counted or item.tag else alike[0].quantity
        elif len(kept) == 1 and "CORRECT" in tags and not (adds or still_open or found.refused):
            kept = []
    if (
        "ONLY" in tags
        and found.wanted
        and not still_open
        and len(found.wanted) < len(earlier.items)
    ):
        kept = []
    declined = tags & {"NOT", "WITHOUT", "ONLY"}
    if found.wanted or found.questions or declined:
        still_open = []
    found.wanted = kept + found.wanted
    found.questions = still_open + found.questions


def _alike(index: Index, old: ReadItem, new: ReadItem) -> bool:
    positions = {index.positions.get(item.model, -1) for item in (old, new)}
    return -1 not in positions and is_one_kind(index, positions)
