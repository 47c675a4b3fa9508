"""Each person's requests per minute, counted across every web process."""

import threading
import time
from collections import Counter

from django.conf import settings
from django.db import connection

DRAW = """
    INSERT INTO lendwright_allowance AS allowance (person_id, minute, drawn) VALUES (%s, %s, %s)
    ON CONFLICT (person_id) DO UPDATE SET
        minute = greatest(allowance.minute, excluded.minute),
        drawn = excluded.drawn
            + CASE WHEN allowance.minute >= excluded.minute THEN allowance.drawn ELSE 0 END
    RETURNING drawn
"""


class Purse:
    """Requests that this process has drawn from the shared allowance, a batch at a time."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.minute = 0
        self.left: Counter[int] = Counter()
        self.exhausted: set[int] = set()

    def spend(self, person_id: int, minute: int, limit: int) -> bool:
        with self.lock:
            if minute != self.minute:
                self.minute, self.left, self.exhausted = minute, Counter(), set()
            left, exhausted = self.left, self.exhausted
            if left[person_id]:
                left[person_id] -= 1
                return True
        if person_id in exhausted:
            return False
        batch = max(1, limit // 200)
        with connection.cursor() as cursor:
            cursor.execute(DRAW, [person_id, minute, batch])
            granted = min(batch, limit - (cursor.fetchone()[0] - batch))
        with self.lock:
            if granted <= 0:
                exhausted.add(person_id)
                return False
            left[person_id] += granted - 1
            return True


_purse = Purse()


def seconds_to_wait(person_id: int) -> int:
    """Count one request. Zero means that it is within the limit."""
    minute, second = divmod(int(time.time()), 60)
    limit = settings.REQUESTS_PER_MINUTE
    return 0 if limit is None or _purse.spend(person_id, minute, limit) else 60 - second
