"""The backups that the desk takes by itself, in `backups/` of the data folder."""

import time
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings

DAILY = "daily"
DAY = 86400


def new_file(occasion: str) -> Path:
    settings.HOME.create()
    settings.HOME.backups.mkdir(mode=0o700, exist_ok=True)
    return settings.HOME.backups / f"{occasion}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.zip"


def daily_is_due() -> bool:
    return all(time.time() - file.stat().st_mtime >= DAY for file in _files(DAILY))


def prune() -> None:
    """Only daily ones. Those from before a migration or a restore stay until deleted by hand."""
    for file in _files(DAILY)[: -settings.CONFIG.backups_kept]:
        file.unlink()


def _files(occasion: str) -> list[Path]:
    return sorted(settings.HOME.backups.glob(f"{occasion}-*.zip"))
