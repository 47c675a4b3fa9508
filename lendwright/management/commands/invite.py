from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from lendwright.accounts import invitations
from lendwright.accounts.commands import active_person
from lendwright.management.base import OneOffCommand


class Command(OneOffCommand):
    help = "Print a one-time link with which a person chooses a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", help="Leave out for the first administrator")

    def handle(self, username: str | None, **options: Any) -> None:
        if username:
            self.stdout.write(invitations.new_links([active_person(username)])[0])
        elif link := invitations.first_administrator_link():
            self.stdout.write(link)
        else:
            raise CommandError("The desk has an administrator already. Give a username.")
