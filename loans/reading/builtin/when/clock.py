"""Times of day."""

from dataclasses import replace

from loans.reading.builtin.days import Clock
from loans.reading.builtin.tokens import Grammar, Match, Token

grammar = Grammar()

_PAST = "((AND|EXCEPT) FRACTION)"


@grammar.rule("AT? (?P<hour>NUM|CLOCK) OCLOCK")
def _oclock(match: Match) -> list[Token]:
    return [*match.into("AT"), *match["hour"]]


@grammar.rule("FRACTION PAST NUM", "FRACTION TO NUM", "(?<!AND) FRACTION NUM (?!SPAN)")
def _spoken_clock(match: Match) -> list[Token] | None:
    if not match.tokens[0].word.isascii():
        return None
    minutes = match.value("NUM") * 60 + match.value("FRACTION") * (-1 if match.has("TO") else 1)
    return match.into("TIME", Clock(*divmod(minutes, 60)))


@grammar.rule(
    f"(AT|SPAN) (?P<hour>NUM|ORD|CLOCK) {_PAST}? (IN? THE? BI? HALF)?",
    f"(?P<hour>NUM|ORD|CLOCK) {_PAST}? (IN THE|BI|IN|AT)? HALF",
    f"(?P<hour>NUM|ORD) {_PAST}",
    "(?P<hour>CLOCK)",
)
def _time(match: Match) -> list[Token] | None:
    if match.has("SPAN") and (match.value("SPAN") != "hour" or match.tokens[0].word.isascii()):
        return None
    clock = clock_of(match["hour"][0])
    if clock is None:
        return None
    minutes = (match.value("FRACTION") or 0) * (-1 if match.has("EXCEPT") else 1)
    hour, minute = divmod(clock.hour * 60 + clock.minute + minutes, 60)
    return match.into("TIME", replace(clock, hour=hour, minute=minute, half=match.value("HALF")))


def clock_of(token: Token) -> Clock | None:
    padded = token.word.startswith("0")
    if token.tag == "CLOCK":
        return Clock(int(token.word[:-3]), int(token.word[-2:]), padded=padded)
    if len(token.word) in (3, 4) and token.word.isdigit():
        hour, minute = divmod(token.value, 100)
        return (
            Clock(hour, minute, padded=padded) if hour < 24 and minute in (0, 15, 30, 45) else None
        )
    return Clock(token.value) if token.value <= 24 else None


@grammar.rule("(TIME|NUM)? NOON")
def _noon(match: Match) -> list[Token] | None:
    hour = match.value("TIME").hour if match.has("TIME") else match.value("NUM")
    if hour not in (None, 12):
        return None
    return match.into("TIME", Clock(match.value("NOON"), padded=True))
