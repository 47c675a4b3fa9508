import logging
from functools import partial
from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db import transaction
from django.db.models.signals import post_save

logger = logging.getLogger("lendwright.audit")


class LendwrightConfig(AppConfig):
    name = "lendwright"

    def ready(self) -> None:
        import_module("lendwright.accounts.endings")
        post_save.connect(log_audit_entry, sender="orchestration.AuditEntry")


def log_audit_entry(instance: Any, **_: Any) -> None:
    """Only the code: an entry's data can hold what people typed."""
    transaction.on_commit(
        partial(logger.info, instance.code, extra={"reference": instance.reference})
    )
