import shutil

import pytest
from django.core.management import call_command
from django.db import connection, connections
from hypothesis import settings as hypothesis_settings

from tests.settings import CLUSTER, SCRATCH
from tests.support.database import empty_tables

pytest_plugins = [
    "tests.support.booking_service",
    "tests.support.cast",
    "tests.support.mail_server",
]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    """One private cluster per test process. Child processes find it through DATABASE_URL."""
    SCRATCH.mkdir(mode=0o711, exist_ok=True)
    CLUSTER.start("fsync=off", "max_connections=200")
    try:
        with django_db_blocker.unblock():
            call_command("migrate", verbosity=0)
        yield
    finally:
        connections.close_all()
        connection.close_pool()
        CLUSTER.stop()
        shutil.rmtree(SCRATCH)


@pytest.fixture
def database(django_db_setup, django_db_blocker):
    """Real commits, visible to other threads and processes; emptied after the test."""
    with django_db_blocker.unblock():
        yield
        empty_tables()
