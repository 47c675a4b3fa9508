"""Dates by digits or by a month's name, and whole weeks and months."""

import re
from dataclasses import replace

from loans.reading.builtin.days import Day
from loans.reading.builtin.tokens import Grammar, Match, Token

grammar = Grammar()


@grammar.rule("DIGITDATE")
def _digits(match: Match) -> list[Token]:
    parts = re.findall(r"\d+", match.tokens[0].word)
    numbers = [int(part) for part in parts]
    if len(parts[0]) == 4:
        return match.into("DATE", Day(year=numbers[0], month=numbers[1], day=numbers[2]))
    year = numbers[2] + (2000 if numbers[2] < 100 else 0) if len(numbers) > 2 else None
    return match.into("DATE", Day.from_digits(numbers[0], numbers[1], year))


@grammar.rule("(?<!AT) CLOCK (?!HALF)")
def _dotted_date(match: Match) -> list[Token] | None:
    """ "15.03" is a date: nobody collects equipment at three minutes past."""
    day, _, month = match.tokens[0].word.partition(".")
    if month and 1 <= int(month) <= 12 and (int(month) % 5 or int(day) > 23):
        return match.into("DATE", Day.from_digits(int(day), int(month), None))
    return None


@grammar.rule("(NUM|ORD) (OF|FROM)? SPAN NUM")
def _numbered_month(match: Match) -> list[Token] | None:
    """ "15 شهر 3"."""
    day, month = match.values("NUM", "ORD")
    if match.value("SPAN") == "month" and month <= 12 and not match.tokens[-2].word.isascii():
        return match.into("DATE", Day(month=month, day=day))
    return None


@grammar.rule("(OF|FROM|BI)? SPAN MONTH")
def _month_of(match: Match) -> list[Token] | None:
    return match.tokens[-1:] if match.tokens[-2].word == "شهر" else None


@grammar.rule("(?<!NUM|ORD|OF) MONTH (NUM|ORD) (?=MONTH (NUM|ORD))")
def _month_first_range(match: Match) -> list[Token]:
    """The hyphen of "Mar 15-Apr 2" does not join 15 to April."""
    return [*match.tokens, replace(match.tokens[-1], tag="DASH")]


@grammar.rule(
    "(?P<day>NUM|ORD) (OF|FROM|SLASH|BI)? MONTH",
    "MONTH STOP? THE? (?P<day>NUM|ORD) (?!SPAN|HALF|OCLOCK)",
)
def _day_and_month(match: Match) -> list[Token] | None:
    (day,) = match["day"]
    if day.value > 99 or any(token.word == "from" for token in match.tokens):
        return None
    return match.into("DATE", Day(month=match.value("MONTH"), day=day.value))


@grammar.rule("STARTING (?=(TO|UNTIL) (ORD|NUM|DATE))")
def _first_of_a_range(match: Match) -> list[Token] | None:
    """ "من الأول إلى الثالث من أبريل"."""
    first = match.tokens[0].word in ("من اول", "من الاول")
    return [*match.into("FROM"), *match.into("ORD", 1)] if first else None


@grammar.rule("STARTING MONTH")
def _from_the_first(match: Match) -> list[Token] | None:
    if match.tokens[0].word not in ("من اول", "من بدايه", "from the start of"):
        return None
    return [match.tokens[0], *match.into("DATE", Day(month=match.value("MONTH"), day=1))]


@grammar.rule("LAST SPAN? (OF|FROM|IN)? MONTH", "LAST OF? THE? (THIS|NEXT)? SPAN NEXT?")
def _month_end(match: Match) -> list[Token] | None:
    if match.has("MONTH"):
        return match.into("DATE", Day(month=match.value("MONTH"), day=Day.LAST))
    if match.value("SPAN") == "month":
        return match.into("DATE", Day(months_on=int(match.has("NEXT")), day=Day.LAST))
    return match.into("PLAIN" if match.value("SPAN") == "day" else "OPEN")


@grammar.rule("WHOLE (SPAN? OF)? MONTH", "THE SPAN OF MONTH")
def _whole_month(match: Match) -> list[Token] | None:
    if match.value("SPAN") not in (None, "month"):
        return None
    first, last = (Day(month=match.value("MONTH"), day=day) for day in (1, Day.LAST))
    return [*match.into("DATE", first), *match.into("TO"), *match.into("DATE", last)]


@grammar.rule("(?<=NUM|ORD) (OF THE|FROM)? SPAN (?!NEXT|THIS)")
def _of_the_month(match: Match) -> list[Token] | None:
    definite = match.has("THE") or match.tokens[-1].definite
    return match.into("MONTHSPAN", 0) if definite and match.value("SPAN") == "month" else None


@grammar.rule("DATE (COMMA|DASH|SLASH)? NUM")
def _year(match: Match) -> list[Token] | None:
    day, year = match.value("DATE"), match.value("NUM")
    return match.into("DATE", replace(day, year=year)) if 1990 < year < 2100 else None


@grammar.rule("DATE (COMMA (NUM|ORD))+ COMMA? AND (NUM|ORD)")
def _days_in_a_row(match: Match) -> list[Token] | None:
    """ "March 10, 11 and 12"."""
    first, days = match.value("DATE").day, match.values("NUM", "ORD")
    if not first or days != list(range(first + 1, first + 1 + len(days))):
        return None
    return [match.tokens[0], replace(match.tokens[-2], tag="TO"), match.tokens[-1]]


@grammar.rule("(TO|LI|FOR) THE? NEXT (?=NUM SPAN)")
def _for_the_next(match: Match) -> list[Token]:
    return [*match.into("FROM"), *match.into("OFFSET", 0), *match.into("FOR")]


@grammar.rule("THE? SPAN AFTERNEXT", "(NEXT|THIS) SPAN", "THIS? SPAN (NEXT|THIS) (?!WEEKDAY|SPAN)")
def _named_span(match: Match) -> list[Token] | None:
    """ "next week", "الأسبوع القادم", "the week after next", "the next day"."""
    span = next(token for token in match.tokens if token.tag == "SPAN")
    trailing = match.tokens[-1].tag in ("NEXT", "THIS")
    if trailing and span.word.isascii():
        return None
    ahead = 2 if match.has("AFTERNEXT") else int(match.has("NEXT"))
    if span.value == "day":
        return match.into("DATE", Day(offset=ahead, from_start=bool(ahead)))
    if span.value in ("week", "month"):
        return match.into(span.value.upper() + "SPAN", ahead)
    return None
