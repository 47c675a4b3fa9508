"""Weekdays, and days that are named twice or moved."""

from dataclasses import replace

from loans.reading.builtin.days import Day
from loans.reading.builtin.tokens import Grammar, Match, Token

grammar = Grammar()


@grammar.rule("WEEKDAY")
def _weekdays(match: Match) -> list[Token] | None:
    """ "on Wednesdays"; and "جمعتين" is two weeks."""
    tag = {"many": "RECURRING", "two": "OPEN"}.get(match.tokens[0].ending)
    return match.into(tag) if tag else None


@grammar.rule("(THIS|NEXT)* WEEKDAY (AFTERNEXT|NEXT (?!WEEKDAY)|THIS (?!WEEKDAY|HALF))?")
def _weekday(match: Match) -> list[Token]:
    if match.has("AFTERNEXT"):
        return match.into("DATE", Day(weekday=match.value("WEEKDAY"), which="after next"))
    said = [token.value for token in match.tokens if token.tag == "NEXT"]
    which = said[0] if said else "this" if match.has("THIS") else ""
    return match.into("DATE", Day(weekday=match.value("WEEKDAY"), which=which))


@grammar.rule("(?P<first>DATE) (COMMA|SPAN|DATED|THE)* (?P<second>DATE)")
def _same_day_twice(match: Match) -> list[Token] | None:
    """ "Thursday 19 November" and "tomorrow (Friday)"."""
    first, second = match.values("DATE")
    named, other = (first, second) if first.is_weekday else (second, first)
    if not named.is_weekday or other.weekday is not None:
        return None
    if match.has("COMMA") and other.offset is not None and match.tokens[1].word != "(":
        return None
    return match.into("DATE", replace(other, weekday=named.weekday))


@grammar.rule(
    "MOVED ((THE|MY|EVENT|COURSE|WORD|PLAIN)* (FROM DATED? DATE)? (TO|LI|UNTIL) (?=DATED? DATE))?"
)
def _moved(match: Match) -> list[Token]:
    """ "postponed from Monday to Wednesday" names one day."""
    return match.into("CORRECT" if len(match.tokens) > 1 else "PLAIN")
