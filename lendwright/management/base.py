import logging

from django.core.management.base import BaseCommand

from lendwright.apps import logger as audit_logger


class OneOffCommand(BaseCommand):
    """Says itself what it did, so its audit entries are stored but not logged as well."""

    requires_system_checks: list[str] = []

    def run_from_argv(self, argv: list[str]) -> None:
        audit_logger.setLevel(logging.WARNING)
        super().run_from_argv(argv)
