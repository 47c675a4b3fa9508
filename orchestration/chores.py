"""The engine's own housekeeping."""

from datetime import timedelta

from django.utils import timezone

import orchestration.effects.settling  # noqa: F401
from orchestration.config import engine_config
from orchestration.models import FailedWrite, Heartbeat
from orchestration.periodic import chore
from orchestration.storage import catalogue


@chore(every=timedelta(minutes=10))
def prune() -> None:
    now = timezone.now()
    Heartbeat.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
    FailedWrite.objects.filter(at__lt=now - timedelta(days=30)).delete()
    if days := engine_config().retention_days:
        catalogue.prune(timedelta(days=days))
