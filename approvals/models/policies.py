import pgtrigger
from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from approvals.policy import Policy
from orchestration.models.immutable import append_only


class PolicyVersion(models.Model):
    """The highest version is in force. Version 0 has no row: it is the defaults."""

    version = models.PositiveIntegerField(primary_key=True)
    rules = models.JSONField()
    note = models.TextField(blank=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        triggers = [append_only()]

    def __str__(self) -> str:
        return f"Policy version {self.version}"

    @property
    def policy(self) -> Policy:
        return Policy(**self.rules, version=self.version)


class StandIn(models.Model):
    """For a period, `deputy` may decide whatever waits on `principal`."""

    principal = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    deputy = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField(db_index=True)
    # Ended ahead of time. The row stays, since decisions may rest on it.
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(starts_at__lt=F("ends_at")), name="stand_in_period"),
            models.CheckConstraint(condition=~Q(principal=F("deputy")), name="stand_in_for_other"),
        ]
        triggers = [
            pgtrigger.ReadOnly(name="keeps_its_terms", exclude=["ended_at"]),
            pgtrigger.Protect(name="stand_in_is_kept", operation=pgtrigger.Delete),
        ]

    def __str__(self) -> str:
        return f"{self.deputy_id} for {self.principal_id}"
