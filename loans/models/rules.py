from datetime import timedelta

from django.db import models
from django.utils.translation import gettext_lazy as _

from loans.models.equipment import Category


class DeskRules(models.Model):
    """The desk's one row of rules. The defaults restrict nothing."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    time_zone = models.TextField(_("time zone"), blank=True)
    # Weekday ("0" is Monday) to ["09:00", "17:00"]. Empty means always open.
    opening_hours = models.JSONField(default=dict, blank=True)
    closed_days = models.JSONField(default=list, blank=True)
    notice = models.DurationField(default=timedelta)
    turnaround = models.DurationField(default=timedelta)
    longest_loan = models.DurationField(null=True, blank=True)
    latest_return = models.DateField(null=True, blank=True)
    no_show_grace = models.DurationField(null=True, blank=True)
    reminder_lead = models.DurationField(default=timedelta(hours=24))

    class Meta:
        verbose_name_plural = "desk rules"
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_set_of_rules")]

    def __str__(self) -> str:
        return "Desk rules"


class LinkedService(models.Model):
    """Something else that a loan needs, such as delivery, arranged at a further destination."""

    class Recovery(models.TextChoices):
        RELEASE = "release", _("Release everything that was booked")
        ASK = "ask", _("Ask the responsible person")

    name = models.CharField(_("name"), max_length=200)
    category = models.ForeignKey(
        Category, models.CASCADE, null=True, blank=True, related_name="services"
    )
    destination = models.CharField(_("destination"), max_length=100)
    # Destinations to try in turn, before the recovery, when the first cannot arrange it.
    alternatives = models.JSONField(default=list, blank=True)
    recovery = models.TextField(_("recovery"), choices=Recovery, default=Recovery.ASK)

    def __str__(self) -> str:
        return self.name
