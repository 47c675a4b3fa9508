"""A real SMTP server on loopback."""

from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.support.ports import free_port


class MailServer:
    """Put "lose_reply" or an SMTP reply in `after_data` or `after_recipient` to fail the next."""

    def __init__(self, **options):
        self.port = free_port()
        self.table = {"host": "127.0.0.1", "port": self.port, "sender": "Desk <desk@example.org>"}
        self.messages = []
        self.after_recipient = []
        self.after_data = []
        self._options = options
        self._controller = None

    def start(self):
        self._controller = Controller(
            self, "127.0.0.1", self.port, ready_timeout=30, server_hostname="mail", **self._options
        )
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
            self._controller = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.after_recipient:
            return self._fail(server, self.after_recipient.pop(0))
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        fault = self.after_data.pop(0) if self.after_data else None
        if fault in {None, "lose_reply"}:
            self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return self._fail(server, fault) if fault else "250 Queued"

    def _fail(self, server, fault):
        if fault == "lose_reply":
            server.transport.abort()
        return fault


@pytest.fixture
def mail_server(settings):
    """Started, and named in the settings."""
    server = MailServer()
    server.start()
    settings.ORCHESTRATION_MAIL = server.table
    yield server
    server.stop()
