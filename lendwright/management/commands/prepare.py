from typing import Any

from django.conf import settings
from django.core.management import call_command

from lendwright.accounts import invitations
from lendwright.backups import history
from lendwright.errors import SetupError
from lendwright.management.base import OneOffCommand


class Command(OneOffCommand):
    help = "What `up` does before its servers start: migrate, and say how things stand."

    def handle(self, **options: Any) -> None:
        call_command("migrate", verbosity=0, interactive=False)
        if settings.HOME.is_demo:
            return
        if not history.recent(1):
            # While the desk is small, this shows early whether backups work on this machine.
            try:
                history.back_up()
            except SetupError as error:
                self.stderr.write(f"Backups do not work yet. {error}")
        self.stdout.write(history.age_of_latest())
        if link := invitations.first_administrator_link():
            self.stdout.write(
                f"\nCreate the first administrator at this one-time link:\n{link}\n\n"
            )
