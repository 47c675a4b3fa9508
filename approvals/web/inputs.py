"""Reading a browser's request, and the browser's own date and time pickers."""

from typing import Any

from django import forms
from django.http import HttpRequest

LONGEST_SEARCH = 200


def is_htmx(request: HttpRequest) -> bool:
    return request.headers.get("HX-Request") == "true"


def search_text(request: HttpRequest, name: str = "q") -> str:
    """PostgreSQL's text cannot hold NUL, so no stored text could match one."""
    return request.GET.get(name, "").replace("\0", "").strip()[:LONGEST_SEARCH]


class DateInput(forms.DateInput):
    input_type = "date"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%Y-%m-%d")


class TimeInput(forms.TimeInput):
    input_type = "time"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%H:%M")


class DateTimeInput(forms.DateTimeInput):
    input_type = "datetime-local"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%Y-%m-%dT%H:%M")
