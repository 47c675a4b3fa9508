from django.contrib.postgres.fields import DateTimeRangeField
from django.db import models
from django.utils import timezone

from loans.models.equipment import Unit
from loans.models.loans import Loan


class Gap(models.Model):
    """The time between a backup and its restore, of which the desk remembers nothing."""

    since = models.DateTimeField()
    until = models.DateTimeField(default=timezone.now)
    # Each destination that may have been sent something, and whether it has been listed yet.
    listed = models.JSONField(default=dict)
    # Workflows other than loans may have acted too, and only a person can check those.
    has_other_workflows = models.BooleanField(default=False)
    # Each is {"kind", "destination", "reference"}; see loans.recovery.comparison.
    differences = models.JSONField(default=list)

    class Meta:
        get_latest_by = "pk"

    def __str__(self) -> str:
        return f"{self.since:%Y-%m-%d %H:%M:%S} to {self.until:%Y-%m-%d %H:%M:%S} UTC"

    @property
    def unlisted(self) -> list[str]:
        return [name for name, is_listed in self.listed.items() if not is_listed]


class Stray(models.Model):
    """A booking that a destination holds and our records do not, or not on those terms."""

    destination = models.TextField()
    reference = models.TextField()
    # A `loans.destinations.contract.Record`.
    record = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["reference", "destination"], name="one_stray_per_loan")
        ]

    def __str__(self) -> str:
        return self.reference


class StrayUnit(models.Model):
    """Keeps a stray's unit from every loan but its own. Unlike a claim, it may overlap one."""

    stray = models.ForeignKey(Stray, models.CASCADE, related_name="units")
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="+")
    period = DateTimeRangeField()
    loan = models.ForeignKey(Loan, models.PROTECT, null=True, related_name="+", db_index=False)

    def __str__(self) -> str:
        return f"{self.unit_id} {self.period}"
