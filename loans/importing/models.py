import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from loans.importing.report import Report


class ImportJob(models.Model):
    """An uploaded file on its way from preview to import. Kept here so any worker can read it."""

    class Kind(models.TextChoices):
        EQUIPMENT = "equipment", _("Equipment")
        PEOPLE = "people", _("People")

    class Stage(models.TextChoices):
        PREVIEW = "preview", _("Not imported yet")
        RUNNING = "running", _("Importing")
        DONE = "done", _("Imported")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.TextField(choices=Kind)
    filename = models.TextField()
    data = models.BinaryField()
    options = models.JSONField(default=dict)
    findings = models.JSONField(default=dict)
    stage = models.TextField(choices=Stage, default=Stage.PREVIEW)
    done = models.PositiveIntegerField(default=0)
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.filename

    @property
    def report(self) -> Report:
        return Report.model_validate(self.findings)
