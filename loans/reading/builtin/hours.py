"""Adds the times of day to a period. "Morning" and "evening" are not times."""

from datetime import datetime, time, timedelta
from itertools import pairwise
from typing import TYPE_CHECKING

from loans.reading.builtin.points import Point, points
from loans.reading.builtin.spelling import is_arabic
from loans.reading.builtin.tokens import Token, quote, tag_at
from loans.reading.schema import Question

if TYPE_CHECKING:
    from loans.reading.builtin.period import Period

_DAY, _HALF_DAY = 24 * 60, 12 * 60


def read_hours(text: str, tokens: list[Token], period: "Period", now: datetime) -> None:
    times = points(tokens, "TIME")
    if len(times) == 1 and _names_an_occasion(tokens, times[0]):
        times = []
    minutes = max((point.token.value.minutes for point in points(tokens, "LENGTH")), default=0)
    if minutes >= _DAY and len(times) != 1 and period.start == period.end:
        # Without an hour to count from, "48 hours" ends on the second day or the third.
        period.end = None
    main = [point for point in times if not point.incidental]
    # In "for the talk at 2, back by 4" the talk gives the start.
    times = main if any(point.role not in ("end", "by") for point in main) else times
    if not times:
        return
    first, last = _ends(times, points(tokens, "DATE"))
    one_day = period.start == period.end
    half = _half_of_the_day(tokens) if one_day else None
    start = (
        first.token.value.minutes(None if first.token.value.is_settled else half) if first else None
    )
    end = last.token.value.minutes() if last else None
    if last and end and not first and one_day and not last.token.value.is_settled:
        # Nobody gives back at 8 in the morning what they collect that day.
        end += _HALF_DAY if end < 9 * 60 else 0
    if first and last and start is not None and end is not None and one_day:
        start, end = _in_order(first, last, start, end)
    if start is not None and end is None and minutes and one_day:
        days, end = divmod(start + min(minutes, 365 * _DAY), _DAY)
        period.end = period.end and period.end + timedelta(days)
    if end == _DAY:
        end -= 1
    impossible = any(point.token.value.minute > 59 for point in times)
    unread = any(_goes_on(tokens, point.index) for point in times)
    if len(times) > 2 or impossible or unread or max(start or 0, end or 0) >= _DAY:
        words = quote(text, [point.token for point in times])
        question = Question(field="start", code="reading.unclear_time", data={"words": words})
        period.questions.append(question)
        return
    if start is not None:
        period.start_time = time(*divmod(start, 60))
    if end is not None:
        period.end_time = time(*divmod(end, 60))


def _names_an_occasion(tokens: list[Token], point: Point) -> bool:
    """ "my 9am class" and "محاضرة الساعة ٩" say which one, and not when the loan begins."""
    side = -1 if is_arabic(point.token.word) else 1
    timed = any(token.tag == "LENGTH" and token.value.minutes for token in tokens)
    beside = tag_at(tokens, point.index + side) in ("EVENT", "COURSE")
    return beside and not point.role and not timed


def _goes_on(tokens: list[Token], at: int) -> bool:
    """ "10am or 11am", "عشرة إلا خمسة", "٩ وعشر دقائق"."""
    following = tag_at(tokens, at + 1), tag_at(tokens, at + 2)
    if following == ("AND", "LENGTH"):
        return 0 < tokens[at + 2].value.minutes < 60
    return following in (("OR", "TIME"), ("EXCEPT", "NUM"))


def _ends(times: list[Point], dates: list[Point]) -> tuple[Point | None, Point | None]:
    if len(times) > 1:
        returned_first = times[0].role == "end" and times[-1].role == "start"
        return (times[-1], times[0]) if returned_first else (times[0], times[-1])
    (only,) = times
    nearest = min(dates, key=lambda point: abs(point.index - only.index), default=None)
    with_last_day = nearest is not None and nearest.role == "end" and only.role != "start"
    return (None, only) if only.role == "end" or with_last_day else (only, None)


def _half_of_the_day(tokens: list[Token]) -> str | None:
    """The "evening" of "Friday evening at 7"."""
    beside = (pair for pair in pairwise(tokens) if {t.tag for t in pair} == {"DATE", "HALF"})
    return "pm" if any(token.value == "pm" for pair in beside for token in pair) else None


def _in_order(first: Point, last: Point, start: int, end: int) -> tuple[int, int]:
    """An hour without am or pm takes the half of the day that makes the shortest period."""
    if not last.token.value.is_settled and end <= start and end < _HALF_DAY:
        end += _HALF_DAY
    if not first.token.value.is_settled:
        if start >= end and start >= _HALF_DAY + 60:
            start -= _HALF_DAY
        elif start + _HALF_DAY < end:
            start += _HALF_DAY
    return start, end
