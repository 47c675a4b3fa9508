"""Two requests at a time. Each query hands the interpreter to another thread, so more do less."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Semaphore

# A request that has waited this long is behind slow ones, and goes in beside them.
PATIENCE_SECONDS = 0.1

_places = Semaphore(2)


@contextmanager
def turnstile() -> Iterator[None]:
    has_place = _places.acquire(timeout=PATIENCE_SECONDS)
    try:
        yield
    finally:
        if has_place:
            _places.release()
