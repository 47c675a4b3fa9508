from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from lendwright.accounts import tokens
from lendwright.accounts.commands import active_person
from lendwright.management.base import OneOffCommand
from lendwright.models import ApiToken


class Command(OneOffCommand):
    help = "Print a new API token for a person."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--scope", choices=ApiToken.Scope.values, default=ApiToken.Scope.FULL)
        parser.add_argument("--days", type=int, default=tokens.USUAL_DAYS, help="Until it expires")
        parser.add_argument("--name", default="Command line", help="What the token is for")

    def handle(self, username: str, scope: str, days: int, name: str, **options: Any) -> None:
        try:
            token = tokens.issue(active_person(username), name=name, scope=scope, days=days)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        self.stdout.write(token)
