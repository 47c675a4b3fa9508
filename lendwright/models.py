from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class ApiToken(models.Model):
    """Only a digest is kept, so neither a backup nor an administrator can reveal a token."""

    class Scope(models.TextChoices):
        REQUEST = "request", _("File and follow loan requests")
        READ = "read", _("Read only")
        METRICS = "metrics", _("Read the metrics only")
        FULL = "full", _("Everything that its owner may do")

    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(_("name"), max_length=100)
    digest = models.TextField(unique=True)
    scope = models.TextField(_("scope"), choices=Scope)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    last_used_on = models.DateField(null=True)

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """A one-time link for choosing a password. With no person, it makes the first administrator."""

    person = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="invitation"
    )
    digest = models.TextField(unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class Allowance(models.Model):
    """How many of this minute's requests the web processes have drawn for one caller."""

    caller = models.TextField(primary_key=True)
    minute = models.BigIntegerField()
    drawn = models.IntegerField()

    def __str__(self) -> str:
        return f"{self.drawn} in minute {self.minute}"


class Backup(models.Model):
    """A backup that was completed, on whichever machine."""

    taken_at = models.DateTimeField()
    file = models.TextField()
    size = models.BigIntegerField()

    def __str__(self) -> str:
        return self.file
