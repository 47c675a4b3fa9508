"""HTTP for the contract, the page and the control API."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from lendwright.sample_service import page
from lendwright.sample_service.service import (
    Answer,
    Service,
    Write,
    booking_fields,
    instant,
    problem,
)
from lendwright.sample_service.store import Json

LARGEST_BODY = 1024 * 1024


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, port: int, service: Service) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.service = service


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def respond(self) -> None:
        with suppress(ConnectionError):
            try:
                answer = self._answer()
            except (ValueError, RecursionError) as error:
                answer = problem(400, str(error))
            if answer:
                self._send(answer)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, format: str, *args: Any) -> None:
        """The page shows each request; a line for each would bury the desk's own log."""

    def _answer(self) -> Answer | None:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= LARGEST_BODY:
            return problem(413, "The body is too large.")
        self._body = self.rfile.read(length)
        # There is no sign-in, so another site's page must not be able to post here.
        if self.headers.get("Origin") not in {None, f"http://{self.headers.get('Host')}"}:
            return problem(403, "Requests from other sites are refused.")

        url = urlsplit(self.path)
        service = self.server.service
        match self.command, [unquote(part) for part in url.path.split("/")[1:]]:
            case _, ["bookings", *rest]:
                return self._contract(rest, dict(parse_qsl(url.query)))
            case "GET", [""]:
                return page.whole(service)
            case "GET", ["activity"]:
                return page.activity(service)
            case "GET", [name] if name in page.ASSETS:
                return page.asset(name)
            case "POST", ["switches", name] if name in page.SWITCHES:
                return page.flip(service, name)
            case "PATCH", ["control"]:
                with service.store.lock:
                    service.switches.update(self._json())
            case "POST", ["control", "release"]:
                service.release()
            case "GET", ["control", "history"]:
                accepted, bookings = service.store.history(), service.store.bookings()
                return Answer(
                    200, {"accepted": accepted, "bookings": bookings, "requests": service.requests}
                )
            case "GET", ["control"]:
                pass
            case _:
                return problem(404, "There is nothing here.")
        return Answer(200, service.switches.as_json() | {"in_flight": service.in_flight()})

    def _contract(self, path: list[str], query: dict[str, str]) -> Answer | None:
        service, switches = self.server.service, self.server.service.switches
        key = self.headers.get("Idempotency-Key", "").strip('"')
        if switches.token and self.headers.get("Authorization") != f"Bearer {switches.token}":
            return problem(401, "The token is missing or wrong.")
        match self.command, path:
            case "GET", [] if "key" in query:
                action, key = "look_up", query["key"]
            case "GET", []:
                action = "list"
            case "POST", []:
                action = "book"
            case "PUT", [_]:
                action = "change"
            case "DELETE", [_]:
                action = "cancel"
            case _:
                return problem(405, "This is not part of the contract.")

        if switches.down:
            service.note(action, key, "down")
            return problem(503, "The booking service is down.")
        if action == "look_up":
            return service.look_up(key)
        if action == "list":
            return service.listing(instant(query.get("ends_after", "1970-01-01T00:00Z")))
        if not key:
            return problem(400, "The Idempotency-Key header is missing.")
        fields = {} if action == "cancel" else booking_fields(self._json())
        return service.write(Write(action, key, "".join(path), fields))

    def _json(self) -> Json:
        body = json.loads(self._body)
        if not isinstance(body, dict):
            raise ValueError("The body must be a JSON object.")
        return body

    def _send(self, answer: Answer) -> None:
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        kind = "application/json" if answer.status < 400 else "application/problem+json"
        headers = {
            "Content-Type": kind,
            "Content-Length": str(len(body)),
            "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
            "Cache-Control": "no-store",
        }
        self.send_response(answer.status)
        for name, value in (headers | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
