from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from lendwright.management.base import OneOffCommand


class Command(OneOffCommand):
    help = "What `up --demo` does once its worker runs: add equipment, people and loans."

    def handle(self, **options: Any) -> None:
        from loans import demo

        if not settings.HOME.is_demo:
            raise CommandError("This is not a demo's folder. Run `lendwright up --demo`.")
        people = demo.stock()
        self.stdout.write(f"\nEveryone's password is {demo.PASSWORD}")
        for username, role in people:
            self.stdout.write(f"  {username:<12}{role}")
        self.stdout.write()
