"""Django's PostgreSQL backend, with the private cluster on demand and a pool that heals."""

import select
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.db.backends.postgresql import base
from psycopg import Connection
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg_pool import ConnectionPool, PoolTimeout

PREPARED_STATEMENTS = 500
BUSY_WAITS = 5


class UtcLoader(Loader):
    """Sessions are in UTC. Django's own loader parses in Python, which is ten times slower."""

    timezone = UTC

    def load(self, data: Buffer) -> datetime:
        return datetime.fromisoformat(str(data, "ascii"))


class DatabaseWrapper(base.DatabaseWrapper):
    pool: ConnectionPool | None

    def get_connection_params(self) -> dict[str, Any]:
        if settings.PRIVATE_CLUSTER:
            settings.PRIVATE_CLUSTER.hold()
        parameters = super().get_connection_params()
        parameters["context"].register_loader("timestamptz", UtcLoader)
        return parameters

    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        """Skip connections that died in the pool.

        The pool's own check costs a round trip each time, and after a restart it sleeps longer
        for every dead connection that it meets.
        """
        connection = self._take(conn_params)
        while self.pool and _was_hung_up_on(connection):
            connection.close()
            self.pool.putconn(connection)
            connection = self._take(conn_params)
        connection.prepared_max = PREPARED_STATEMENTS
        return connection

    def _take(self, conn_params: dict[str, Any]) -> Connection:
        """Fail soon, in the server's own words, if it is down. Wait on if it is only busy."""
        for _ in range(BUSY_WAITS):
            try:
                return super().get_new_connection(conn_params)
            except PoolTimeout:
                Connection.connect(**conn_params).close()
        return super().get_new_connection(conn_params)


def _was_hung_up_on(connection: Connection) -> bool:
    """The server says nothing to an idle connection except goodbye."""
    waiting = select.poll()
    waiting.register(connection.fileno(), select.POLLIN)
    return bool(waiting.poll(0))
