import json
import os
import sys
from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

import lendwright
from lendwright.drill import options


class Command(BaseCommand):
    help = "Check on a scratch desk, under faults, that loans are booked as approved and once."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        options.add_arguments(parser)

    def handle(self, **given: Any) -> None:
        """Start afresh, without any setting that could lead to a real desk's data or servers."""
        chosen = {field.name: given[field.name] for field in fields(options.Options)}
        ours = ("LENDWRIGHT_", "DATABASE_URL", "CELERY_", "DJANGO_SETTINGS_MODULE")
        environment = {k: value for k, value in os.environ.items() if not k.startswith(ours)}
        path = [str(Path(lendwright.__file__).parents[1]), os.environ.get("PYTHONPATH")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, path))
        command = [sys.executable, "-P", "-m", "lendwright.drill", json.dumps(chosen)]
        os.execve(sys.executable, command, environment)
