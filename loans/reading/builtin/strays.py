"""Unlisted words that stand where an item would: "a laptop and a theremin"."""

from loans.reading.builtin.clauses import BREAKS, THINGS
from loans.reading.builtin.mentions import AFTER_AN_ITEM, Mention
from loans.reading.builtin.spelling import is_arabic, looks_like_a_verb
from loans.reading.builtin.tokens import Token, tag_at

_COUNTS = ("AN", "NUM", "FEW", "PAIR")
_JOINS = ("AND", "WITH", "ALSO")


def unknown_things(
    text: str, tokens: list[Token], mentions: list[Mention], wanted: list[Mention]
) -> list[list[Token]]:
    return [*_unlisted(text, tokens, mentions, wanted), *_listed_as_no_thing(tokens, wanted)]


def _listed_as_no_thing(tokens: list[Token], wanted: list[Mention]) -> list[list[Token]]:
    """Words that mostly describe, joined to an item as its equal: "a microscope and slides"."""
    found = []
    starts = {mention.first for mention in wanted}
    for first in (item.after + 1 for item in wanted if tag_at(tokens, item.after) == "AND"):
        counted = tag_at(tokens, first) in _COUNTS
        # "ولاصق" only seems to begin with "and for".
        prefixed = tag_at(tokens, first) in ("LI", "BI") and tag_at(tokens, first + 1) == "WORD"
        at = first + (counted or prefixed)
        tag = tag_at(tokens, at)
        named = tag == "HINT" or (counted and tag == "PLAIN") or prefixed
        ends = tag_at(tokens, at + 1) in {*AFTER_AN_ITEM, "LI"}
        if named and ends and first not in starts and not tokens[at].definite:
            found.append(tokens[first : at + 1])
    return found


def _unlisted(
    text: str, tokens: list[Token], mentions: list[Mention], wanted: list[Mention]
) -> list[list[Token]]:
    # A word beside a thing casts doubt on that thing instead.
    used = {
        at
        for mention in mentions
        for margin in [mention.has(*THINGS)]
        for at in range(mention.first - margin, mention.after + margin)
    }
    ends = {mention.after for mention in wanted}
    starts = {mention.first for mention in wanted}
    found = []
    position = 0
    while position < len(tokens):
        token = tokens[position]
        if token.tag != "WORD" or position in used or token.zone not in ("want", "purpose"):
            position += 1
            continue
        first, after = position, position + 1
        while tag_at(tokens, first - 1) in (*_COUNTS, "PLAIN", "OF", "THE", "QUALITY", "HINT"):
            first -= 1
        while tag_at(tokens, after) == "WORD" or _is_a_doubtful_prefix(tokens, after):
            after += 1
        phrase = tokens[first:after]
        head = token if is_arabic(token.word) else tokens[after - 1]
        names_no_thing = not is_arabic(token.word) and tag_at(tokens, after) in (
            "EVENT",
            "COURSE",
            "PLACE",
            "PEOPLE",
        )
        # A verb would need more after it than a date: "كاميرا وأنبوب يوم الخميس".
        listed = phrase[0].word in ("a", "an") or tag_at(tokens, first - 1) in _JOINS
        surely_a_noun = text[head.end - 1] == "ة" or (
            listed and tag_at(tokens, after) in AFTER_AN_ITEM
        )
        if (
            (surely_a_noun or not looks_like_a_verb(head.word))
            and not names_no_thing
            and _is_listed(tokens, first, after, starts, ends)
        ):
            found.append(phrase)
        position = after
    return found


def _is_a_doubtful_prefix(tokens: list[Token], at: int) -> bool:
    """The first letter of an unlisted word may be its own."""
    prefix = tag_at(tokens, at) in ("LI", "BI") and tag_at(tokens, at + 1) == "WORD"
    return prefix and not tokens[at + 1].definite


def _is_listed(
    tokens: list[Token], first: int, after: int, starts: set[int], ends: set[int]
) -> bool:
    lead, counted = tag_at(tokens, first - 1), tokens[first].tag in _COUNTS
    if tokens[first].tag == "PLAIN":
        return False
    if tokens[first].zone == "purpose":
        return False
    if lead in _JOINS and (counted or first - 1 in ends or tag_at(tokens, first - 2) == "AND"):
        return True
    # "on Thursday, and bunting"
    added = lead == "ALSO" or (lead == "AND" and tag_at(tokens, first - 2) in {"DATE", *BREAKS})
    if added and tag_at(tokens, after) in {*BREAKS, "ALSO", "PLEASE"}:
        return True
    if lead == "WANT" and (counted or not ends):
        return True
    if lead in BREAKS and first - 1 in ends and tokens[first].tag == "NUM":
        return True
    goes_on = tag_at(tokens, after) in ("AND", "COMMA") and bool({after + 1, after + 2} & starts)
    in_a_list = lead == "COMMA" and first - 1 in ends
    listed_before = any(tag_at(tokens, end) == "COMMA" and end + 1 in starts for end in ends)
    if in_a_list and listed_before and tag_at(tokens, after) in ("ON", "FROM", "FOR", "DATED"):
        return True
    return goes_on and (counted or lead == "WANT" or in_a_list or tag_at(tokens, after) == "AND")
