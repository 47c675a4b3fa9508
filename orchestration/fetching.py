"""Running a statement that is run again and again, prepared, on Django's connection."""

import sys
from collections.abc import Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from psycopg import Cursor

MOST_CURSORS = 300


def fetch(sql: str, values: Sequence[Any] = (), using: str = DEFAULT_DB_ALIAS) -> list[Any]:
    """The rows. `sql` has a `%s` for each value.

    Each statement keeps its cursor, which keeps its adapters: finding those takes psycopg about
    as long as the rest of its work.
    """
    database = connections[using]
    database.validate_thread_sharing()
    database.close_if_health_check_failed()
    if (raw := database.connection) is None:
        database.ensure_connection()
        raw = database.connection
    cursors = vars(raw).setdefault("orchestration_cursors", {})
    if (cursor := cursors.get(sql)) is None:
        if len(cursors) >= MOST_CURSORS:
            cursors.clear()
        cursor = cursors[sql] = Cursor(raw)
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    threshold, raw.prepare_threshold = raw.prepare_threshold, 0
    try:
        # psycopg tells a repeated statement by its identity.
        wrap(cursor).execute(sys.intern(sql), values)
    finally:
        raw.prepare_threshold = threshold
    return cursor.fetchall()
