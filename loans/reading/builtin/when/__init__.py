"""The grammars of dates, lengths and times. They find them; period.py decides what they mean."""

from loans.reading.builtin.when import bare_numbers, clock, dates, idioms, lengths, weekdays

# Each works on what the earlier ones leave: a number is bare only if none of them has used it.
GRAMMARS = (
    idioms.grammar,
    dates.grammar,
    lengths.grammar,
    clock.grammar,
    bare_numbers.grammar,
    weekdays.grammar,
)
