import os
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from lendwright.config import sources
from lendwright.config.home import Home
from lendwright.errors import SetupError
from lendwright.launcher import demo, ports
from lendwright.launcher.commands import ListeningCommand
from lendwright.launcher.supervisor import Supervisor, sole_launcher


class Command(ListeningCommand):
    help = "Run the database, a worker, beat and the web server until interrupted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--demo", action="store_true", help="A stocked desk to try things on")

    def handle(self, **options: Any) -> None:
        home = Home.find()
        if options["demo"]:
            home = demo.home_beside(home)
            os.environ["LENDWRIGHT_HOME"] = str(home.path)
            demo.mark(home)
            if sys.stderr.isatty():
                # Or the demo's own loans would scroll the way to sign in off the screen.
                os.environ.setdefault("LENDWRIGHT_LOG_LEVEL", "warning")
            for real in sources.USUAL_NAMES.values():
                os.environ.pop(real, None)
        elif home.is_demo:
            raise SetupError(
                f"{home.path} holds a demo, whose passwords are public. Add --demo, or set "
                "LENDWRIGHT_HOME to another folder for a real desk."
            )
        config = sources.load()
        if options["demo"]:
            demo.require_loopback(config.host)
        with sole_launcher(home):
            ports.require_free(config.host, config.port)
            sample_port = demo.configure(home, config.port) if options["demo"] else None
            self.start_logging()
            self.stdout.write(f"Starting Lendwright in {settings.HOME.path}")
            self.stdout.flush()
            Supervisor(sample_port).run()
