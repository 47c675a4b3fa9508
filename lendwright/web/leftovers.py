"""Taking in the rest of a refused body, after the refusal has left.

Hanging up on a sender would reset the connection, and a proxy would report 502 instead.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, cast
from wsgiref.headers import Headers
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

# A body of one chunk has been sent by the time it is refused.
CHUNK = 16 * 1024
MOST_DISCARDED = 256 * 1024 * 1024


def discarding_leftovers(application: WSGIApplication) -> WSGIApplication:
    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_long = int(environ.get("CONTENT_LENGTH") or 0) > CHUNK
        if not is_long and "HTTP_TRANSFER_ENCODING" not in environ:
            return application(environ, start_response)
        content = _with_its_length(application, environ, start_response)
        return _then_discard(content, environ["wsgi.input"])

    return wrapped


def _with_its_length(
    application: WSGIApplication, environ: WSGIEnvironment, start_response: StartResponse
) -> bytes:
    """So that a sender who has stopped sending knows that the answer is complete."""
    started: list[Any] = []
    answer = application(environ, cast(StartResponse, lambda *head: started.extend(head)))
    try:
        content = b"".join(answer)
    finally:
        if close := getattr(answer, "close", None):
            close()
    headers = Headers(started[1])
    headers.setdefault("Content-Length", str(len(content)))
    start_response(started[0], headers.items())
    return content


def _then_discard(content: bytes, body: InputStream) -> Iterator[bytes]:
    yield content
    with suppress(OSError, RuntimeError):
        for _ in range(MOST_DISCARDED // CHUNK):
            if not body.read(CHUNK):
                break
