from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Stop(models.Model):
    """A stop that is in force. Resuming deletes the row; the audit log keeps both events."""

    class Kind(models.TextChoices):
        INTAKE = "intake", _("Take no new requests")
        WORK = "work", _("Suspend work in progress")
        DESTINATION = "destination", _("Disable a destination")
        RESTORE = "restore", _("Send nothing until records are compared")

    kind = models.TextField(choices=Kind)
    name = models.TextField(blank=True)
    reason = models.TextField()
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    since = models.DateTimeField(default=timezone.now)
    # The runs whose sends this holds, to be woken when it is lifted.
    waiters = ArrayField(models.UUIDField(), default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "name"], name="one_stop_per_target")]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}".strip()
