"""Turns of phrase that stand for a day, or only look as if they did."""

from dataclasses import replace

from loans.reading.builtin.days import Day, Length
from loans.reading.builtin.tokens import Grammar, Match, Token

grammar = Grammar()


@grammar.rule("AND (?=UNTIL|TO|DURING)", "(?<=FROM|STARTING|TO|UNTIL|DURING|DATED) COMMA")
def _padding(match: Match) -> list[Token] | None:
    """ "من ١٠ وحتى ١٤" and "From: 17/11"."""
    return [] if match.has("AND") or match.tokens[0].word == ":" else None


@grammar.rule("(NUM|ORD)? (OF|FROM)? HIJRI")
def _hijri(match: Match) -> list[Token]:
    """Such a date depends on the sighting of the moon, so it is asked about."""
    return match.into("OPEN" if match.has("NUM", "ORD") else "PLAIN")


@grammar.rule("(ORD (SPAN|VAGUE)|SPAN ORD) (OF|IN|FROM)? SPAN? MONTH")
def _week_of_a_month(match: Match) -> list[Token] | None:
    return match.into("OPEN") if match.has("VAGUE") or match.value("SPAN") == "week" else None


@grammar.rule("HOLIDAY")
def _holiday(match: Match) -> list[Token]:
    month, day = divmod(match.value("HOLIDAY"), 100)
    return match.into("DATE", Day(month=month, day=day))


@grammar.rule("SPAN (?P<day>WEEKDAY|DIGITDATE|NUM|OFFSET)")
def _the_day_of(match: Match) -> list[Token] | None:
    """The "يوم" of "يوم الخميس" introduces a date, whatever number comes before it."""
    span, day = match.tokens
    introduces = span.word in ("يوم", "يومي", "ليله", "نهار") and span.ending != "two"
    if not introduces or day.word in ("واحد", "واحده"):
        return None
    return [Token("DATED", span.start, span.end), day]


@grammar.rule("OFFSET (WORD|PLAIN|HINT|QUALITY)")
def _named_day(match: Match) -> list[Token] | None:
    """ "اليوم التدريبي" is an occasion, and not today."""
    day, name = match.tokens
    named = day.word == "اليوم" and name.definite and name.word.endswith("ي")
    return match.into("EVENT") if named else None


@grammar.rule("FOR THE SPAN (?!AFTER|BEFORE)")
def _for_the_day(match: Match) -> list[Token] | None:
    span = match.tokens[-1]
    return match.into("SAMEDAY") if span.word == "day" and not span.ending else None


@grammar.rule("TONIGHT")
def _tonight(match: Match) -> list[Token]:
    return [*match.into("OFFSET", 0), *match.into("HALF", "pm")]


@grammar.rule("((OFFSET|WEEKDAY) AND)? AFTERIT")
def _and_after_it(match: Match) -> list[Token]:
    """ "بكرة وبعده"."""
    *day, last = match.tokens
    return [*day, replace(last, tag="NEXTDAY" if day else "PLAIN")]


@grammar.rule("(?<=WEEKDAY) NEXTDAY")
def _the_one_after(match: Match) -> list[Token] | None:
    """ "الأحد اللي بعده"."""
    return match.into("NEXT", "coming") if match.tokens[0].word.startswith("اللي") else None


@grammar.rule(
    "ARRIVE (?P<stay>ON? DATED? THE? (WEEKDAY|NUM|ORD|MONTH|OF|DIGITDATE|OFFSET)+) AND? DEPART"
)
def _stay(match: Match) -> list[Token]:
    """ "who arrives on Monday and leaves on Friday"."""
    first, last = match.tokens[0], match.tokens[-1]
    return [replace(first, tag="PICKUP"), *match["stay"], replace(last, tag="RETURN")]


@grammar.rule("ARRIVE|DEPART")
def _travel(match: Match) -> list[Token]:
    return match.into("PLAIN")


@grammar.rule("NEXTDAY", "THE SPAN AFTER (?!DATE|WEEKDAY|THE|NUM|ORD|OFFSET)")
def _next_day(match: Match) -> list[Token] | None:
    if match.value("SPAN") not in (None, "day"):
        return None
    if match.tokens[0].ending == "two":
        # "اليومين اللي بعده" may or may not include the day that they follow.
        return match.into("OPEN")
    return match.into("DATE", Day(offset=1, from_start=True))


@grammar.rule("OVERNIGHT")
def _overnight(match: Match) -> list[Token]:
    return match.into("LENGTH", Length(days=2))


@grammar.rule("OFFSET SPAN (?!OF|NUM)", "(?<!FOR|DURING) AN SPAN OFFSET")
def _a_week_later(match: Match) -> list[Token] | None:
    """The British "tomorrow week" and "a week today"."""
    if not any(token.word == "week" for token in match.tokens):
        return None
    return match.into("OFFSET", match.value("OFFSET") + 7)


@grammar.rule("(?<=WEEKDAY|OFFSET) SPAN")
def _night(match: Match) -> list[Token] | None:
    """ "Friday night", and the British "Friday week"."""
    word = match.tokens[0].word
    if word == "week" and not (match.following and match.following.tag == "OF"):
        return match.into("AFTERNEXT")
    return match.into("HALF", "pm") if word == "night" else None


@grammar.rule(
    "ORD WEEKDAY (OF|IN|FROM) SPAN? MONTH", "(PREVIOUS|LAST) WEEKDAY (OF|IN|FROM) SPAN? MONTH"
)
def _weekday_of_a_month(match: Match) -> list[Token]:
    nth = match.value("ORD") or Day.LAST
    return match.into(
        "DATE", Day(month=match.value("MONTH"), weekday=match.value("WEEKDAY"), nth=nth)
    )


@grammar.rule("PREVIOUS (WEEKDAY|SPAN)", "(WEEKDAY|SPAN) PREVIOUS")
def _past(match: Match) -> list[Token]:
    return match.into("OFFSET", -1) if match.has("WEEKDAY") else match.into("PLAIN")
