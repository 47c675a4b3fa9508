import math
import shutil

import pytest
from django.core.management import call_command
from django.db import connection, connections

from lendwright import collector
from loans import rules
from tests.settings import CLUSTER, SCRATCH
from tests.support import once
from tests.support.database import FOR_TESTS, empty_tables

pytest_plugins = [
    "tests.support.booking_service",
    "tests.support.cast",
    "tests.support.clocks",
    "tests.support.mail_server",
    "tests.support.steadiness",
]
FIRST = [f"tests/{name}/" for name in ("permissions", "lendwright", "journeys", "orchestration")]


def pytest_collection_modifyitems(items):
    """The long tests begin first, so that short ones fill every core at the end."""

    def place(item):
        return next((n for n, start in enumerate(FIRST) if item.nodeid.startswith(start)), math.inf)

    items.sort(key=place)


def pytest_collection_finish():
    collector.settle()


def pytest_unconfigure(config):
    if not hasattr(config, "workerinput"):
        shutil.rmtree(once.FOLDER, ignore_errors=True)


def disconnect():
    connections.close_all()
    connection.close_pool()
    CLUSTER.stop()


def migrate_into(folder):
    CLUSTER.start(*FOR_TESTS)
    try:
        call_command("migrate", verbosity=0)
    finally:
        disconnect()
    (CLUSTER.folder / "data").rename(folder / "data")


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    """One private cluster per test process. Child processes find it through DATABASE_URL."""
    SCRATCH.mkdir(mode=0o711, exist_ok=True)
    with django_db_blocker.unblock():
        migrated = once.made_once("migrated", migrate_into)
    shutil.rmtree(CLUSTER.folder, ignore_errors=True)
    shutil.copytree(migrated, CLUSTER.folder)
    CLUSTER.folder.chmod(0o700)
    CLUSTER.start(*FOR_TESTS)
    yield
    disconnect()
    shutil.rmtree(SCRATCH)


@pytest.fixture
def database(django_db_setup, django_db_blocker):
    """Real commits, visible to other threads and processes; emptied after the test."""
    with django_db_blocker.unblock():
        # Read now, so that no count of queries includes it.
        rules.desk_zone()
        yield
        empty_tables()
        rules.forget_zone()
