"""Merges the items of an answer or a correction into those of an earlier reading."""

from loans.reading.builtin.index import Index
from loans.reading.builtin.items import Items
from loans.reading.builtin.matching import is_one_kind
from loans.reading.builtin.tokens import Token
from loans.reading.schema import Question, Reading, ReadItem

# These stand for no item, so nothing is lost when an answer passes over them.
_ABOUT_NO_ITEM = ("reading.no_items", "reading.unclear_number", "reading.too_many_items")


def merge_items(earlier: Reading, found: Items, tokens: list[Token], index: Index) -> None:
    """Leaves in `found` all that is now wanted, and the questions that are still open."""
    tags = {token.tag for token in tokens}
    still_open = [
        q for q in earlier.questions if q.field == "items" and q.code not in _ABOUT_NO_ITEM
    ]
    kept = [left for item in earlier.items if (left := _without(item, found.refused))]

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
    counted = any(t.tag in ("NUM", "AN", "PAIR") or t.ending == "two" for t in tokens)
    was_open, substitutes = bool(still_open), len(found.questions)
    for item in found.wanted:
        alike = [old for old in kept if _alike(index, old, item)]
        if asked := next((q for q in still_open if item.model in _offered(q)), None):
            still_open.remove(asked)
            if item.quantity == 1 and not item.tag:
                item.quantity = asked.data.get("quantity", 1)
        elif alike and not adds:
            kept.remove(alike[0])
            item.quantity = item.quantity if counted or item.tag else alike[0].quantity
        elif len(kept) == 1 and "CORRECT" in tags and not (adds or was_open or found.refused):
            kept = []
        else:
            substitutes += not adds
    if "ONLY" in tags and found.wanted and not was_open and len(found.wanted) < len(earlier.items):
        kept = []
    found.wanted = kept + found.wanted
    found.questions = _unanswered(still_open, substitutes, tags, found.refused) + found.questions


def _unanswered(
    questions: list[Question], substitutes: int, tags: set[str], refused: set[str]
) -> list[Question]:
    """Each thing that an answer names or gives up settles one question, and the rest stay."""
    if "ONLY" in tags:
        return []
    left = [question for question in questions if refused.isdisjoint(_offered(question))]
    declined = bool(tags & {"NOT", "WITHOUT"}) and len(left) == len(questions) and not refused
    # What the desk has nothing to offer for is likeliest to be replaced or given up.
    return sorted(left, key=lambda question: bool(_offered(question)))[substitutes or declined :]


def _offered(question: Question) -> list[str]:
    return [*question.data.get("options", ()), *question.data.get("fits", ())]


def _without(item: ReadItem, refused: set[str]) -> ReadItem | None:
    fits = [name for name in item.fits or [item.model] if name not in refused]
    if not fits:
        return None
    return (
        item if item.model == fits[0] else item.model_copy(update={"model": fits[0], "fits": fits})
    )


def _alike(index: Index, old: ReadItem, new: ReadItem) -> bool:
    positions = {index.positions.get(item.model, -1) for item in (old, new)}
    return -1 not in positions and is_one_kind(index, positions)
