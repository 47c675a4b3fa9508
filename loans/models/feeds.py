from django.db import models
from django.utils import timezone

from loans.models.people import Person


class CalendarFeed(models.Model):
    """A person's private calendar address. Only a hash of its secret is kept."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="+")
    digest = models.TextField(unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Calendar of {self.person_id}"
