"""Django's database cache with one statement for a write, of which a sign-in makes ten."""

import base64
import pickle
import time
from typing import Any

from django.core.cache.backends import db
from django.core.cache.backends.base import DEFAULT_TIMEOUT

from orchestration.fetching import fetch

_WRITE = """
    INSERT INTO lendwright_cache AS kept (cache_key, value, expires)
    VALUES (%s, %s, coalesce(to_timestamp(%s::float8), '9999-01-01'))
    ON CONFLICT (cache_key) DO UPDATE SET value = excluded.value, expires = excluded.expires
    WHERE %s OR kept.expires < to_timestamp(%s::float8) RETURNING 1
"""


class DatabaseCache(db.DatabaseCache):
    """It never culls: a chore deletes what has expired."""

    def set(
        self, key: Any, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: Any = None
    ) -> None:
        self._write(key, value, timeout, version, replace=True)

    def add(
        self, key: Any, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: Any = None
    ) -> bool:
        return self._write(key, value, timeout, version, replace=False)

    def _write(self, key: Any, value: Any, timeout: Any, version: Any, *, replace: bool) -> bool:
        key = self.make_and_validate_key(key, version)
        text = base64.b64encode(pickle.dumps(value, self.pickle_protocol)).decode()
        expires = self.get_backend_timeout(timeout)
        return bool(fetch(_WRITE, [key, text, expires, replace, time.time()]))
