"""Lengths of time, and the days that are counted with them: "in two weeks"."""

from dataclasses import replace

from loans.reading.builtin.days import Day, Length
from loans.reading.builtin.tokens import Grammar, Match, Token
from loans.reading.builtin.when.patterns import NOT_COUNTING, THROUGH

grammar = Grammar()

_MINUTES = {"minute": 1, "hour": 60}
_DAYS = {"day": 1, "workday": 1, "night": 1, "week": 7, "fortnight": 14}


@grammar.rule("(AN|NUM) MORE SPAN")
def _more_days(match: Match) -> list[Token]:
    count, more, span = match.tokens
    return [more, count, span]


@grammar.rule("(AN|NUM|DECIMAL|FRACTION AN?|PAIR OF?)? WHOLE? SPAN (AND AN? FRACTION)?")
def _length(match: Match) -> list[Token] | None:
    first = match.tokens[0]
    span = next(token for token in match.tokens if token.tag == "SPAN")
    counts = {"AN": 1, "PAIR": 2, "NUM": first.value, "DECIMAL": None, "FRACTION": 0}
    count = float(first.word) if first.tag == "DECIMAL" else counts.get(first.tag)
    if span.ending == "two":
        count = 2
    if count is None or (span.definite and span.ending != "two"):
        return None
    count += sum(match.values("FRACTION")) / 60
    return match.into("LENGTH", _length_of(count, span.value))


def _length_of(count: float, unit: str) -> Length:
    if unit in _MINUTES:
        return Length(minutes=round(count * _MINUTES[unit]))
    if unit in _DAYS and count == int(count):
        return Length(days=int(count) * _DAYS[unit] + (unit == "night"), working=unit == "workday")
    if unit == "month" and count == int(count):
        return Length(months=int(count))
    return Length(days=1) if unit == "day" and count < 1 else Length()


@grammar.rule(
    "(?P<lead>DURING|LI|AFTER|FOR|EXTEND) SPAN ((?P<one>NUM)|AND FRACTION)?",
    "(?P<lead>) SPAN (?P<one>NUM|WHOLE)",
    "^ (?P<lead>) SPAN (?P<one>) (?=MORE|STOP|$)",
)
def _single_length(match: Match) -> list[Token] | None:
    """Arabic counts one of a thing by naming it: "لمدة أسبوع", "يوم واحد"."""
    span = next(token for token in match.tokens if token.tag == "SPAN")
    one = match["one"]
    if span.word.isascii() or span.definite or (one and one[0].word not in ("واحد", "كامل")):
        return None
    # "ليلة الألعاب" and "أسبوع التعريف" are occasions.
    named = match.following and match.following.definite and match.following.tag != "WEEKDAY"
    if (span.value == "day" or named) and not one and match.has("LI", "AFTER", "FOR"):
        return None
    count = 1 + sum(match.values("FRACTION")) / 60
    return [*match["lead"], *match.into("LENGTH", _length_of(count, span.value))]


@grammar.rule(
    "(?<!TIMES|COUNT) NUM (OR|DASH|TO) LENGTH",
    f"LENGTH (OR LENGTH|OR? NUM {NOT_COUNTING} (?!{THROUGH})|OR (BUT|MORE|EXTEND))",
)
def _rough_length(match: Match) -> list[Token] | None:
    """ "2-3 days", "a week or so", "يومين ثلاثة"."""
    length, other = match.value("LENGTH"), match.value("NUM")
    days = length.days or length.months
    near = other is None or (other < days if match.tokens[0].tag == "NUM" else other == days + 1)
    return match.into("OPEN") if days and (near or match.has("OR")) else None


@grammar.rule("MAYBE (FOR|AN|PLAIN)* EXTEND")
def _perhaps_longer(match: Match) -> list[Token]:
    return match.into("OPEN")


@grammar.rule("(?<=WEEKDAY|OFFSET|DATE) AND (THE NEXT LENGTH|THE? LENGTH AFTER)")
def _and_the_days_after(match: Match) -> list[Token]:
    length = match.value("LENGTH")
    return match.into("LENGTH", replace(length, days=length.days and length.days + 1))


@grammar.rule(f"LENGTH (COMMA|DASH)* (CORRECT|NOT) (COMMA|DASH|CORRECT)* NUM {NOT_COUNTING}")
def _corrected_length(match: Match) -> list[Token] | None:
    """ "for two days, no, three"."""
    days = match.value("LENGTH").days
    if not days or match.value("NOT") == "not":
        return None
    return match.into("LENGTH", Length(days=match.value("NUM") * (1 if days % 7 else 7)))


@grammar.rule("SPAN (?=FROM|STARTING)")
def _week_from(match: Match) -> list[Token] | None:
    (span,) = match.tokens
    bare = span.value == "week" and not span.word.isascii() and not span.definite
    return match.into("LENGTH", Length(days=7)) if bare else None


@grammar.rule(
    "(IN|AFTER) LENGTH (FROM OFFSET)?",
    "(?<!FOR|DURING) (?<!LI) LENGTH FROM OFFSET",
    "LENGTH LATER",
)
def _days_from_now(match: Match) -> list[Token] | None:
    length = match.value("LENGTH")
    leading = match.has("IN", "AFTER", "LATER")
    a_week_from = match.tokens[0].word == "a" and length.days == 7
    if not (leading or a_week_from or match.tokens[-1].word == "now"):
        return None
    if not length.days or match.tokens[0].word in ("within", "خلال"):
        return match.into("VAGUE")
    offset = length.days + (match.value("OFFSET") or 0)
    return match.into("DATE", Day(offset=offset, from_start=match.has("AFTER", "LATER")))


@grammar.rule("(?<!FOR) LENGTH ON WEEKDAY", "(?<!FOR|DURING|COMMA) LENGTH FROM WEEKDAY")
def _a_week_on(match: Match) -> list[Token] | None:
    if match.value("LENGTH").days != 7 or (match.has("FROM") and match.tokens[0].word != "a"):
        return None
    return match.into("DATE", Day(weekday=match.value("WEEKDAY"), which="after next"))


@grammar.rule("FEW (OF|MORE)? SPAN")
def _some_days(match: Match) -> list[Token]:
    return match.into("PLAIN" if match.value("SPAN") in _MINUTES else "OPEN")
