"""Tags for units that come without one."""

from collections.abc import Iterable, Iterator
from itertools import count

MAX_POOL = 10_000
PREFIX = "LW-"


def fresh_tags(taken: Iterable[str]) -> Iterator[str]:
    used = {tag.upper() for tag in taken}
    return (tag for number in count(1) if (tag := f"{PREFIX}{number:05}") not in used)
