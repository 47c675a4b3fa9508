from typing import Any

from lendwright.launcher.commands import CeleryCommand


class Command(CeleryCommand):
    help = "Prompt the periodic chores, such as reminders. A second copy does no harm."

    def handle(self, **options: Any) -> None:
        self.celery().Beat(quiet=True).run()
