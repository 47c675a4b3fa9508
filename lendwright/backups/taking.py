"""Taking a backup, while the desk goes on working."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from lendwright import __version__
from lendwright.backups.archive import DATABASE, MANIFEST, UPLOADS, Manifest, running
from lendwright.errors import SetupError

# A session in a backup would let its reader in. The rest mean nothing once restored.
LEFT_OUT = ("django_session", "lendwright_cache", "lendwright_allowance")


def take_backup(file: Path) -> Manifest:
    """The file appears whole or not at all, readable only by its owner."""
    manifest = Manifest(
        release=__version__,
        taken_at=timezone.now(),
        migrations=list(MigrationRecorder(connection).applied_migrations()),
        destinations=list(settings.LOANS_DESTINATIONS),
        has_workflows=bool(settings.CONFIG.workflows),
    )
    if not manifest.migrations:
        raise SetupError("There is nothing to back up: this desk's database is empty.")
    if file.exists() and not file.is_file():
        raise SetupError(f"{file} is not a file. Give the name of the file to write.")
    try:
        with NamedTemporaryFile(dir=file.parent, prefix=".partial-", delete=False) as partial:
            try:
                with ZipFile(
                    partial, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
                ) as archive:
                    _fill(archive, manifest)
                partial.flush()
                os.fsync(partial.fileno())
                os.replace(partial.name, file)
            finally:
                Path(partial.name).unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"Cannot write the backup {file}: {error.strerror}.") from None
    return manifest


def _fill(archive: ZipFile, manifest: Manifest) -> None:
    archive.writestr(MANIFEST, manifest.model_dump_json())
    options = ["--no-owner", "--no-privileges", "--no-comments", "--exclude-schema=pgmq"]
    options += [f"--exclude-table-data={table}" for table in LEFT_OUT]
    with (
        running("pg_dump", *options, stdout=subprocess.PIPE) as dump,
        archive.open(DATABASE, "w", force_zip64=True) as sql,
    ):
        assert dump.stdout
        shutil.copyfileobj(dump.stdout, sql)
    # After the database, so that every file which it names is already there.
    uploads = Path(settings.MEDIA_ROOT)
    for upload in filter(Path.is_file, sorted(uploads.rglob("*"))):
        archive.write(upload, f"{UPLOADS}{upload.relative_to(uploads)}")
