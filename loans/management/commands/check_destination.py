import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from loans import destinations
from orchestration import Destination, Failure
from orchestration.effects import explain
from orchestration.smtp import check_mail, mail_destination, mail_is_configured

Check = tuple[Destination, Callable[[], Awaitable[str]]]


class Command(BaseCommand):
    help = "Connect to each destination, changing nothing, and say what follows an unknown outcome."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", nargs="*", metavar="NAME", help="left out: all of them")

    def handle(self, *args: Any, names: list[str], **options: Any) -> None:
        checks: dict[str, Check] = {}
        if mail_is_configured():
            checks["mail"] = (mail_destination(), check_mail)
        for name in destinations.names():
            adapter = destinations.adapter(name)
            checks[name] = (adapter.destination, adapter.check)

        known = sorted({"booking", *checks})
        if strangers := sorted(set(names) - set(known)):
            raise CommandError(
                f"No destination is called {strangers[0]}. There are: {', '.join(known)}."
            )
        failed = []
        for name in names or known:
            self.stdout.write(name, self.style.MIGRATE_HEADING)
            if name not in checks:
                self.stdout.write(
                    "  The built-in ledger. A booking and its receipt share one transaction,"
                    " so no outcome is ever unknown."
                )
            elif not self._report(*checks[name]):
                failed.append(name)
        if failed:
            raise CommandError(f"The check failed for: {', '.join(failed)}.")

    def _report(self, destination: Destination, check: Callable[[], Awaitable[str]]) -> bool:
        async def connect() -> tuple[bool, str]:
            try:
                return True, await check()
            except Failure as failure:
                return False, f"FAILED. {failure}"

        works, words = asyncio.run(connect())
        self.stdout.write(f"  Connection: {words}", None if works else self.style.ERROR)
        self.stdout.write(f"  After an unknown outcome: {explain(destination)}")
        return works
