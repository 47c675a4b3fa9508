from django.apps import apps
from django.db import connection, transaction

FOR_TESTS = (
    "fsync=off",
    "synchronous_commit=off",
    "full_page_writes=off",
    # It would change plans, and the order of unsorted rows, at moments of its own.
    "autovacuum=off",
)
KEPT_APPS = {"contenttypes"}
KEPT_TABLES = {"auth_permission"}


def empty_tables():
    """Deleting with triggers off takes milliseconds, where TRUNCATE rewrites every file."""
    tables = {
        model._meta.db_table
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and model._meta.app_label not in KEPT_APPS
    }
    deletes = "".join(f'DELETE FROM "{table}";' for table in sorted(tables - KEPT_TABLES))
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL session_replication_role = replica; {deletes}")
