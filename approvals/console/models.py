from django.db import models
from django.utils.translation import gettext_lazy as _

from approvals.models.proposals import Review
from orchestration.models import Operation


class DailyFigures(models.Model):
    """What the dashboard's charts show. A backlog leaves no other trace once it has cleared."""

    day = models.DateField(primary_key=True)
    most_exceptions = models.PositiveIntegerField(default=0)
    median_wait = models.DurationField(null=True)

    def __str__(self) -> str:
        return str(self.day)

    @property
    def median_wait_seconds(self) -> float | None:
        return None if self.median_wait is None else self.median_wait.total_seconds()


class RaisedAlert(models.Model):
    """An alert that administrators have been told about, so that they are not told every minute."""

    name = models.TextField(primary_key=True)
    count = models.PositiveIntegerField()
    told_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class Reapproval(Review):
    """Gives the queue a place of its own in the Django admin."""

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = _("re-approval")
        verbose_name_plural = _("re-approval queue")


class Reconciliation(Operation):
    """Gives the queue a place of its own in the Django admin."""

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = _("unknown outcome")
        verbose_name_plural = _("reconciliation queue")
