"""What an application adds to the console, from a `console` module of its own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from django.utils.module_loading import autodiscover_modules

from orchestration.models import Operation

if TYPE_CHECKING:
    from approvals.console.cases import Queue


@dataclass(frozen=True)
class Application:
    # Cases that wait in the application's own tables, with no run, review or operation open.
    queues: Sequence["Queue"] = ()
    # Destinations that can be disabled before anything has been sent to them.
    destinations: Callable[[], Iterable[str]] = tuple
    # What each finding means for this operation, by verdict; nothing if it is not ours.
    consequences: Callable[[Operation], dict[str, str]] = lambda operation: {}


_applications: list[Application] = []


def register(application: Application) -> None:
    _applications.append(application)


@cache
def applications() -> list[Application]:
    autodiscover_modules("console")
    return _applications
