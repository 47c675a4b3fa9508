"""Adds the times of day to a period. "Morning" and "evening" are not times."""

from datetime import datetime, time, timedelta
from itertools import pairwise
from typing import TYPE_CHECKING

from loans.reading.builtin.points import Point, points
from loans.reading.builtin.tokens import Token, quote
from loans.reading.schema import Question

if TYPE_CHECKING:
    from loans.reading.builtin.period import Period

_DAY, _HALF_DAY = 24 * 60, 12 * 60


def read_hours(text: str, tokens: list[Token], period: "Period", now: datetime) -> None:
    times = points(tokens, "TIME")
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
    if first and last and start is not None and end is not None and one_day:
        start, end = _in_order(first, last, start, end)
    lengths = [point.token.value.minutes for point in points(tokens, "LENGTH")]
    if start is not None and end is None and any(lengths) and one_day:
        days, end = divmod(start + min(max(lengths), 365 * _DAY), _DAY)
        period.end = period.end and period.end + timedelta(days)
    if end == _DAY:
        end -= 1
    impossible = any(point.token.value.minute > 59 for point in times)
    if len(times) > 2 or impossible or max(start or 0, end or 0) >= _DAY:
        words = quote(text, [point.token for point in times])
        question = Question(field="start", code="reading.unclear_time", data={"words": words})
        period.questions.append(question)
        return
    if start is not None:
        period.start_time = time(*divmod(start, 60))
    if end is not None:
        period.end_time = time(*divmod(end, 60))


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
    after_dates = (token for before, token in pairwise(tokens) if before.tag == "DATE")
    return next(
        ("pm" for token in after_dates if token.tag == "HALF" and token.value == "pm"), None
    )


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
