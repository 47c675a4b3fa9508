"""Whether the database's tables are the ones that this release expects."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import InterfaceError, OperationalError, connection
from django.db.migrations.loader import MigrationLoader

from lendwright import __version__
from lendwright.errors import SetupError

OUR_APPS = {"lendwright", "loans", "approvals", "orchestration"}
# This table exists from when a backup is loaded until its gate has been shut.
RESTORE_MARK = "lendwright_unfinished_restore"
SCHEMA_LOCK = 0x6C656E64
LONGEST_PAUSE = 3

logger = logging.getLogger(__name__)


def connect() -> psycopg.Connection:
    """Outside the pool, so that its locks end with it."""
    if settings.PRIVATE_CLUSTER:
        settings.PRIVATE_CLUSTER.hold()
    try:
        return psycopg.connect(settings.DATABASE_URL, autocommit=True, connect_timeout=5)
    except psycopg.OperationalError as error:
        raise OperationalError(f"{error}\nCheck DATABASE_URL, and that its server runs.") from None


@contextmanager
def exclusively() -> Iterator[None]:
    """One process at a time changes the schema, however many machines start together."""
    with connect() as session:
        with connection.wrap_database_errors:
            session.execute("SELECT pg_advisory_lock(%s)", [SCHEMA_LOCK])
        yield


def survey() -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
    """The migrations that are applied, and those that are still to come."""
    loader = MigrationLoader(connection)
    applied = set(loader.applied_migrations)
    refuse_newer(applied, loader)
    return applied, set(loader.graph.nodes) - applied


def is_half_restored() -> bool:
    return RESTORE_MARK in connection.introspection.table_names()


def refuse_newer(applied: Iterable[tuple[str, str]], loader: MigrationLoader) -> None:
    unknown = sorted(
        f"{app}.{name}"
        for app, name in applied
        if app in OUR_APPS and (app, name) not in loader.disk_migrations
    )
    if unknown:
        raise SetupError(
            f"This data comes from a newer release of Lendwright than {__version__} (it has the "
            f"migration {unknown[0]}). Upgrade Lendwright, or restore an earlier backup."
        )


def require_current() -> None:
    """A new private database is set up on first use. Anything else waits to be asked."""
    with exclusively():
        applied, pending = survey()
    if not applied and settings.PRIVATE_CLUSTER:
        call_command("migrate", verbosity=0)
    elif pending or is_half_restored():
        raise SetupError("The database's tables are not up to date. Run `lendwright migrate`.")


def require_current_if_reachable() -> bool:
    """False during an outage, which is no reason for a server to end."""
    try:
        require_current()
    except (OperationalError, InterfaceError) as error:
        logger.error("The database cannot be reached: %s", error)
        return False
    finally:
        connection.close()
    return True


def wait_until_current() -> None:
    """The database that comes back may be half restored, so no work may begin on it unchecked."""
    pause = 0.25
    while not require_current_if_reachable():
        time.sleep(pause)
        pause = min(pause * 2, LONGEST_PAUSE)
