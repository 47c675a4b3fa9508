"""Numbers that are written in several words, and those that are plainly not counts or dates."""

from dataclasses import replace

from loans.reading.builtin.lexicon import Term
from loans.reading.builtin.tokens import Grammar, Match, Token

grammar = Grammar()
_MEASURED_KINDS = {"mm": ("lens",)}
_ALWAYS_NUMBERED = ("year", "grade", "level", "صف", "مستوي")


@grammar.rule("NUM (NUM|ORD)", "(NUM|ORD) AND (NUM|ORD)", "ORD NUM")
def _compound(match: Match) -> list[Token] | None:
    """ "twenty five", "twenty-first", "خمسة وعشرين" and "ثلاثة عشر"."""
    first, last = match.tokens[0], match.tokens[-1]
    if first.word[0].isdigit() or last.word[0].isdigit():
        return None
    units, tens = (last, first) if first.word.isascii() else (first, last)
    if tens.value not in range(10, 100, 10) or units.value > 9:
        return None
    return match.into("ORD" if match.has("ORD") else "NUM", tens.value + units.value)


@grammar.rule("(?<=BRAND) NUM THIS")
def _spelt_letter(match: Match) -> list[Token] | None:
    """The "دي" of "كانون ٢٥٠ دي" is the letter D."""
    return match.tokens[:1] if match.tokens[1].word == "دي" else None


@grammar.rule("NUM COMMA NUM COMMA")
def _said_twice(match: Match) -> list[Token] | None:
    """ "two (2) laptops"."""
    first, second = match.values("NUM")
    return match.into("NUM", first) if first == second and match.tokens[1].word == "(" else None


@grammar.rule("PIECE")
def _two_pieces(match: Match) -> list[Token] | None:
    """ "حبتين"."""
    return [*match.into("NUM", 2), *match.tokens] if match.tokens[0].ending == "two" else None


@grammar.rule("(AN|NUM)? DOZEN OF?")
def _dozens(match: Match) -> list[Token]:
    return match.into("NUM", 12 * (match.value("NUM") or 1))


@grammar.rule("(NUM DASH)? (NUM|DECIMAL) UNIT")
def _measure(match: Match) -> list[Token]:
    unit = match.value("UNIT")
    size = "".join(t.word if t.value is None else str(t.value) for t in match.tokens[:-1])
    term = Term(_MEASURED_KINDS.get(unit, ()), frozenset({f"{size}~{unit}"}))
    return match.into("BRAND" if term.kinds else "QUALITY", term)


@grammar.rule(
    "(PLACE|COURSE) (LABEL|COUNT)? COMMA? (?P<number>NUM|DECIMAL|CLOCK) (?!MONTH|SPAN|HALF|OCLOCK)"
    "(?P<range>(DASH|TO|UNTIL|LI|AND) (NUM|ORD|CLOCK) (?=(?P<month>OF? MONTH))?)?"
)
def _address(match: Match) -> list[Token] | None:
    """ "room 204", "level 2": but "in the lab 10-12" and "for the class, 3 laptops" go on."""
    (number,), rest = match["number"], match["range"]
    if not number.word[0].isdigit():
        return None
    small = (match.value("NUM") or 0) < 100
    numbered = match.tokens[0].word in _ALWAYS_NUMBERED and not match["month"]
    counts_on = bool(rest) and rest[0].tag in ("AND", "LI") and not match["month"]
    door = match.tokens[0].word in ("room", "rm") and "." in number.word and not rest
    if small and (match.has("COMMA") or (number.tag == "CLOCK" and not door)):
        return None
    if small and rest and not numbered and not counts_on:
        return None
    (place,) = match.into("PLACE")
    if rest and (counts_on or not (numbered or rest[0].tag == "DASH") or match["month"]):
        return [replace(place, end=number.end), *rest]
    return [place]


@grammar.rule("(NUM|AN) (WORD|PLAIN|EVENT|COURSE|HINT)? PEOPLE")
def _headcount(match: Match) -> list[Token] | None:
    return match.into("PEOPLE", match.value("NUM"))


@grammar.rule("(?<=FOR) AN COURSE OF NUM (?!NOUN|BRAND|MONTH|SPAN)")
def _group_of(match: Match) -> list[Token] | None:
    """ "for a class of six"."""
    of_people = match.tokens[1].word in ("class", "group", "team", "cohort")
    return match.into("PEOPLE", match.value("NUM")) if of_people else None


@grammar.rule("(?<=EACH FOR) ME AND MY PEOPLE")
def _and_one_other(match: Match) -> list[Token] | None:
    return None if match.tokens[-1].ending else match.into("PEOPLE", 2)


@grammar.rule("ME AND PEOPLE")
def _and_oneself(match: Match) -> list[Token] | None:
    others = match.value("PEOPLE")
    return match.into("PEOPLE", others + 1) if others else None
