from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from lendwright.backups.history import back_up
from lendwright.management.base import OneOffCommand


class Command(OneOffCommand):
    help = "Write the database and the uploads to one file. The desk may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", nargs="?", type=Path, help="Default: a new file in the data folder's backups/"
        )

    def handle(self, file: Path | None, **options: Any) -> None:
        self.stdout.write(f"Backed up to {back_up(file).file}")
