from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from loans.claims import merged
from loans.models import DeskRules
from loans.rules import day_period, rule_problems

LONDON = ZoneInfo("Europe/London")
WEEKDAYS = {str(day): ["09:00", "17:00"] for day in range(5)}


@pytest.fixture(autouse=True)
def in_london(settings):
    settings.LOANS_TIME_ZONE = "Europe/London"


def local(day, hour, month=3):
    return datetime(2027, month, day, hour, tzinfo=LONDON).astimezone(UTC)


def broken(start, end, **rules):
    return [found["code"] for found in rule_problems(start, end, [], DeskRules(**rules))]


def test_opening_hours_are_local_on_both_sides_of_a_clock_change():
    assert broken(local(26, 9), local(29, 17), opening_hours=WEEKDAYS) == []
    assert broken(local(26, 8), local(29, 18), opening_hours=WEEKDAYS) == ["loan.outside_hours"] * 2
    assert broken(local(26, 9), local(27, 12), opening_hours=WEEKDAYS) == ["loan.closed_day"]
    assert broken(local(26, 9), local(29, 9), closed_days=["2027-03-29"]) == ["loan.closed_day"]


def test_a_week_is_a_week_when_the_clocks_go_back():
    week = timedelta(days=7)
    assert broken(local(28, 9, 10), local(4, 9, 11), longest_loan=week) == []
    assert broken(local(28, 9, 10), local(4, 10, 11), longest_loan=week) == ["loan.too_long_a_loan"]


def test_the_latest_return_includes_its_day():
    term = {"latest_return": date(2027, 6, 30)}
    assert broken(local(1, 9), local(30, 23, 6), **term) == []
    assert broken(local(1, 9), local(1, 0, 7), **term) == ["loan.after_term"]


def test_whole_days_run_from_opening_to_closing_but_never_start_in_the_past():
    rules = DeskRules(opening_hours=WEEKDAYS)
    with time_machine.travel(local(26, 11), tick=False):
        assert day_period(date(2027, 3, 29), date(2027, 3, 30), rules) == (
            local(29, 9),
            local(30, 17),
        )
        assert day_period(date(2027, 3, 26), date(2027, 3, 26), rules) == (
            local(26, 11),
            local(26, 17),
        )


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 8))))
def test_merged_periods_cover_the_same_moments_without_touching(spans):
    periods = [(start, start + length) for start, length in spans]

    def moments(some):
        return {moment for start, end in some for moment in range(start, end)}

    joined = merged(periods)
    assert moments(joined) == moments(periods)
    assert all(first[1] < second[0] for first, second in pairwise(joined))
