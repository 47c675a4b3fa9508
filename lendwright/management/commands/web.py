from typing import Any

from lendwright.launcher.commands import ListeningCommand


class Command(ListeningCommand):
    help = "Serve the pages and the API."

    def handle(self, **options: Any) -> None:
        from lendwright.launcher.webserver import serve

        serve()
