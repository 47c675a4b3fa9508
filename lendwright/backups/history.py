"""The record of completed backups, which every machine can read."""

from pathlib import Path

from django.utils.timesince import timesince

from lendwright.backups import folder
from lendwright.backups.taking import take_backup
from lendwright.models import Backup


def back_up(file: Path | None = None) -> Backup:
    """With no file, this is the day's backup."""
    target = file.absolute() if file else folder.new_file(folder.DAILY)
    taken_at = take_backup(target).taken_at
    if file is None:
        folder.prune()
    return Backup.objects.create(taken_at=taken_at, file=str(target), size=target.stat().st_size)


def recent(count: int) -> list[Backup]:
    return list(Backup.objects.order_by("-taken_at")[:count])


def age_of_latest() -> str:
    for backup in recent(1):
        return f"The latest backup is {timesince(backup.taken_at)} old: {backup.file}"
    return "There is no backup yet."
