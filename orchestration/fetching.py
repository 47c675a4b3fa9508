"""Running a statement that is run again and again, prepared, on Django's connection."""

from collections.abc import Sequence
from typing import Any, Self

from django.db import DEFAULT_DB_ALIAS, connections
from psycopg import RawCursor

MOST_CURSORS = 300


class _Kept(RawCursor[Any]):
    """One statement's cursor. Parsing the text and finding adapters is half of psycopg's work."""

    text = ""

    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        self.text = self.text or query % tuple(f"${n + 1}" for n in range(len(params)))
        # Django switches preparing off by default, and planning these costs more than a run.
        threshold, self.connection.prepare_threshold = self.connection.prepare_threshold, 0
        try:
            return super().execute(self.text, params)
        finally:
            self.connection.prepare_threshold = threshold


def fetch(sql: str, values: Sequence[Any] = ()) -> list[Any]:
    """The rows. `sql` has a `%s` for each value."""
    return execute(sql, values).fetchall()


def execute(sql: str, values: Sequence[Any]) -> RawCursor[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    database.validate_thread_sharing()
    database.close_if_health_check_failed()
    if (raw := database.connection) is None:
        database.ensure_connection()
        raw = database.connection
    cursors = vars(raw).setdefault("orchestration_cursors", {})
    if (cursor := cursors.get(sql)) is None:
        if len(cursors) >= MOST_CURSORS:
            cursors.clear()
        cursor = cursors[sql] = _Kept(raw)
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    wrap(cursor).execute(sql, values)
    return cursor
