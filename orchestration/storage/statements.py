"""Running the engine's prepared statements, on Django's connection or on one of its own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from typing import Any

import orjson
import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from psycopg import generators
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGresult

from orchestration.fetching import execute

# A plan is made once, perhaps while the tables are empty, and has to stay right as they grow.
_SESSION = """
    SET plan_cache_mode = force_generic_plan; SET jit = off; SET enable_seqscan = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_bitmapscan = off;
    SET lock_timeout = '5s'; SET statement_timeout = '60s';
    SET idle_in_transaction_session_timeout = '10s'; SET client_encoding = 'UTF8';
    SET default_transaction_isolation = 'read committed'
"""


class Statement:
    def __init__(self, text: str) -> None:
        self.text = text
        self._for_django = text.replace("%", "%%").replace("$1", "%s", 1)
        self.name = f"orchestration_{blake2b(text.encode(), digest_size=8).hexdigest()}".encode()

    def __call__(self, argument: Any) -> Any:
        """Run in the caller's transaction, if there is one. None if it gives no row."""
        return _value(execute(self._for_django, [orjson.dumps(argument).decode()]).pgresult)


def _value(result: PGresult | None) -> Any:
    found = result.get_value(0, 0) if result and result.ntuples else None
    return found and orjson.loads(found)


class Line:
    """A connection that one of the engine's threads keeps, and opens again after a failure.

    It calls libpq directly, which gives up the interpreter's lock once per statement. psycopg's
    cursor does so several times, and each time has to wait for a busy event loop to give it back.
    """

    def __init__(self) -> None:
        self._connection: psycopg.Connection[Any] | None = None
        self._prepared: set[bytes] = set()

    @property
    def is_open(self) -> bool:
        return self._connection is not None

    def _open(self) -> psycopg.Connection[Any]:
        if self._connection is None:
            defaults = {"connect_timeout": 5, "keepalives_idle": 15, "tcp_user_timeout": 30_000}
            stated = connections[DEFAULT_DB_ALIAS].get_connection_params()
            parameters: dict[str, Any] = defaults | stated
            self._connection = psycopg.connect(**parameters, autocommit=True)
            self._prepared = set()
            self._checked(self._connection.pgconn.exec_(_SESSION.encode()))
        return self._connection

    def _checked(self, result: PGresult) -> PGresult:
        if result.status in (ExecStatus.TUPLES_OK, ExecStatus.COMMAND_OK):
            return result
        error = error_from_result(result)
        # An error with no code comes from libpq, not the server: the connection has failed.
        if error.sqlstate is None or (self._connection and self._connection.closed):
            raise psycopg.OperationalError(str(error))
        raise error

    def __call__(
        self, statement: Statement, argument: Any, meanwhile: Callable[[], None] | None = None
    ) -> Any:
        """`meanwhile` is called once the statement is sent, while the server works on it."""
        try:
            connection = self._open()
            server = connection.pgconn
            if statement.name not in self._prepared:
                self._checked(server.prepare(statement.name, statement.text.encode()))
                self._prepared.add(statement.name)
            if meanwhile is None:
                result = server.exec_prepared(statement.name, [orjson.dumps(argument)])
            else:
                server.send_query_prepared(statement.name, [orjson.dumps(argument)])
                connection.wait(generators.send(server))
                meanwhile()
                result = connection.wait(generators.fetch_many(server))[-1]
            return _value(self._checked(result))
        except psycopg.Error:
            self.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            server = self._open().pgconn
            self._checked(server.exec_(b"BEGIN"))
            yield
            self._checked(server.exec_(b"COMMIT"))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
