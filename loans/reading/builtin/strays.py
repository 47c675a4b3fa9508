"""Unlisted words that stand where an item would: "a laptop and a theremin"."""

from loans.reading.builtin.clauses import BREAKS, THINGS
from loans.reading.builtin.mentions import Mention
from loans.reading.builtin.spelling import is_arabic, looks_like_a_verb
from loans.reading.builtin.tokens import Token, tag_at

_COUNTS = ("AN", "NUM", "FEW", "PAIR")
_JOINS = ("AND", "WITH", "ALSO")


def unknown_things(
    tokens: list[Token], mentions: list[Mention], wanted: list[Mention]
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
        while tag_at(tokens, after) == "WORD":
            after += 1
        phrase = tokens[first:after]
        head = token if is_arabic(token.word) else tokens[after - 1]
        names_no_thing = not is_arabic(token.word) and tag_at(tokens, after) in (
            "EVENT",
            "COURSE",
            "PLACE",
            "PEOPLE",
        )
        if (
            not looks_like_a_verb(head.word)
            and not names_no_thing
            and _is_listed(tokens, first, after, starts, ends)
        ):
            found.append(phrase)
        position = after
    return found


def _is_listed(
    tokens: list[Token], first: int, after: int, starts: set[int], ends: set[int]
) -> bool:
    lead, counted = tag_at(tokens, first - 1), tokens[first].tag in _COUNTS
    if tokens[first].tag == "PLAIN":
        return False
    if tokens[first].zone == "purpose":
        return False
    if lead in _JOINS and (counted or first - 1 in ends):
        return True
    if lead == "WANT" and (counted or not ends):
        return True
    if lead in BREAKS and first - 1 in ends and tokens[first].tag == "NUM":
        return True
    goes_on = tag_at(tokens, after) in ("AND", "COMMA") and bool({after + 1, after + 2} & starts)
    in_a_list = lead == "COMMA" and first - 1 in ends
    return goes_on and (counted or lead == "WANT" or in_a_list or tag_at(tokens, after) == "AND")
