"""What the commands that run for good have in common."""

import logging.config
import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from lendwright import collector


class ListeningCommand(BaseCommand):
    """Its options become variables before the settings are read, so that children see them too."""

    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", help="Address to listen on (default 127.0.0.1)")
        parser.add_argument("--port", type=int, help="Port to listen on (default 8000)")

    def execute(self, *args: Any, **options: Any) -> Any:
        for name in ("host", "port"):
            if options[name] is not None:
                os.environ[f"LENDWRIGHT_{name.upper()}"] = str(options[name])
        return super().execute(*args, **options)

    def start_logging(self) -> None:
        logging.config.dictConfig(settings.LOGGING)


class CeleryCommand(BaseCommand):
    requires_system_checks: list[str] = []

    def celery(self) -> Any:
        from lendwright import schema
        from lendwright.celery import app

        schema.wait_until_current()
        collector.settle()
        return app
