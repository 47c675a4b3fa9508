"""Decides the loan's first and last day from the dates in the text, or what to ask."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from babel.core import Locale, get_global

from loans.reading.builtin.days import Day, last_day_of_months
from loans.reading.builtin.hours import read_hours
from loans.reading.builtin.leftovers import moving_the_end, moving_the_start, naming_another_week
from loans.reading.builtin.points import Point, points
from loans.reading.builtin.spelling import is_arabic
from loans.reading.builtin.tokens import Token, quote, tag_at
from loans.reading.schema import Question, Reading, Topic

_MONDAY, _SATURDAY, _SUNDAY = 0, 5, 6
_SHORTER = ("less", "fewer", "shorter", "shorten", "اقل")


@dataclass
class Period:
    start: date | None = None
    end: date | None = None
    start_time: time | None = None
    end_time: time | None = None
    days: int | None = None
    questions: list[Question] = field(default_factory=list)


class _Unclear(Exception):
    def __init__(self, code: str, tokens: list[Token], options: list[date] | None = None) -> None:
        self.code, self.tokens, self.options = code, tokens, options or []


def read_period(text: str, tokens: list[Token], now: datetime, earlier: Reading) -> Period:
    """What the text leaves unsaid is kept from `earlier`."""
    period = Period(
        earlier.start_date, earlier.end_date, earlier.start_time, earlier.end_time, earlier.days
    )
    topic: Topic = "start"
    dates = [p for p in points(tokens, "DATE") if p.role or not (period.start and _is_chatter(p))]
    first = last = None
    try:
        length = _length(tokens, dates)
        period.days = length.token.value.days or None if length else period.days
        first, last = _ends(tokens, dates, now, earlier)
        if first:
            period.start = _one(first, now.date())
        elif period.start and not last and (words := naming_another_week(tokens)):
            raise _Unclear("unclear_date", words)
        topic = "end"
        if last:
            period.end = _one(last, now.date(), period.start or now.date())
            if length and period.days and not period.start:
                period.start = period.end - timedelta(min(period.days, 3650) - 1)
            _check_length(length, period)
        elif length and period.days and period.end and not first and (way := _way(tokens, length)):
            period.end, period.days = period.end + way * timedelta(min(period.days, 3650)), None
        elif first or length:
            period.end = _implied_end(tokens, first, length, period, earlier)
            if first and not length:
                _check_later_days(tokens, first, dates, period, now.date())
        elif period.start and any(token.tag == "SAMEDAY" for token in tokens):
            period = (
                Period(period.start, period.start)
                if period.end == period.start
                else replace(period, end=period.start)
            )
    except _Unclear as unclear:
        period.end = None
        if topic == "start":
            period.start = None
        open_ended = not last and (points(tokens, "LENGTH") or _may_last_longer(tokens))
        settles_both = topic == "start" and not open_ended
        data = {
            "ends": _last_days(first, last, now.date()) if first and settles_both else {},
            # If so, the answer to this question will not be the whole period.
            "ranged": any(point.role for point in dates),
            "words": quote(text, unclear.tokens),
            "options": [day.isoformat() for day in unclear.options],
        }
        period.questions.append(Question(field=topic, code=f"reading.{unclear.code}", data=data))
    read_hours(text, tokens, period, now)
    period.questions += _still_to_choose(earlier, period)
    return period


def _still_to_choose(earlier: Reading, period: Period) -> list[Question]:
    """A choice of days stays on offer while the answers are about something else."""
    unknown = {"start": not period.start, "end": not period.end}
    asked = {question.field for question in period.questions}
    return [
        question
        for question in earlier.questions
        if unknown.get(question.field) and question.field not in asked
        if question.data.get("words") and question.data.get("options")
    ]


def _last_days(first: Point, last: Point | None, today: date) -> dict[str, str]:
    """For each day that the start may mean, the end that goes with it: "next Tue to Thu"."""
    if last is None and first.role:
        return {}
    starts, ends = first.day.dates(today), {}
    for position, start in enumerate(starts):
        days = last.day.dates(today, start) if last else [start]
        # Both ends are written in the same order of day and month.
        days = days[position : position + 1] if len(days) == len(starts) else days
        if len(days) != 1:
            return {}
        ends[start.isoformat()] = days[0].isoformat()
    return ends


def _way(tokens: list[Token], length: Point) -> int:
    """1 for "two more days" and -1 for "a day less", said of a period that is known."""
    if any(token.word in _SHORTER for token in tokens):
        return -1
    further = length.token.word in ("another", "an extra")
    return int(further or any(token.tag in ("EXTEND", "MORE") for token in tokens))


def _length(tokens: list[Token], dates: list[Point]) -> Point | None:
    lengths = [
        point
        for point in points(tokens, "LENGTH")
        if not point.token.value.minutes
        # "a three-day workshop" gives the length only if the dates do not.
        and not (point.incidental and len(dates) > 1)
    ]
    lengths = [point for point in lengths if not point.incidental] or lengths
    if len({point.token.value for point in lengths}) > 1:
        raise _Unclear("several_periods", [point.token for point in lengths])
    return lengths[0] if lengths else None


def _ends(
    tokens: list[Token], dates: list[Point], now: datetime, earlier: Reading
) -> tuple[Point | None, Point | None]:
    """The points that name the first and the last day."""
    dates = _in_named_week(tokens, _relevant(tokens, dates, now.date()), now)
    _refuse_doubt(tokens, dates)
    if not dates:
        return None, None
    _check_refused_days(tokens, dates[0], now.date())
    if len(dates) == 1:
        (only,) = dates
        answers_end = not only.role and "end" in earlier.ask and "start" not in earlier.ask
        # Neither "the end of March" nor "the day after" says when a loan begins.
        no_start = only.day.day == Day.LAST or only.day == Day(offset=1, from_start=True)
        if only.role == "by" or (no_start and only.role != "end" and not answers_end):
            raise _Unclear("unclear_date", [only.token])
        return (None, only) if only.role == "end" or answers_end else (only, None)
    if dates[0].role == "end" and dates[1].role != "end":
        dates = dates[::-1]
    first, last = _sharing(dates[0], dates[-1], now.date())
    if len(dates) == 2 and last.role in ("end", "by"):
        return first, last
    # "Monday, Tuesday and Wednesday" is one period; "Monday and Thursday" is two.
    if any(token.tag in ("OR", "BUT") for token in tokens[dates[0].index : dates[-1].index]):
        raise _Unclear("unclear_date", [point.token for point in dates])
    days = [_one(first, now.date())]
    for point in [*dates[1:-1], last]:
        days.append(_one(point, now.date(), days[-1]))
    # Nor is "a laptop on Monday and a projector on Tuesday".
    between = tokens[dates[0].index : dates[-1].index]
    other_things = any(token.tag == "NOUN" and token.zone == "want" for token in between)
    if other_things or any(later - day != timedelta(1) for day, later in pairwise(days)):
        raise _Unclear("several_periods", [point.token for point in dates])
    return first, last


def _relevant(tokens: list[Token], dates: list[Point], today: date) -> list[Point]:
    """Leaves out dates that only repeat another, or that belong to the story around the loan."""
    dates = [point for point in dates if point.role or not _is_chatter(point)] or dates
    main = [point for point in dates if not point.incidental]
    if main and len(main) < len(dates):
        ends = [point for point in dates if point.incidental and point.role == "end"]
        starts = [point for point in dates if point.incidental and point.role == "start"]
        if len(main) == 1 and main[0].role == "end":
            main = [*(starts or [point for point in dates if point.incidental])[:1], *main]
        elif len(main) == 1 and ends and starts:
            main = [starts[0], ends[0], *main]
        elif len(main) == 1 and ends and ends[-1].index > main[0].index:
            # "on Thursday, I'm away until Wednesday" need not be about the loan.
            about_it = main[0].role or ends[-1].token.zone != "aside"
            main = [*main, ends[-1]] if about_it else main
        dates = main
    kept: list[Point] = []
    for point in dates:
        same = [other for other in kept if other.day.dates(today) == point.day.dates(today)]
        # "Monday to Monday" is a week, but "collect on Monday at 9, back on Monday at 5" is not.
        timed = tag_at(tokens, point.index + 1) == "TIME" and not point.day.which
        if (
            not same
            or (point.day.is_weekday and point.linked and not timed)
            or point.day.from_start
        ):
            kept.append(point)
        elif point.role == "end" and same[0].role != "end":
            kept.append(replace(point, day=Day(offset=0, from_start=True)))
    return kept


def _is_chatter(point: Point) -> bool:
    return (point.day.offset or 0) < 0 or point.token.word in ("now", "الان", "الحين", "دلوقتي")


def _refuse_doubt(tokens: list[Token], dates: list[Point]) -> None:
    """Raises for "Monday or Tuesday", "every Friday", "around the 5th" and stray date words."""
    if dates and (words := moving_the_start(tokens)):
        raise _Unclear("unclear_date", words)
    for point in dates:
        before = point.index - 1
        while tag_at(tokens, before) in ("ON", "THE", "SPAN", "DATED", "MAYBE"):
            before -= 1
        perhaps = any(t.tag == "MAYBE" or t.word == "يمكن" for t in tokens[before : point.index])
        alternative = (tag_at(tokens, before) == "OR" or perhaps) and point is not dates[0]
        # "each Monday" recurs; "one each on Monday" does not.
        on = tag_at(tokens, before + 1) == "ON" or not point.day.is_weekday
        on |= tag_at(tokens, before - 1) in ("OF", "NUM")
        inexact = tag_at(tokens, before) in ("VAGUE", "AFTER", "BEFORE", "" if on else "EACH")
        # "the Monday before Easter"
        anchored = tag_at(tokens, point.index + 1) in ("BEFORE", "AFTER")
        anchored &= point.day.is_weekday and tag_at(tokens, point.index - 1) == "THE"
        if alternative or anchored or (inexact and point.role != "end"):
            raise _Unclear("unclear_date", [tokens[before], point.token])
    for index, token in enumerate(tokens):
        counts_back = (
            token.tag == "LENGTH" and token.value.days and tag_at(tokens, index + 1) == "BEFORE"
        )
        if counts_back or (token.tag == "VAGUE" and "before" in token.word):
            raise _Unclear("unclear_date", tokens[index : index + 2])
        if token.zone not in ("want", "refused") or not dates:
            continue
        recurring = token.tag == "EACH" and tag_at(tokens, index + 1) in ("SPAN", "DATED")
        unused_month = token.tag == "MONTH" and not any(point.day.month for point in dates)
        excepted = token.tag == "EXCEPT" and tag_at(tokens, index + 1) == "DATE"
        if recurring or excepted or token.tag == "RECURRING":
            raise _Unclear("several_periods", [token])
        corrects = token.tag == "MONTH" and any(
            other.tag == "CORRECT" for other in tokens[max(index - 2, 0) : index]
        )
        if corrects or (unused_month and tag_at(tokens, index - 1) in ("IN", "OF", "BI", "FROM")):
            raise _Unclear("unclear_date", [token])
        if token.tag == "MONTHSPAN" and all(point.day.is_weekday for point in dates):
            raise _Unclear("unclear_date", [token])


def _check_refused_days(tokens: list[Token], first: Point, today: date) -> None:
    """Raises if "not this Thursday, the Thursday after" comes out as the day that it refuses."""
    for before, token in pairwise(tokens[: first.index]):
        refused = before.tag == "NOT" and token.tag == "DATE"
        if refused and token.value.dates(today) == first.day.dates(today):
            raise _Unclear("unclear_date", [before, first.token])


def _in_named_week(tokens: list[Token], dates: list[Point], now: datetime) -> list[Point]:
    """Puts weekdays in the week that the text names: "Mon-Wed next week"."""
    weeks = [(index, token) for index, token in enumerate(tokens) if token.tag == "WEEKSPAN"]
    weeks = [
        (index, token)
        for index, token in weeks
        if tag_at(tokens, index - 1) not in ("UNTIL", "TO")
        and (token.zone == "want" or _is_beside_a_date(tokens, index) or token.value)
    ]
    weekdays = [point for point in dates if point.day.is_weekday and point.day.which != "this"]
    if not weeks or not weekdays:
        return dates
    placed = {}
    for point in weekdays:
        _, week = min(weeks, key=lambda week: abs(week[0] - point.index))
        first_day = _first_day_of_week(now, is_arabic(week.word), weekdays[0].day.weekday)
        begins = now.date() - timedelta((now.weekday() - first_day) % 7 - 7 * week.value)
        placed[point.index] = replace(point, day=replace(point.day, week=begins))
    if len(weekdays) == 2 and len(weeks) == 1:
        start, end = (placed[point.index].day.dates(now.date()) for point in weekdays)
        if start >= end:
            # "Thursday to Tuesday next week": the week is only the nearer day's.
            farther = max(weekdays, key=lambda point: abs(weeks[0][0] - point.index))
            del placed[farther.index]
    return [placed.get(point.index, point) for point in dates]


def _is_beside_a_date(tokens: list[Token], index: int) -> bool:
    return any(token.tag == "DATE" for token in tokens[max(index - 2, 0) : index + 3])


def _first_day_of_week(now: datetime, arabic: bool, first_named: int | None) -> int:
    if arabic:
        return _SATURDAY if first_named == _SATURDAY else _SUNDAY
    territory = get_global("zone_territories").get(str(now.tzinfo))
    local = Locale.parse(f"und_{territory}").first_week_day if territory else _MONDAY
    return _MONDAY if local == _MONDAY and first_named != _SUNDAY else _SUNDAY


def _sharing(first: Point, last: Point, today: date) -> tuple[Point, Point]:
    """Each end of a range lends the other what it lacks: month, year, or the order of digits."""
    start, end = first.day, last.day
    if start.day is None or end.day is None:
        return first, last
    if start.swappable != end.swappable and start.month and end.month:
        start, end = (_ordered_like(start, end), _ordered_like(end, start))
    if not start.month and start.months_on is None and (end.month or end.months_on is not None):
        ends = end.dates(today)
        if len(ends) != 1:
            raise _Unclear("date_order" if ends else "no_such_date", [last.token], ends)
        # "28 to 3 March" begins in February; "20 to 15 March" is a slip.
        earlier_month = (start.day or 0) - ends[0].day >= 15
        month = ends[0].replace(day=1) - timedelta(1) if earlier_month else ends[0]
        start = replace(start, year=month.year, month=month.month)
    elif end.year and end.month and start.month and not start.year:
        start = replace(start, year=end.year - (start.month > end.month))
    return replace(first, day=start), replace(last, day=end)


def _ordered_like(day: Day, other: Day) -> Day:
    if not day.swappable:
        return day
    return day.swapped() if other.month_first else replace(day, swappable=False)


def _one(point: Point, today: date, start: date | None = None) -> date:
    options = point.day.dates(today, start)
    if len(options) == 1:
        return options[0]
    if not options:
        raise _Unclear("no_such_date", [point.token])
    raise _Unclear("date_order" if point.day.swappable else "unclear_date", [point.token], options)


def _check_length(length: Point | None, period: Period) -> None:
    """Raises if a stated length disagrees with the stated days, however they are counted."""
    if length and length.token.value.days and period.start and period.end:
        nights = (period.end - period.start).days
        days = length.token.value.days
        # Monday to Friday is also "a week".
        if days not in (nights, nights + 1) and (days % 7 or abs(days - nights) > 3):
            raise _Unclear("unclear_date", [length.token])


def _check_later_days(
    tokens: list[Token], first: Point, dates: list[Point], period: Period, today: date
) -> None:
    """Raises if the text goes on to a day soon after the only one: it may be the loan's last."""
    ends_that_day = any(point.role == "end" for point in points(tokens, "TIME"))
    if not period.end or ends_that_day or any(token.tag == "SAMEDAY" for token in tokens):
        return
    for point in dates:
        days = point.day.dates(today, period.end) if point.index > first.index else []
        repeats = point.day.weekday == period.end.weekday()
        if days and not repeats and timedelta(0) < days[0] - period.end < timedelta(7):
            raise _Unclear("no_end", [point.token], [period.end, days[0]])


def _implied_end(
    tokens: list[Token], first: Point | None, length: Point | None, period: Period, earlier: Reading
) -> date | None:
    if period.start and length and (months := length.token.value.months):
        # "a month" may be four weeks, thirty days or the calendar's.
        raise _Unclear("no_end", [length.token], [last_day_of_months(period.start, months)])
    if period.start is None or (length and not period.days):
        return None
    if period.days:
        if length and length.token.value.working and (5 - period.start.weekday()) % 7 < period.days:
            return None
        return period.start + timedelta(min(period.days, 3650) - 1)
    if earlier.end_date and earlier.end_date != earlier.start_date:
        return earlier.end_date if earlier.end_date >= period.start else None
    for question in earlier.questions:
        if end := question.data.get("ends", {}).get(period.start.isoformat()):
            return date.fromisoformat(end)
    if any(question.data.get("ranged") for question in earlier.questions):
        return None
    if _may_last_longer(tokens):
        return None
    ends_that_day = any(point.role in ("end", "by") for point in points(tokens, "TIME")) or any(
        token.tag == "SAMEDAY" or (token.tag == "LENGTH" and token.value.minutes)
        for token in tokens
    )
    return None if first and first.role == "start" and not ends_that_day else period.start


def _may_last_longer(tokens: list[Token]) -> bool:
    left_open = any(_leaves_it_open(tokens, at) for at in range(len(tokens)))
    return left_open or bool(moving_the_end(tokens))


def _leaves_it_open(tokens: list[Token], index: int) -> bool:
    """ "until further notice", "until mine is repaired", "for a few days"."""
    token = tokens[index]
    if token.word in ("through", "up to") and tag_at(tokens, index - 1) != "DATE":
        return False
    if token.tag == "UNTIL" and token.zone in ("want", "purpose"):
        following = [other.tag for other in tokens[index + 1 : index + 4]]
        return not {"TIME", "HALF", "SAMEDAY"} & set(following)
    if token.tag == "TO" and tag_at(tokens, index - 1) == "DATE":
        return tag_at(tokens, index + 1) in ("WEEKSPAN", "MONTHSPAN", "MONTH", "NUM", "OPEN")
    if token.tag == "SPAN" and token.value in ("week", "month", "fortnight"):
        return tag_at(tokens, index - 1) in ("WHOLE", "THE", "FOR", "DURING")
    if token.tag == "DURING":
        return tag_at(tokens, index + 1) not in ("LENGTH", "FROM", "SAMEDAY", "DATED")
    return token.tag == "OPEN" and token.zone != "signature"
