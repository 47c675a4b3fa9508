"""Numbers that only their neighbours show to be days or hours: "16-18 May", "10 to 2"."""

from dataclasses import replace

from loans.reading.builtin.days import Clock, Day
from loans.reading.builtin.tokens import Grammar, Match, Token
from loans.reading.builtin.when.clock import clock_of
from loans.reading.builtin.when.patterns import NOT_COUNTING, THROUGH

grammar = Grammar()


def _day_number(token: Token) -> bool:
    return 1 <= token.value <= 31


def _replacing(match: Match, group: str, tag: str, value: object) -> list[Token]:
    """The match with one group of it made into a single token."""
    part = match[group]
    first = next(index for index, token in enumerate(match.tokens) if token is part[0])
    token = Token(tag, part[0].start, part[-1].end, part[0].word, value)
    return [*match.tokens[:first], token, *match.tokens[first + len(part) :]]


@grammar.rule(
    f"(DATE|TIME) (COMMA|DASH)* CORRECT (COMMA|DASH|CORRECT)* (?P<new>NUM) {NOT_COUNTING}"
)
def _corrected_number(match: Match) -> list[Token] | None:
    """ "on 15 March, sorry, 16", where there is no count to correct."""
    (number,), day = match["new"], match.value("DATE")
    recounts = any(token.word.startswith(("make", "خل", "اجعل")) for token in match.tokens)
    if recounts or match.follows("NUM") or not number.word.isdigit():
        return None
    if day is None:
        return _replacing(match, "new", "TIME", clock) if (clock := clock_of(number)) else None
    return _replacing(match, "new", "DATE", Day(day=number.value)) if day.day else None


@grammar.rule("OFFSET")
def _relative_day(match: Match) -> list[Token]:
    return match.into("DATE", Day(offset=match.value("OFFSET")))


@grammar.rule(
    f"(?<!TIMES|COUNT) (?P<day>NUM|ORD) ({THROUGH}|AND|OR|COMMA) DATED? (WEEKDAY)? THE? DATE",
    "(?P<day>NUM|ORD) (COMMA|AND) DATE",
    f"DATE {THROUGH} (?P<day>NUM|ORD) (?=PIECE)",
    f"DATE ({THROUGH}|AND|OR) DATED? (WEEKDAY)? THE? (?P<day>NUM|ORD) {NOT_COUNTING} (?!WORD)",
)
def _day_of_the_same_month(match: Match) -> list[Token] | None:
    """The bare end of "16-18 November" and "May 17 to 21"."""
    (number,), other = match["day"], match.value("DATE")
    if other.day is None or not _day_number(number):
        return None
    if match.has("COMMA") and other.day - number.value != 1:
        return None
    return _replacing(match, "day", "DATE", Day(day=number.value))


@grammar.rule(
    f"(?P<hour>NUM|ORD) ({THROUGH}|AND) TIME",
    f"TIME ({THROUGH}|AND) (?P<hour>NUM|ORD) {NOT_COUNTING}",
)
def _other_end_of_a_time(match: Match) -> list[Token] | None:
    clock = clock_of(match["hour"][0])
    return _replacing(match, "hour", "TIME", clock) if clock else None


@grammar.rule(
    f"(?P<day>(THE|ON|DATED) THE? (NUM|ORD)) {NOT_COUNTING} (?!WORD|EVENT|PLACE|COURSE)",
    f"(?P<day>ORD) {NOT_COUNTING} (?!WORD|EVENT|PLACE|COURSE)",
    f"(?P<day>DATED NUM) {NOT_COUNTING}",
    "(?P<day>NUM) (?=(OF|FROM)? MONTHSPAN)",
    f"WEEKDAY (?P<day>NUM) {NOT_COUNTING} (?!{THROUGH} (NUM|TIME)|AND NUM|WORD)",
    f"(?<!TIMES|COUNT) (?P<day>NUM) {THROUGH} DATE",
    f"DATE MONTHSPAN? {THROUGH} (?P<day>NUM) {NOT_COUNTING}",
)
def _day_alone(match: Match) -> list[Token] | None:
    number = match["day"][-1]
    spelt = not number.word[0].isdigit()
    if not _day_number(number) or (spelt and (number.tag == "NUM" or not match.has("THE"))):
        return None
    if spelt and match.following and match.following.tag in ("LENGTH", "NUM"):
        # "the first three days", "the first one"
        return None
    if match.has("DATE") and match.value("DATE").day is None:
        return None
    return _replacing(match, "day", "DATE", Day(day=number.value))


@grammar.rule(f"(?P<first>NUM|ORD) (?P<link>{THROUGH}|AND) (?P<last>NUM|ORD) {NOT_COUNTING}")
def _hours(match: Match) -> list[Token] | None:
    """ "from 10 to 2" gives hours; with no other date, "from 15 to 18" gives days."""
    first, last = match["first"][0], match["last"][0]
    tag = "TIME"
    ends: list[Clock | Day | None] = [clock_of(first), clock_of(last)]
    if not match.elsewhere("DATE") and not match.elsewhere("WEEKDAY") and 12 < last.value <= 31:
        tag, ends = "DATE", [Day(day=first.value), Day(day=last.value)]
    if not all(ends):
        return None
    return [
        Token(tag, first.start, first.end, first.word, ends[0]),
        *match["link"],
        Token(tag, last.start, last.end, last.word, ends[1]),
    ]


@grammar.rule(f"(?<=UNTIL|BY) NUM {NOT_COUNTING}")
def _until_an_hour(match: Match) -> list[Token] | None:
    return match.into("TIME", Clock(match.value("NUM"))) if match.value("NUM") <= 12 else None


@grammar.rule("DATE (OF|FROM)? MONTHSPAN")
def _day_of_a_named_month(match: Match) -> list[Token] | None:
    day = match.value("DATE")
    if day.day is None or day.month:
        return None
    return match.into("DATE", replace(day, months_on=match.value("MONTHSPAN")))
