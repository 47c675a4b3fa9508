"""Conditions on an approval. They are stored as JSON, with times in ISO 8601."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from approvals.dates import when

TIMES = ("valid_until", "latest_return")


def check_times(**times: datetime | None) -> None:
    """Times near the ends of the calendar overflow when they are shown in another zone."""
    for name, time in times.items():
        if time and not 2000 <= time.year < 2200:
            raise ValidationError({name: _("Check the year of this date.")})


def time_of(conditions: Mapping[str, Any], name: str) -> datetime | None:
    value = conditions.get(name)
    return datetime.fromisoformat(value) if isinstance(value, str) else value


def stored(conditions: Mapping[str, Any]) -> dict[str, str]:
    """Only what is set. Times may be given as datetimes."""
    given = {name: value for name, value in conditions.items() if value}
    times = {name: time for name in TIMES if (time := time_of(given, name))}
    check_times(**times)
    text = {"text": given["text"]} if "text" in given else {}
    return text | {name: time.astimezone(UTC).isoformat() for name, time in times.items()}


def parsed(conditions: Mapping[str, str]) -> dict[str, Any]:
    return {
        **conditions,
        **{name: time_of(conditions, name) for name in TIMES if name in conditions},
    }


def strictest(first: Mapping[str, str], second: Mapping[str, str]) -> dict[str, str]:
    texts = dict.fromkeys(each["text"] for each in (first, second) if "text" in each)
    times = {
        name: min(filter(None, [time_of(first, name), time_of(second, name)]), default=None)
        for name in TIMES
    }
    return stored({"text": "\n".join(texts), **times})


def describe(conditions: Mapping[str, str]) -> list[str]:
    """A sentence for each condition, in the reader's language and time zone."""
    sentences = {
        "valid_until": _("The approval is valid until %(time)s."),
        "latest_return": _("To be returned by %(time)s at the latest."),
    }
    described = [conditions["text"]] if "text" in conditions else []
    for name, sentence in sentences.items():
        if time := time_of(conditions, name):
            described.append(sentence % {"time": when(time)})
    return described
