import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError

from lendwright.backups import restoring
from lendwright.management.base import OneOffCommand
from loans.recovery.actions import PAGE, compare_by_listing
from loans.recovery.models import Gap
from loans.recovery.queries import open_gap
from orchestration.wording import say


class Command(OneOffCommand):
    help = "Replace this desk's data with a backup's. The desk must be stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--noinput", "--no-input", action="store_true", help="Do not ask")

    def handle(self, file: Path, noinput: bool, **options: Any) -> None:
        manifest = restoring.examine(file)
        if not noinput:
            self.stdout.write(
                f"This replaces everything in this desk with the backup of "
                f"{manifest.taken_at:%Y-%m-%d %H:%M} UTC. Type yes to go on:"
            )
            if sys.stdin.readline().strip().lower() != "yes":
                raise CommandError("Nothing was restored. In a script, add --noinput.")
        if before := restoring.restore(file, manifest):
            self.stdout.write(f"What was here before is kept in {before}")
        call_command("migrate", verbosity=0, interactive=False)
        compare_by_listing()
        self.report(Gap.objects.latest())

    def report(self, gap: Gap) -> None:
        self.stdout.write(f"Restored. The gap, of which the desk has no record, is {gap}.")
        for each in gap.differences:
            meaning = say(f"recovery.difference.{each['kind']}", {})
            self.stdout.write(f"  {each['reference']} at {each['destination']}: {meaning}")
        if open_gap():
            self.stdout.write(
                "The gate is shut: nothing is sent until the destinations' records have been "
                f"compared with ours. Start the desk and see {settings.PUBLIC_URL}{PAGE}"
            )
