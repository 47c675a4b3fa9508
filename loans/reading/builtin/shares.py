"""Items that are part of an earlier one, and must not be counted twice."""

from loans.reading.builtin.mentions import Mention
from loans.reading.builtin.tokens import Token, tag_at

_OF_THEM = {"of them", "of those", "of these", "of which", "منها", "منهم", "من ضمنها", "من ضمنهم"}
_AMONG_THEM = {"including", "incl", "both", "all"}


def count_once(tokens: list[Token], wanted: list[Mention]) -> list[Mention]:
    kept: list[Mention] = []
    for part in _without_totals(wanted):
        total = next((old for old in reversed(kept) if _may_hold(old, part)), None)
        lead = tokens[kept[-1].after : part.after] if kept else []
        if total and _is_a_share(total, part, lead):
            rest = (total.count or 1) - (part.count or 1)
            total.count, total.fits = rest, total.fits - part.fits or total.fits
            if not rest:
                kept.remove(total)
        elif total and part.fits < total.fits and not _is_added(tokens, part, lead):
            # "three laptops, one MacBook" may be three or four.
            total.uncounted = True
        kept.append(part)
    return kept


def _without_totals(wanted: list[Mention]) -> list[Mention]:
    """Drops the "three laptops" of "three laptops: two Dell and one Lenovo"."""
    kept = []
    for position, total in enumerate(wanted):
        parts = [part for part in wanted[position + 1 :] if part.fits and part.fits <= total.fits]
        summed = sum(part.count or 1 for part in parts)
        if not (len(parts) > 1 and (summed == total.count or total.uncounted)):
            kept.append(total)
    return kept


def _may_hold(total: Mention, part: Mention) -> bool:
    narrower = bool(part.fits) and part.fits <= total.fits and not total.has("TAG")
    return narrower and (total.count or 1) >= max(part.count or 1, 2)


def _is_a_share(total: Mention, part: Mention, lead: list[Token]) -> bool:
    """ "five laptops, two of them Macs", "one must be a Mac", "two cameras, both Canon"."""
    if any(token.word in _OF_THEM or (token.tag, token.value) == ("WANT", "be") for token in lead):
        return True
    if any(token.tag in ("AND", "ALSO", "MORE") for token in lead):
        return False
    restated = part.count == total.count and not part.has("NOUN", "TAG")
    return restated or any(token.word in _AMONG_THEM or token.tag == "MAYBE" for token in lead)


def _is_added(tokens: list[Token], part: Mention, lead: list[Token]) -> bool:
    tags = {token.tag for token in lead} | {tag_at(tokens, part.after)}
    return bool(tags & {"AND", "ALSO", "MORE", "LINE"})
