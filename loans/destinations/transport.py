"""One HTTP exchange, with each failure put in its class."""

import asyncio
import ssl
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple

import httpx
import orjson

from loans.destinations.config import DestinationConfig
from orchestration import Denied, Invalid, Unavailable, Unknown
from orchestration.smtp import quote_peer

LARGEST_REPLY = 1024 * 1024
LARGEST_LISTING = 64 * LARGEST_REPLY
LONGEST_RETRY_AFTER = 86400


class Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    content: bytes


class Server:
    def __init__(self, config: DestinationConfig) -> None:
        self.url = str(config.url).rstrip("/")
        self.timeout = config.timeout
        self._headers = {"User-Agent": "Lendwright", "Accept-Encoding": "identity"}
        self._secrets: list[str] = []
        if config.token:
            self._secrets = [config.token.get_secret_value()]
            self._headers["Authorization"] = f"Bearer {self._secrets[0]}"
        elif config.password is not None:
            password = config.password.get_secret_value()
            pair = b64encode(f"{config.username}:{password}".encode()).decode()
            self._secrets = [pair, password]
            self._headers["Authorization"] = f"Basic {pair}"

    async def call(
        self, method: str, path: str, *, limit: int = LARGEST_REPLY, **request: Any
    ) -> Reply:
        # A connection of its own: a kept one that had gone stale would turn a plain outage into
        # an unknown outcome. No redirect or ambient proxy either, as each may repeat a request.
        client = httpx.AsyncClient(
            headers=self._headers,
            verify=_trusted_authorities(),
            trust_env=False,
            follow_redirects=False,
            # Connecting and the TLS handshake each get this long, and must give up before the
            # deadline below, which can only report an unknown outcome.
            timeout=httpx.Timeout(None, connect=self.timeout * 0.45),
        )
        try:
            # httpx's own timeouts are per read, so a reply that drips would outlast them.
            async with (
                asyncio.timeout(self.timeout),
                client,
                client.stream(method, self.url + path, **request) as response,
            ):
                content = bytearray()
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > limit:
                        raise Unknown(f"The reply is larger than {limit} bytes.")
                return Reply(response.status_code, response.headers, bytes(content))
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            cause = self.quote(str(error)) or "timed out"
            raise Unavailable(f"No connection could be made: {cause}.") from None
        except TimeoutError:
            raise Unknown(f"No complete reply came within {self.timeout:g} seconds.") from None
        except (httpx.HTTPError, OSError) as error:
            raise Unknown(f"The reply was lost or broken ({type(error).__name__}).") from None

    def failure(self, reply: Reply) -> Exception:
        """The class of a reply that is not the success that was hoped for."""
        words = self.quote(_explanation(reply))
        message = f"The destination answered {reply.status}" + (f": {words}" if words else ".")
        match reply.status:
            case 401 | 403:
                return Denied(message)
            case 400 | 422:
                return Invalid(message)
            case 429:
                return Unavailable(message, retry_after=_retry_after(reply))
        unknown = Unknown(message)
        unknown.retry_after = _retry_after(reply)
        return unknown

    def quote(self, text: str) -> str:
        return quote_peer(text, *self._secrets)


@cache
def _trusted_authorities() -> ssl.SSLContext:
    """The system's, so that an organisation's own authority works. Loading them is slow."""
    return ssl.create_default_context()


def _explanation(reply: Reply) -> str:
    with suppress(orjson.JSONDecodeError):
        match orjson.loads(reply.content):
            case {"detail": str(words)} | {"message": str(words)} | {"error": str(words)}:
                return words
    if "html" in reply.headers.get("Content-Type", ""):
        return ""
    return reply.content.decode(errors="replace")


def _retry_after(reply: Reply) -> float | None:
    """The header holds seconds or a date."""
    value = reply.headers.get("Retry-After", "").strip()
    try:
        if value.replace(".", "", 1).isdecimal():
            seconds = float(value)
        else:
            seconds = (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError, OverflowError):
        return None
    return min(max(seconds, 0), LONGEST_RETRY_AFTER)
