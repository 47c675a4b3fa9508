"""Words of the calendar that no rule has used, and that may change the days of a loan."""

from itertools import takewhile

from loans.reading.builtin.clauses import TEMPORAL
from loans.reading.builtin.spelling import is_arabic
from loans.reading.builtin.tokens import Token, tag_at

_LONG_SPANS = ("day", "night", "week", "fortnight", "month")
_UNTIL_IT_HAPPENS = ("لما", "ريثما", "عبال", "لبين")


def moving_the_start(tokens: list[Token]) -> list[Token]:
    """ "3 March next year", "Tuesday of the third week", "قبل المؤتمر بيوم", "١٥ تشرين"."""
    for at, token in enumerate(tokens):
        before, after = tag_at(tokens, at - 1), tag_at(tokens, at + 1)
        if token.tag == "DATE":
            rest = tokens[at + 1 : at + 4]
            tags = [other.tag for other in rest]
            no_month = token.value.day and not token.value.month and token.value.months_on is None
            if (
                (no_month and after == "WORD" and is_arabic(rest[0].word))
                or ("NEXT" in tags and any(other.word in ("year", "سنه", "عام") for other in rest))
                or (after in ("FROM", "OF", "IN") and {"SPAN", "ORD"} <= set(tags))
                # "الأربعاء لا الخميس" may refuse Thursday or correct to it.
                or (tags[:2] == ["NOT", "DATE"] and rest[0].word == "لا")
            ):
                return [token, *rest]
        counted_from = any(
            other.tag in ("BEFORE", "AFTER") or other.word == "بعدها"
            for other in tokens[max(at - 4, 0) : at]
        )
        if token.tag in ("SPAN", "LENGTH") and before == "BI" and counted_from:
            return tokens[max(at - 3, 0) : at + 1]
    return []


def naming_another_week(tokens: list[Token]) -> list[Token]:
    """ "the same days next week", said of a period that is known."""
    return [t for t in tokens if t.tag in ("WEEKSPAN", "MONTHSPAN") and t.zone == "want"][:1]


def moving_the_end(tokens: list[Token]) -> list[Token]:
    """What says that a loan with one named day may last longer: "وباقي الأسبوع"."""
    for at, token in enumerate(tokens):
        if token.zone == "signature":
            break
        until = token.word in _UNTIL_IT_HAPPENS and tag_at(tokens, at - 1) == "DATE"
        # "ما أدري كم بيطول"
        unknown = token.word in ("كم", "كام") and token.zone == "refused"
        if until or unknown or _is_a_loose_span(tokens, at) or _is_an_undated_return(tokens, at):
            return [token]
    return []


def _is_a_loose_span(tokens: list[Token], at: int) -> bool:
    span = tokens[at]
    if span.tag != "SPAN" or span.value not in _LONG_SPANS:
        return False
    # "Science Week" and "ليلة الألعاب" are occasions.
    if is_arabic(span.word):
        named = tag_at(tokens, at + 1) in ("WORD", "PLAIN", "EVENT", "HINT", "QUALITY", "NOUN")
        return not named and tag_at(tokens, at + 1) not in TEMPORAL and span.zone != "purpose"
    return span.ending == "many" and span.zone == "want"


def _is_an_undated_return(tokens: list[Token], at: int) -> bool:
    if tokens[at].tag != "RETURN" or tag_at(tokens, at - 1) in ("THE", "NOT"):
        return False
    rest = list(takewhile(lambda token: token.tag != "STOP", tokens[at + 1 :]))
    dated = any(token.tag in {*TEMPORAL, "SAMEDAY"} for token in rest)
    return not dated and tag_at(rest, len(rest) - 1) != "HALF"
