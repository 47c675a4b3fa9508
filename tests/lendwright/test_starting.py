from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from lendwright import schema
from tests.support.waiting import eventually

CUT_OFF_WAITERS = """
    SELECT pg_terminate_backend(pid) FROM pg_locks
    WHERE locktype = 'advisory' AND NOT granted AND objid = %s
"""


def test_a_worker_that_loses_the_database_as_it_starts_checks_again(database, monkeypatch):
    surveys = []
    monkeypatch.setattr(schema, "survey", lambda: surveys.append(1) or ({"applied"}, set()))

    def cut_off():
        with connection.cursor() as cursor:
            cursor.execute(CUT_OFF_WAITERS, [schema.SCHEMA_LOCK])
            return cursor.fetchall()

    with ThreadPoolExecutor(1) as thread:
        with schema.exclusively():
            starting = thread.submit(schema.wait_until_current)
            eventually(cut_off)
        starting.result()
    assert surveys == [1]
