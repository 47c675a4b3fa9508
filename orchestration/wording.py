"""Codes are stored; their sentences are looked up in the reader's language on display."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from django.utils.functional import Promise

Wording = str | Promise | Callable[[Mapping[str, Any]], str]

_wordings: dict[str, Wording] = {}


def register(wordings: Mapping[str, Wording]) -> None:
    """Give each code a lazy `%(name)s` sentence, or a function of its data."""
    _wordings.update(wordings)


def say(code: str, data: Mapping[str, Any]) -> str:
    """Plain text, never markup. A code that nobody registered stands for itself."""
    wording = _wordings.get(code, code)
    if callable(wording):
        return wording(data)
    return str(wording) % defaultdict(str, data)
