"""Restoring a backup. The database changes in one transaction, or not at all."""

import os
import shutil
import subprocess
import time
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from psycopg import sql

from lendwright import schema
from lendwright.backups import folder
from lendwright.backups.archive import DATABASE, MANIFEST, UPLOADS, Manifest, running
from lendwright.backups.taking import take_backup
from lendwright.errors import SetupError
from loans.recovery import actions

EMPTY_THE_DATABASE = """
    DO $$ DECLARE each text; BEGIN
        FOR each IN
            SELECT format('DROP TABLE IF EXISTS %s CASCADE', oid::regclass) FROM pg_class
            WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
            UNION ALL
            SELECT format('DROP ROUTINE IF EXISTS %s CASCADE', oid::regprocedure) FROM pg_proc
            WHERE pronamespace = current_schema()::regnamespace
              AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')
        LOOP EXECUTE each; END LOOP;
    END $$;
"""
# All that keeps a newer pg_dump's file of our tables from loading into PostgreSQL 15 or 16.
UNKNOWN_BEFORE_17 = b"SET transaction_timeout = 0;\n"
PREAMBLE_BYTES = 1024
OTHERS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name LIKE 'lendwright-%%'
      AND application_name <> %s
"""


def examine(file: Path) -> Manifest:
    """Reads the whole file, so that a damaged one is refused before anything is touched."""
    try:
        with ZipFile(file) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            archive.getinfo(DATABASE)
            if archive.testzip():
                raise BadZipFile
    except OSError as error:
        raise SetupError(f"Cannot read {file}: {error.strerror}.") from None
    except (BadZipFile, EOFError, KeyError, ValueError, zlib.error):
        raise SetupError(f"{file} is not a Lendwright backup, or it is damaged.") from None
    schema.refuse_newer(manifest.migrations, MigrationLoader(None))
    return manifest


def restore(file: Path, manifest: Manifest) -> Path | None:
    """Returns the backup of what was here before, if anything was. `migrate` must follow."""
    with schema.exclusively(), ZipFile(file) as archive:
        _require_stopped()
        tables, before = connection.introspection.table_names(), None
        if "loans_loan" in tables:
            before = folder.new_file("before-restore")
            take_backup(before)
        elif set(tables) - {"lendwright_cache"}:
            raise SetupError("This database holds another application's tables. Use an empty one.")
        # Files first: a spare one harms nothing, but a missing one would.
        _copy_uploads(archive)
        _load(archive, manifest)
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
    return before


def finish() -> None:
    """Shut the gate, once `migrate` has brought the restored tables up to this release."""
    if not schema.is_half_restored():
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"SELECT manifest FROM {schema.RESTORE_MARK}")
        manifest = Manifest.model_validate_json(cursor.fetchone()[0])
        has_workflows = manifest.has_workflows or bool(settings.CONFIG.workflows)
        actions.begin(manifest.taken_at, manifest.destinations, has_workflows)
        cursor.execute(f"DROP TABLE {schema.RESTORE_MARK}")


def _require_stopped() -> None:
    # A process that has just ended is still listed for a moment.
    for pause in (0, 0.5, 1.5):
        time.sleep(pause)
        with connection.cursor() as cursor:
            cursor.execute(OTHERS, [settings.DATABASES["default"]["OPTIONS"]["application_name"]])
            if not cursor.fetchone()[0]:
                return
    raise SetupError("The desk is running. Stop `up`, or every web, worker and beat, then restore.")


def _copy_uploads(archive: ZipFile) -> None:
    settings.HOME.create()
    Path(settings.MEDIA_ROOT).mkdir(mode=0o700, exist_ok=True)
    for member in archive.infolist():
        if member.filename.startswith(UPLOADS) and not member.is_dir():
            member.filename = member.filename.removeprefix(UPLOADS)
            # `extract` keeps a name such as ../x inside the folder.
            os.chmod(archive.extract(member, settings.MEDIA_ROOT), 0o600)


def _load(archive: ZipFile, manifest: Manifest) -> None:
    """The mark commits with the data, so no worker can start on it before the gate is shut."""
    mark = sql.SQL(
        "RESET search_path; DROP TABLE IF EXISTS {0}; CREATE TABLE {0} AS SELECT {1} AS manifest;"
    ).format(sql.Identifier(schema.RESTORE_MARK), manifest.model_dump_json())
    options = ("--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1")
    with (
        running("psql", *options, stdin=subprocess.PIPE) as psql,
        archive.open(DATABASE) as dump,
    ):
        assert psql.stdin
        psql.stdin.write(f"BEGIN; {EMPTY_THE_DATABASE}\n".encode())
        psql.stdin.write(dump.read(PREAMBLE_BYTES).replace(UNKNOWN_BEFORE_17, b"", 1))
        shutil.copyfileobj(dump, psql.stdin)
        psql.stdin.write(f"\n{mark.as_string()} COMMIT; ANALYZE;\n".encode())
