"""Celery's default broker: a pgmq queue in the desk's own database."""

from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction
from kombu.transport import pgmq
from pgmq import PGMQueue
from pgmq.base import PGMQConfig
from pgmq.install import get_embedded_install_sql
from psycopg.conninfo import make_conninfo
from psycopg_pool import ConnectionPool

QUEUE = "celery"


def install() -> None:
    """Messages only hurry work along, so their table is not worth a write-ahead log."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('pgmq.meta'), to_regclass(%s)", [f"pgmq.q_{QUEUE}"])
        has_pgmq, has_queue = cursor.fetchone()
        if not has_pgmq:
            cursor.execute(get_embedded_install_sql())
        if not has_queue:
            cursor.execute("SELECT pgmq.create_unlogged(%s)", [QUEUE])
            cursor.execute("SELECT pgmq.enable_notify_insert(%s, 0)", [QUEUE])


@dataclass
class WholeAddress(PGMQConfig):
    """pgmq rebuilds an address from five of its parts, which loses `sslmode` and quoting."""

    address: str = ""

    @property
    def dsn(self) -> str:
        return self.address


class Channel(pgmq.Channel):
    """`install` has made the queue and its trigger; making them again would lock the table."""

    def _new_queue(self, queue: str, **options: Any) -> None:
        if queue != QUEUE:
            super()._new_queue(queue, **options)

    def _maybe_enable_notify(self, queue: str, queue_name: str | None = None) -> None:
        # Only consumers get here. A publisher that listened would never read its notices.
        self.connection._register_notify_queue(self._queue_name(queue))


class Transport(pgmq.Transport):
    Channel = Channel
    client: Any

    def establish_connection(self) -> Any:
        """Each connection that died in the pool would cost one more of Celery's growing pauses."""
        if pool := self._get_pgmq_client().pool:
            pool.check()
        return super().establish_connection()

    def _create_pgmq_client(self) -> PGMQueue:
        address = make_conninfo(
            self.client.transport_options["conn_string"],
            connect_timeout=2,
            options="-c synchronous_commit=off -c statement_timeout=5s",
        )
        pool = ConnectionPool(
            address, min_size=1, max_size=2, timeout=2, reconnect_timeout=2, open=True
        )
        client = PGMQueue(conn_string=None, pool=pool, init_extension=False)
        client.config = WholeAddress(conn_string=None, address=address)
        client._own_pool = True
        return client
