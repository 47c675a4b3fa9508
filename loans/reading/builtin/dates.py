"""The grammar of dates, lengths and times. It finds them; period.py decides what they mean."""

import re
from dataclasses import replace

from loans.reading.builtin.days import Clock, Day, Length
from loans.reading.builtin.tokens import Grammar, Match, Token

grammar = Grammar()

_THING = "NOUN|BRAND|QUALITY|HINT|PIECE|PAIR|TIMES"
_NOT_COUNTING = f"(?!{_THING}|SPAN|HALF|OCLOCK|PEOPLE|OF (THE|{_THING}))"
_THROUGH = "(TO|LI|UNTIL|DASH)"
_PAST = "((AND|EXCEPT) FRACTION)"
_MINUTES = {"minute": 1, "hour": 60}
_DAYS = {"day": 1, "workday": 1, "night": 1, "week": 7, "fortnight": 14}


def _day_number(token: Token) -> bool:
    return 1 <= token.value <= 31


def _replacing(match: Match, group: str, tag: str, value: object) -> list[Token]:
    """The match with one group of it made into a single token."""
    part = match[group]
    first = next(index for index, token in enumerate(match.tokens) if token is part[0])
    token = Token(tag, part[0].start, part[-1].end, part[0].word, value)
    return [*match.tokens[:first], token, *match.tokens[first + len(part) :]]


@grammar.rule("AND (?=UNTIL|TO|DURING)", "(?<=FROM|STARTING|TO|UNTIL|DURING|DATED) COMMA")
def _padding(match: Match) -> list[Token] | None:
    """ "من ١٠ وحتى ١٤" and "From: 17/11"."""
    return [] if match.has("AND") or match.tokens[0].word == ":" else None


@grammar.rule("(NUM|ORD)? (OF|FROM)? HIJRI")
def _hijri(match: Match) -> list[Token]:
    """Such a date depends on the sighting of the moon, so it is asked about."""
    return match.into("OPEN" if match.has("NUM", "ORD") else "PLAIN")


@grammar.rule("(ORD (SPAN|VAGUE)|SPAN ORD) (OF|IN|FROM)? SPAN? MONTH")
def _week_of_a_month(match: Match) -> list[Token] | None:
    return match.into("OPEN") if match.has("VAGUE") or match.value("SPAN") == "week" else None


@grammar.rule("HOLIDAY")
def _holiday(match: Match) -> list[Token]:
    month, day = divmod(match.value("HOLIDAY"), 100)
    return match.into("DATE", Day(month=month, day=day))


@grammar.rule("SPAN (?P<day>WEEKDAY|DIGITDATE|NUM|OFFSET)")
def _the_day_of(match: Match) -> list[Token] | None:
    """The "يوم" of "يوم الخميس" introduces a date, whatever number comes before it."""
    span, day = match.tokens
    introduces = span.word in ("يوم", "يومي", "ليله", "نهار") and span.ending != "two"
    if not introduces or day.word in ("واحد", "واحده"):
        return None
    return [Token("DATED", span.start, span.end), day]


@grammar.rule("OFFSET (WORD|PLAIN|HINT|QUALITY)")
def _named_day(match: Match) -> list[Token] | None:
    """ "اليوم التدريبي" is an occasion, and not today."""
    day, name = match.tokens
    named = day.word == "اليوم" and name.definite and name.word.endswith("ي")
    return match.into("EVENT") if named else None


@grammar.rule("FOR THE SPAN (?!AFTER|BEFORE)")
def _for_the_day(match: Match) -> list[Token] | None:
    span = match.tokens[-1]
    return match.into("SAMEDAY") if span.word == "day" and not span.ending else None


@grammar.rule("TONIGHT")
def _tonight(match: Match) -> list[Token]:
    return [*match.into("OFFSET", 0), *match.into("HALF", "pm")]


@grammar.rule("((OFFSET|WEEKDAY) AND)? AFTERIT")
def _and_after_it(match: Match) -> list[Token]:
    """ "بكرة وبعده"."""
    *day, last = match.tokens
    return [*day, replace(last, tag="NEXTDAY" if day else "PLAIN")]


@grammar.rule("(?<=WEEKDAY) NEXTDAY")
def _the_one_after(match: Match) -> list[Token] | None:
    """ "الأحد اللي بعده"."""
    return match.into("NEXT", "coming") if match.tokens[0].word.startswith("اللي") else None


@grammar.rule(
    "ARRIVE (?P<stay>ON? DATED? THE? (WEEKDAY|NUM|ORD|MONTH|OF|DIGITDATE|OFFSET)+) AND? DEPART"
)
def _stay(match: Match) -> list[Token]:
    """ "who arrives on Monday and leaves on Friday"."""
    first, last = match.tokens[0], match.tokens[-1]
    return [replace(first, tag="PICKUP"), *match["stay"], replace(last, tag="RETURN")]


@grammar.rule("ARRIVE|DEPART")
def _travel(match: Match) -> list[Token]:
    return match.into("PLAIN")


@grammar.rule("NEXTDAY", "THE SPAN AFTER (?!DATE|WEEKDAY|THE|NUM|ORD|OFFSET)")
def _next_day(match: Match) -> list[Token] | None:
    if match.value("SPAN") not in (None, "day"):
        return None
    if match.tokens[0].ending == "two":
        # "اليومين اللي بعده" may or may not include the day that they follow.
        return match.into("OPEN")
    return match.into("DATE", Day(offset=1, from_start=True))


@grammar.rule("OVERNIGHT")
def _overnight(match: Match) -> list[Token]:
    return match.into("LENGTH", Length(days=2))


@grammar.rule("OFFSET SPAN (?!OF|NUM)", "(?<!FOR|DURING) AN SPAN OFFSET")
def _a_week_later(match: Match) -> list[Token] | None:
    """The British "tomorrow week" and "a week today"."""
    if not any(token.word == "week" for token in match.tokens):
        return None
    return match.into("OFFSET", match.value("OFFSET") + 7)


@grammar.rule("(?<=WEEKDAY|OFFSET) SPAN")
def _night(match: Match) -> list[Token] | None:
    """ "Friday night", and the British "Friday week"."""
    word = match.tokens[0].word
    if word == "week" and not (match.following and match.following.tag == "OF"):
        return match.into("AFTERNEXT")
    return match.into("HALF", "pm") if word == "night" else None


@grammar.rule(
    "ORD WEEKDAY (OF|IN|FROM) SPAN? MONTH", "(PREVIOUS|LAST) WEEKDAY (OF|IN|FROM) SPAN? MONTH"
)
def _weekday_of_a_month(match: Match) -> list[Token]:
    nth = match.value("ORD") or Day.LAST
    return match.into(
        "DATE", Day(month=match.value("MONTH"), weekday=match.value("WEEKDAY"), nth=nth)
    )


@grammar.rule("PREVIOUS (WEEKDAY|SPAN)", "(WEEKDAY|SPAN) PREVIOUS")
def _past(match: Match) -> list[Token]:
    return match.into("OFFSET", -1) if match.has("WEEKDAY") else match.into("PLAIN")


@grammar.rule("DIGITDATE")
def _digits(match: Match) -> list[Token]:
    parts = re.findall(r"\d+", match.tokens[0].word)
    numbers = [int(part) for part in parts]
    if len(parts[0]) == 4:
        return match.into("DATE", Day(year=numbers[0], month=numbers[1], day=numbers[2]))
    year = numbers[2] + (2000 if numbers[2] < 100 else 0) if len(numbers) > 2 else None
    return match.into("DATE", Day.from_digits(numbers[0], numbers[1], year))


@grammar.rule("(?<!AT) CLOCK (?!HALF)")
def _dotted_date(match: Match) -> list[Token] | None:
    """ "15.03" is a date: nobody collects equipment at three minutes past."""
    day, _, month = match.tokens[0].word.partition(".")
    if month and 1 <= int(month) <= 12 and (int(month) % 5 or int(day) > 23):
        return match.into("DATE", Day.from_digits(int(day), int(month), None))
    return None


@grammar.rule("(NUM|ORD) (OF|FROM)? SPAN NUM")
def _numbered_month(match: Match) -> list[Token] | None:
    """ "15 شهر 3"."""
    day, month = match.values("NUM", "ORD")
    if match.value("SPAN") == "month" and month <= 12 and not match.tokens[-2].word.isascii():
        return match.into("DATE", Day(month=month, day=day))
    return None


@grammar.rule("(OF|FROM|BI)? SPAN MONTH")
def _month_of(match: Match) -> list[Token] | None:
    return match.tokens[-1:] if match.tokens[-2].word == "شهر" else None


@grammar.rule("(?<!NUM|ORD|OF) MONTH (NUM|ORD) (?=MONTH (NUM|ORD))")
def _month_first_range(match: Match) -> list[Token]:
    """The hyphen of "Mar 15-Apr 2" does not join 15 to April."""
    return [*match.tokens, replace(match.tokens[-1], tag="DASH")]


@grammar.rule(
    "(?P<day>NUM|ORD) (OF|FROM|SLASH|BI)? MONTH",
    "MONTH STOP? THE? (?P<day>NUM|ORD) (?!SPAN|HALF|OCLOCK)",
)
def _day_and_month(match: Match) -> list[Token] | None:
    (day,) = match["day"]
    if day.value > 99 or any(token.word == "from" for token in match.tokens):
        return None
    return match.into("DATE", Day(month=match.value("MONTH"), day=day.value))


@grammar.rule("STARTING (?=(TO|UNTIL) (ORD|NUM|DATE))")
def _first_of_a_range(match: Match) -> list[Token] | None:
    """ "من الأول إلى الثالث من أبريل"."""
    first = match.tokens[0].word in ("من اول", "من الاول")
    return [*match.into("FROM"), *match.into("ORD", 1)] if first else None


@grammar.rule("STARTING MONTH")
def _from_the_first(match: Match) -> list[Token] | None:
    if match.tokens[0].word not in ("من اول", "من بدايه", "from the start of"):
        return None
    return [match.tokens[0], *match.into("DATE", Day(month=match.value("MONTH"), day=1))]


@grammar.rule("LAST SPAN? (OF|FROM|IN)? MONTH", "LAST OF? THE? (THIS|NEXT)? SPAN NEXT?")
def _month_end(match: Match) -> list[Token] | None:
    if match.has("MONTH"):
        return match.into("DATE", Day(month=match.value("MONTH"), day=Day.LAST))
    if match.value("SPAN") == "month":
        return match.into("DATE", Day(months_on=int(match.has("NEXT")), day=Day.LAST))
    return match.into("PLAIN" if match.value("SPAN") == "day" else "OPEN")


@grammar.rule("WHOLE (SPAN? OF)? MONTH", "THE SPAN OF MONTH")
def _whole_month(match: Match) -> list[Token] | None:
    if match.value("SPAN") not in (None, "month"):
        return None
    first, last = (Day(month=match.value("MONTH"), day=day) for day in (1, Day.LAST))
    return [*match.into("DATE", first), *match.into("TO"), *match.into("DATE", last)]


@grammar.rule("(?<=NUM|ORD) (OF THE|FROM)? SPAN (?!NEXT|THIS)")
def _of_the_month(match: Match) -> list[Token] | None:
    definite = match.has("THE") or match.tokens[-1].definite
    return match.into("MONTHSPAN", 0) if definite and match.value("SPAN") == "month" else None


@grammar.rule("DATE (COMMA|DASH|SLASH)? NUM")
def _year(match: Match) -> list[Token] | None:
    day, year = match.value("DATE"), match.value("NUM")
    return match.into("DATE", replace(day, year=year)) if 1990 < year < 2100 else None


@grammar.rule("DATE (COMMA (NUM|ORD))+ COMMA? AND (NUM|ORD)")
def _days_in_a_row(match: Match) -> list[Token] | None:
    """ "March 10, 11 and 12"."""
    first, days = match.value("DATE").day, match.values("NUM", "ORD")
    if not first or days != list(range(first + 1, first + 1 + len(days))):
        return None
    return [match.tokens[0], replace(match.tokens[-2], tag="TO"), match.tokens[-1]]


@grammar.rule("(TO|LI|FOR) THE? NEXT (?=NUM SPAN)")
def _for_the_next(match: Match) -> list[Token]:
    return [*match.into("FROM"), *match.into("OFFSET", 0), *match.into("FOR")]


@grammar.rule("THE? SPAN AFTERNEXT", "(NEXT|THIS) SPAN", "THIS? SPAN (NEXT|THIS) (?!WEEKDAY|SPAN)")
def _named_span(match: Match) -> list[Token] | None:
    """ "next week", "الأسبوع القادم", "the week after next", "the next day"."""
    span = next(token for token in match.tokens if token.tag == "SPAN")
    trailing = match.tokens[-1].tag in ("NEXT", "THIS")
    if trailing and span.word.isascii():
        return None
    ahead = 2 if match.has("AFTERNEXT") else int(match.has("NEXT"))
    if span.value == "day":
        return match.into("DATE", Day(offset=ahead, from_start=bool(ahead)))
    if span.value in ("week", "month"):
        return match.into(span.value.upper() + "SPAN", ahead)
    return None


@grammar.rule("AT? (?P<hour>NUM|CLOCK) OCLOCK")
def _oclock(match: Match) -> list[Token]:
    return [*match.into("AT"), *match["hour"]]


@grammar.rule("FRACTION PAST NUM", "FRACTION TO NUM", "(?<!AND) FRACTION NUM (?!SPAN)")
def _spoken_clock(match: Match) -> list[Token] | None:
    if not match.tokens[0].word.isascii():
        return None
    minutes = match.value("NUM") * 60 + match.value("FRACTION") * (-1 if match.has("TO") else 1)
    return match.into("TIME", Clock(*divmod(minutes, 60)))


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
    f"LENGTH (OR LENGTH|OR? NUM {_NOT_COUNTING} (?!{_THROUGH})|OR (BUT|MORE|EXTEND))",
)
def _rough_length(match: Match) -> list[Token] | None:
    """ "2-3 days", "a week or so", "يومين ثلاثة"."""
    days, other = match.value("LENGTH").days, match.value("NUM")
    near = other is None or (other < days if match.tokens[0].tag == "NUM" else other == days + 1)
    return match.into("OPEN") if days and (near or match.has("OR")) else None


@grammar.rule("MAYBE (FOR|AN|PLAIN)* EXTEND")
def _perhaps_longer(match: Match) -> list[Token]:
    return match.into("OPEN")


@grammar.rule("(?<=WEEKDAY|OFFSET|DATE) AND (THE NEXT LENGTH|THE? LENGTH AFTER)")
def _and_the_days_after(match: Match) -> list[Token]:
    length = match.value("LENGTH")
    return match.into("LENGTH", replace(length, days=length.days and length.days + 1))


@grammar.rule(f"LENGTH (COMMA|DASH)* (CORRECT|NOT) (COMMA|DASH|CORRECT)* NUM {_NOT_COUNTING}")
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


@grammar.rule(
    f"(AT|SPAN) (?P<hour>NUM|ORD|CLOCK) {_PAST}? (IN? THE? BI? HALF)?",
    f"(?P<hour>NUM|ORD|CLOCK) {_PAST}? (IN THE|BI|IN|AT)? HALF",
    f"(?P<hour>NUM|ORD) {_PAST}",
    "(?P<hour>CLOCK)",
)
def _time(match: Match) -> list[Token] | None:
    if match.has("SPAN") and (match.value("SPAN") != "hour" or match.tokens[0].word.isascii()):
        return None
    clock = _clock(match["hour"][0])
    if clock is None:
        return None
    minutes = (match.value("FRACTION") or 0) * (-1 if match.has("EXCEPT") else 1)
    hour, minute = divmod(clock.hour * 60 + clock.minute + minutes, 60)
    return match.into("TIME", replace(clock, hour=hour, minute=minute, half=match.value("HALF")))


def _clock(token: Token) -> Clock | None:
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


@grammar.rule(
    f"(DATE|TIME) (COMMA|DASH)* CORRECT (COMMA|DASH|CORRECT)* (?P<new>NUM) {_NOT_COUNTING}"
)
def _corrected_number(match: Match) -> list[Token] | None:
    """ "on 15 March, sorry, 16", where there is no count to correct."""
    (number,), day = match["new"], match.value("DATE")
    recounts = any(token.word.startswith(("make", "خل", "اجعل")) for token in match.tokens)
    if recounts or match.follows("NUM") or not number.word.isdigit():
        return None
    if day is None:
        return _replacing(match, "new", "TIME", clock) if (clock := _clock(number)) else None
    return _replacing(match, "new", "DATE", Day(day=number.value)) if day.day else None


@grammar.rule("OFFSET")
def _relative_day(match: Match) -> list[Token]:
    return match.into("DATE", Day(offset=match.value("OFFSET")))


@grammar.rule(
    f"(?<!TIMES|COUNT) (?P<day>NUM|ORD) ({_THROUGH}|AND|OR|COMMA) DATED? (WEEKDAY)? THE? DATE",
    "(?P<day>NUM|ORD) (COMMA|AND) DATE",
    f"DATE {_THROUGH} (?P<day>NUM|ORD) (?=PIECE)",
    f"DATE ({_THROUGH}|AND|OR) DATED? (WEEKDAY)? THE? (?P<day>NUM|ORD) {_NOT_COUNTING} (?!WORD)",
)
def _day_of_the_same_month(match: Match) -> list[Token] | None:
    """The bare end of "16-18 November" and "May 17 to 21"."""
    (number,), other = match["day"], match.value("DATE")
    if other.day is None or not _day_number(number):
        return None
    if match.has("COMMA") and other.day - number.value != 1:
        return None
    return _replacing(match, "day", "DATE", Day(day=number.value))


@grammar.rule(
    f"(?P<hour>NUM|ORD) ({_THROUGH}|AND) TIME",
    f"TIME ({_THROUGH}|AND) (?P<hour>NUM|ORD) {_NOT_COUNTING}",
)
def _other_end_of_a_time(match: Match) -> list[Token] | None:
    clock = _clock(match["hour"][0])
    return _replacing(match, "hour", "TIME", clock) if clock else None


@grammar.rule(
    f"(?P<day>(THE|ON|DATED) THE? (NUM|ORD)) {_NOT_COUNTING} (?!WORD|EVENT|PLACE|COURSE)",
    f"(?P<day>ORD) {_NOT_COUNTING} (?!WORD|EVENT|PLACE|COURSE)",
    f"(?P<day>DATED NUM) {_NOT_COUNTING}",
    "(?P<day>NUM) (?=(OF|FROM)? MONTHSPAN)",
    f"WEEKDAY (?P<day>NUM) {_NOT_COUNTING} (?!{_THROUGH} (NUM|TIME)|AND NUM|WORD)",
    f"(?<!TIMES|COUNT) (?P<day>NUM) {_THROUGH} DATE",
    f"DATE MONTHSPAN? {_THROUGH} (?P<day>NUM) {_NOT_COUNTING}",
)
def _day_alone(match: Match) -> list[Token] | None:
    number = match["day"][-1]
    spelt = not number.word[0].isdigit()
    if not _day_number(number) or (spelt and (number.tag == "NUM" or not match.has("THE"))):
        return None
    if match.has("DATE") and match.value("DATE").day is None:
        return None
    return _replacing(match, "day", "DATE", Day(day=number.value))


@grammar.rule(f"(?P<first>NUM|ORD) (?P<link>{_THROUGH}|AND) (?P<last>NUM|ORD) {_NOT_COUNTING}")
def _hours(match: Match) -> list[Token] | None:
    """ "from 10 to 2" gives hours; with no other date, "from 15 to 18" gives days."""
    first, last = match["first"][0], match["last"][0]
    tag = "TIME"
    ends: list[Clock | Day | None] = [_clock(first), _clock(last)]
    if not match.elsewhere("DATE") and not match.elsewhere("WEEKDAY") and 12 < last.value <= 31:
        tag, ends = "DATE", [Day(day=first.value), Day(day=last.value)]
    if not all(ends):
        return None
    return [
        Token(tag, first.start, first.end, first.word, ends[0]),
        *match["link"],
        Token(tag, last.start, last.end, last.word, ends[1]),
    ]


@grammar.rule(f"(?<=UNTIL|BY) NUM {_NOT_COUNTING}")
def _until_an_hour(match: Match) -> list[Token] | None:
    return match.into("TIME", Clock(match.value("NUM"))) if match.value("NUM") <= 12 else None


@grammar.rule("DATE (OF|FROM)? MONTHSPAN")
def _day_of_a_named_month(match: Match) -> list[Token] | None:
    day = match.value("DATE")
    if day.day is None or day.month:
        return None
    return match.into("DATE", replace(day, months_on=match.value("MONTHSPAN")))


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
