"""The dates, times or lengths that stand after corrections, each with its part in the period."""

from dataclasses import dataclass, replace

from loans.reading.builtin.clauses import BREAKS, TEMPORAL, THINGS
from loans.reading.builtin.days import Day
from loans.reading.builtin.tokens import Token, tag_at

# Words that may stand between "from" or "until" and the date that they govern.
_BETWEEN = {
    "ON",
    "THE",
    "SPAN",
    "AT",
    "DATED",
    "HALF",
    "THIS",
    "IN",
    "BI",
    "WHOLE",
    "WEEKSPAN",
    "SAMEDAY",
}
_ROLES = {"FROM": "start", "STARTING": "start", "UNTIL": "end", "BY": "by", "BEFORE": "by"}


@dataclass(frozen=True)
class Point:
    token: Token
    index: int
    # "start", "end", "by" (needed or back by then), or "" if the text does not say.
    role: str
    # The second half of a range such as "Monday to Friday".
    linked: bool
    # Part of a purpose or an aside: "for the exam on Friday".
    incidental: bool
    day: Day


def points(tokens: list[Token], tag: str) -> list[Point]:
    found: list[Point] = []
    for index, token in enumerate(tokens):
        if token.tag != tag or token.zone == "signature" or _is_refused(tokens, index):
            continue
        if tag == "DATE" and token.zone != "want" and (token.value.offset or 0) < 0:
            continue
        role, linked = _role(tokens, index, tag)
        if not role and _is_when_it_broke(tokens, index):
            continue
        incidental = token.zone != "want" and role not in ("return", "pickup")
        if tag == "LENGTH" and tag_at(tokens, index + 1) in ("EVENT", "COURSE", "WORD"):
            incidental = True
        role = {"return": "end", "pickup": "start"}.get(role, role)
        if linked and found:
            incidental = found[-1].incidental
            found[-1] = replace(found[-1], role=found[-1].role or "start")
        point = Point(token, index, role, linked, incidental, token.value)
        if found and _corrects(tokens, found[-1].index, index):
            point = _correcting(found, point, tokens)
        found.append(point)
    return found


def _is_when_it_broke(tokens: list[Token], index: int) -> bool:
    return (
        "BROKEN" in (tag_at(tokens, index - 1), tag_at(tokens, index - 2))
        and tag_at(tokens, index - 1) not in BREAKS
    )


def _is_refused(tokens: list[Token], index: int) -> bool:
    before = index - 1
    while tag_at(tokens, before) in {*_BETWEEN, "FOR", "LI", "FROM", "UNTIL"}:
        before -= 1
    # "I can't come on Monday", "ما حددت اليوم".
    while tag_at(tokens, before) in ("WORD", "PLAIN") and tokens[before].zone == "refused":
        before -= 1
    negated = tag_at(tokens, before) in ("NOT", "INSTEADOF", "WITHOUT")
    # "the Casio not Texas on Monday" refuses a maker.
    negated &= not (tag_at(tokens, before - 1) == "BRAND" and tag_at(tokens, before + 1) == "WORD")
    return negated and not _is_a_correcting_no(tokens, before)


def _is_a_correcting_no(tokens: list[Token], index: int) -> bool:
    """ "Monday, no Tuesday" corrects; "Monday, not Tuesday" refuses."""
    return tokens[index].value == "no"


def _corrects(tokens: list[Token], earlier: int, index: int) -> bool:
    for before in range(index - 1, earlier, -1):
        token = tokens[before]
        if token.tag == "CORRECT" or (token.tag == "NOT" and token.value == "no"):
            return True
        if token.tag in THINGS or token.tag in ("RETURN", "WORD", "BECAUSE"):
            break
    return tag_at(tokens, index + 1) == "CORRECT" and tokens[index + 1].word == "instead"


def _correcting(found: list[Point], point: Point, tokens: list[Token]) -> Point:
    """Takes what `point` corrects out of `found`, and keeps what the correction left unsaid."""
    if point.role == "end" and found[-1].role != "end":
        return point
    starts_a_range = tag_at(tokens, point.index + 1) in ("TO", "LI", "UNTIL", "DASH") and any(
        token.tag == point.token.tag for token in tokens[point.index + 2 : point.index + 5]
    )
    old = found.pop()
    if old.linked and found and (starts_a_range or point.role == "start"):
        if not starts_a_range:
            found[-1] = replace(point, linked=False)
            return old
        old = found.pop()
    day = point.day
    if isinstance(day, Day) and day.day and not day.month and not old.day.swappable:
        day = replace(day, month=old.day.month, year=old.day.year)
    return replace(point, role=point.role or old.role, incidental=old.incidental, day=day)


def _role(tokens: list[Token], index: int, tag: str) -> tuple[str, bool]:
    other = {"TIME", "DATE"} - {tag}
    before, passed = index - 1, False
    while tag_at(tokens, before) in _BETWEEN | other:
        passed = passed or tokens[before].tag in other
        before -= 1
    word = tag_at(tokens, before)
    if word in ("TO", "LI", "UNTIL", "DASH", "AND"):
        left = before - 1
        while tag_at(tokens, left) in _BETWEEN | other | {"COMMA", "LINE"}:
            left -= 1
        ranged = tag_at(tokens, left) == tag
        if ranged and word == "AND":
            opening = [token.tag for token in tokens[max(left - 3, 0) : left]]
            if "BETWEEN" in opening:
                return "end", True
        elif ranged:
            return "end", True
        elif passed and tag == "DATE" and tag_at(tokens, left) not in TEMPORAL:
            # In "from 10 to 2 on Monday" the words govern the times.
            word = ""
        elif word == "TO" or (word == "LI" and any(t.tag == "FROM" for t in tokens[:before])):
            word = "UNTIL" if tag == "TIME" or _follows_a_start(tokens, before, word) else ""
    if passed and tag == "DATE" and word in ("FROM", "BY", "BEFORE"):
        word = ""
    for earlier in range(index - 1, max(index - 9, -1), -1):
        token = tokens[earlier]
        if token.tag in ("RETURN", "PICKUP") and word != "UNTIL":
            return token.tag.lower(), False
        if token.tag == tag or (token.tag in BREAKS and token.word != ":"):
            break
    if tag_at(tokens, index + 1) == "ONWARDS":
        return "start", False
    return _ROLES.get(word, ""), False


def _follows_a_start(tokens: list[Token], index: int, word: str) -> bool:
    return word == "TO" or any(token.tag == "DATE" for token in tokens[:index])
