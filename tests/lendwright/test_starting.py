from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from celery import bootsteps
from django.db import connection
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError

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


@pytest.fixture
def app():
    from lendwright.celery import app

    yield app
    # Or this process would tell that broker of every run that a later test starts.
    app.conf.broker_url = None


def test_a_worker_that_loses_the_broker_as_it_opens_a_channel_connects_again(app):
    consumer_class = import_string(app.conf.worker_consumer.replace(":", "."))
    consumer = consumer_class(None, app=app, pool=Mock(num_processes=1), controller=Mock())
    starts = []

    def start(_):
        starts.append(1)
        if len(starts) == 1:
            raise OperationalError("terminating connection")
        consumer.blueprint.state = bootsteps.CLOSE

    consumer.blueprint.start = start
    consumer.start()
    assert len(starts) == 2
