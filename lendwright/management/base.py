from django.core.management.base import BaseCommand


class OneOffCommand(BaseCommand):
    """Django's checks are for `lendwright check`, not for every start."""

    requires_system_checks: list[str] = []
