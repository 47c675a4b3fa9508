"""Reads a request in plain words. A reading only ever proposes: it cannot approve or book."""

from datetime import datetime

from loans.reading.schema import Reading


async def read_request(text: str, *, now: datetime, earlier: Reading | None = None) -> Reading:
    """`now` is in the desk's time zone. With `earlier`, the text answers or corrects that reading.

    Raises ValidationError for empty or overlong text, and nothing because a model is down.
    """
    # The settings import this package before Django is ready.
    from loans.reading.readers import read

    return await read(text, now, earlier)
