"""Equipment in a clause that tells something and asks for nothing: "the projector worked well"."""

from collections.abc import Iterator
from itertools import takewhile

from loans.reading.builtin.clauses import BREAKS, TEMPORAL, THINGS
from loans.reading.builtin.spelling import is_arabic
from loans.reading.builtin.tokens import Token, tag_at

_ASKING = {"WANT", "WANTED", "PLEASE", "ALSO", "CORRECT", "MAYBE", "ONLY", "NUM", "AN", *TEMPORAL}
_TELLING = {"WORD", "PLAIN", "CLOSING"}
_REFERRING = {"too", "well", "it", "them", "that", "معه", "معها", "معاه", "معاها", "له", "لها"}


def mark_preamble(tokens: list[Token]) -> None:
    """What is told before the request itself is an aside, unless the request adds to it."""
    request = _request(tokens)
    if request is None or any(map(_refers_back, request)):
        return
    for clause in takewhile(lambda clause: clause[0] is not request[0], _clauses(tokens)):
        if _tells(clause):
            for token in clause:
                token.zone = "aside" if token.zone == "want" else token.zone


def is_only_told_of(tokens: list[Token], thing: Token) -> bool:
    """Beside the request, a clause about "the tripod" may ask for it or say that there is one."""
    return _request(tokens) is not None and any(
        thing in clause and _tells(clause) and _is_definite(clause, clause.index(thing))
        for clause in _clauses(tokens)
        if clause[0].tag not in ("AND", "WITH", "OR")
    )


def is_told_of_in_passing(tokens: list[Token], first: int, after: int) -> bool:
    """Arabic needs no new clause for "واللابتوب عندي" or "وزميلي بيجيب لابتوب"."""
    before = tokens[first - 1]
    if before.tag == "WORD" and is_arabic(before.word):
        return True
    if tokens[first].definite and [tag_at(tokens, after + n) for n in (0, 1)] == ["NOT", "PLAIN"]:
        # "والحامل مش مهم"
        return True
    after += tag_at(tokens, after) == "PLACE"
    said = tag_at(tokens, after) == "HAVE" or any(t.word == "موجود" for t in tokens[after:][:1])
    return said and is_arabic(tokens[after].word) and tag_at(tokens, after + 1) in {*BREAKS, "HAVE"}


def _refers_back(token: Token) -> bool:
    return token.tag in ("ALSO", "WITHIT") or token.word in _REFERRING or token.ending == "its"


def _clauses(tokens: list[Token]) -> Iterator[list[Token]]:
    clause: list[Token] = []
    for at, token in enumerate(tokens):
        new_subject = token.tag == "AND" and tag_at(tokens, at + 1) in ("SUBJECT", "WANT")
        if clause and (token.tag in {*BREAKS, "BUT"} or new_subject):
            yield clause
            clause = []
        if token.tag not in BREAKS:
            clause.append(token)
    if clause:
        yield clause


def _request(tokens: list[Token]) -> list[Token] | None:
    """The first clause that asks for a thing in so many words."""
    for clause in _clauses(tokens):
        tags = {token.tag for token in clause if token.zone == "want"}
        if tags & {"WANT", "PLEASE"} and tags & {"NOUN", "BRAND", "TAG", "KIT"}:
            return clause
    return None


def _tells(clause: list[Token]) -> bool:
    said = [at for at, token in enumerate(clause) if token.zone == "want"]
    things = [at for at in said if clause[at].tag in THINGS]
    if not things or any(token.tag in _ASKING for token in clause):
        return False
    # An English word between the article and the noun, or before a bare noun, is an adjective.
    opening = next((at for at in range(things[0]) if clause[at].tag == "THE"), 0)
    opening = things[0] if clause[things[0]].definite else opening
    return any(
        clause[at].tag in _TELLING and not (clause[at].definite or clause[at].word.endswith("ly"))
        for at in said
        if not opening <= at <= things[-1]
    )


def _is_definite(clause: list[Token], at: int) -> bool:
    return clause[at].definite or "THE" in (tag_at(clause, at - 1), tag_at(clause, at - 2))
