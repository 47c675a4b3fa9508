"""A second booking service, written from the contract alone. Its answers are legal, but odd."""

import json
import threading
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from urllib.parse import parse_qs, urlsplit

SPELLINGS = [
    (5.5, "%Y-%m-%dT%H:%M:%S.000000000+05:30"),
    (0, "%Y-%m-%d %H:%M:%S+00"),
    (-8, "%Y-%m-%dT%H:%M:%S-0800"),
    (0, "%Y%m%dT%H%M%SZ"),
    (0, "%Y-%m-%dt%H:%M:%Sz"),
]


class OddService(ThreadingHTTPServer):
    """It offers look-ups and listings, and books a repeated key again."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/rooms/v2/"
        self.bookings, self.acted = [], []
        self.lock, self.spellings = threading.Lock(), cycle(SPELLINGS)
        # While it is failing, writes take effect and every answer is a 502.
        self.failing = False
        self.after_write = lambda: None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def write(self, method, number, key, body):
        with self.lock:
            if method == "POST":
                number = len(self.bookings)
                self.bookings.append({"id": number, "status": "active"})
            booking = self.bookings[int(number)]
            booking.update({"status": "cancelled"} if method == "DELETE" else json.loads(body))
            self.acted.append((key, booking))
        self.after_write()
        return self.show(booking)

    def search(self, query):
        if "key" in query:
            return [self.show(booking) for key, booking in self.acted if [key] == query["key"]]
        after = datetime.fromisoformat(query["ends_after"][0])
        return [self.show(b) for b in self.bookings if datetime.fromisoformat(b["ends_at"]) > after]

    def show(self, booking):
        shown = {"_links": {"self": None}, **booking, "units": booking["units"][::-1], "key": 1}
        for name in ("starts_at", "ends_at"):
            hours, spelling = next(self.spellings)
            # Rounded to the second, as some databases do.
            moment = datetime.fromisoformat(booking[name]) + timedelta(seconds=0.5)
            shown[name] = moment.astimezone(timezone(timedelta(hours=hours))).strftime(spelling)
        return shown


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def respond(self):
        service, url = self.server, urlsplit(self.path)
        assert url.path.startswith("/rooms/v2/bookings")
        if self.command == "GET":
            answer = {"next": None, "results": service.search(parse_qs(url.query))}
        else:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            key = json.loads(self.headers["Idempotency-Key"])
            answer = service.write(self.command, url.path.rpartition("/")[2], key, body)
        text = b"Bad gateway" if service.failing else json.dumps(answer, indent=1).encode()
        self.send_response(502 if service.failing else 200)
        self.send_header("Content-Type", "application/hal+json")
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(b"%x\r\n%s\r\n0\r\n\r\n" % (len(text), text))

    do_GET = do_POST = do_PUT = do_DELETE = respond

    def log_message(self, *_):
        pass
