"""Dates and times as people say them, and the calendar dates that they may mean."""

from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import ClassVar


@dataclass(frozen=True)
class Length:
    """With no months, days or minutes, a length that names no exact end: a week and a half."""

    months: int = 0
    days: int = 0
    minutes: int = 0
    # Weekends differ between desks, so these are not counted across one.
    working: bool = False


@dataclass(frozen=True)
class Clock:
    hour: int
    minute: int = 0
    half: str | None = None
    # "07:00" is on the 24-hour clock; "7:00" may be either.
    padded: bool = False

    @property
    def is_settled(self) -> bool:
        return bool(self.half) or self.padded or self.hour > 12

    def minutes(self, half: str | None = None) -> int:
        """Since midnight. A bare hour is taken to be in the working day."""
        hour, half = self.hour, self.half or half
        if half == "midday":
            half = "am" if hour in (10, 11) else "pm"
        if hour <= 12 and half:
            hour = hour % 12 + (12 if half == "pm" else 0)
        elif hour < 7 and not self.padded:
            hour += 12
        return hour * 60 + self.minute


@dataclass(frozen=True)
class Day:
    LAST: ClassVar[int] = -1

    year: int | None = None
    month: int | None = None
    day: int | None = None
    months_on: int | None = None
    # Written in digits that also make a date with day and month swapped.
    swappable: bool = False
    month_first: bool = False
    weekday: int | None = None
    # "this", "next", "coming" or "after next".
    which: str = ""
    # The first day of the week that was named with the weekday.
    week: date | None = None
    # The "second" of "the second Monday in May".
    nth: int | None = None
    offset: int | None = None
    # "two days later" counts from the loan's start when it names the end.
    from_start: bool = False

    @classmethod
    def from_digits(cls, first: int, second: int, year: int | None) -> "Day":
        if second > 12 >= first:
            return cls(year, month=first, day=second, month_first=True)
        return cls(year, month=second, day=first, swappable=first <= 12 and first != second)

    @property
    def is_weekday(self) -> bool:
        return self.weekday is not None and (self.day, self.month, self.offset) == (None,) * 3

    def swapped(self) -> "Day":
        return replace(self, month=self.day, day=self.month, swappable=False)

    def dates(self, today: date, start: date | None = None) -> list[date]:
        """Every date that this may mean: as a loan's end if `start` is given."""
        if self.is_weekday:
            return self._weekdays(today, start)
        if self.offset is not None:
            base = start if start and self.from_start else today
            found = [base + timedelta(min(self.offset, 3650))]
        else:
            readings = [self, self.swapped()] if self.swappable else [self]
            found = [day for reading in readings if (day := reading._occurrence(today, start))]
        return [day for day in found if self.weekday in (None, day.weekday())]

    def _weekdays(self, today: date, start: date | None) -> list[date]:
        def first_from(day: date) -> date:
            return day + timedelta(((self.weekday or 0) - day.weekday()) % 7)

        week = timedelta(7)
        if self.week:
            return [first_from(self.week)]
        coming = first_from(today + timedelta(1))
        if self.which == "after next":
            return [coming + week]
        if start:
            end = first_from(start + timedelta(1))
            return [end + week if self.which == "next" and _in_one_week(end, today) else end]
        if self.weekday == today.weekday() and self.which in ("", "this"):
            return [today] if self.which else [today, coming]
        # Said on a Monday, "next Friday" is this week's to some and next week's to others.
        if self.which == "next" and _in_one_week(coming, today):
            return [coming, coming + week]
        return [coming]

    def _occurrence(self, today: date, start: date | None) -> date | None:
        if self.months_on is not None:
            return self._in(*_month_after(today, self.months_on))
        if self.month and self.year:
            return self._in(self.year, self.month)
        base = start or today
        if self.month:
            months = [(base.year + step, self.month) for step in range(2)]
        else:
            months = [_month_after(base, step) for step in range(2)]
        found = [day for month in months if (day := self._in(*month))]
        # "20 to 15 March" is a slip, and not a loan of a year or a month.
        if (
            start
            and found
            and timedelta(0) < start - found[0] < timedelta(60 if self.month else 15)
        ):
            return found[0]
        return next((day for day in found if day >= base), None)

    def _in(self, year: int, month: int) -> date | None:
        with suppress(ValueError, IndexError):
            first_weekday, days = monthrange(year, month)
            day = days if self.day == self.LAST else self.day
            if self.nth:
                matching = range(1 + ((self.weekday or 0) - first_weekday) % 7, days + 1, 7)
                day = matching[self.nth if self.nth == self.LAST else self.nth - 1]
            return date(year, month, day or 0) if year < 9000 else None
        return None


def last_day_of_months(start: date, months: int) -> date:
    """The first day counts, as it does in "three days": a month from 7 March ends on 6 April."""
    year, month = _month_after(start, min(months, 120))
    days = monthrange(year, month)[1]
    return date(year, month, min(start.day, days)) - timedelta(start.day <= days)


def _in_one_week(day: date, today: date) -> bool:
    """Sunday ends the week for some and begins it for others, so it shares it with no day."""
    return day.weekday() != 6 and day.isocalendar()[:2] == today.isocalendar()[:2]


def _month_after(day: date, months: int) -> tuple[int, int]:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return year, month + 1
