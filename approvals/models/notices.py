from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q
from django.utils import timezone

from orchestration.models.saving import SavedOften
from orchestration.wording import say


class Notice(SavedOften):
    """Something one person should know, kept as a code and worded in their language."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False
    )
    code = models.TextField()
    data = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    reference = models.TextField(blank=True)
    url = models.TextField(blank=True)
    once = models.TextField(null=True)
    # A call to review this proposal, which counts as read once the review has closed.
    asks_about = models.UUIDField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)
    mail_due = models.BooleanField(default=True)
    mailed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["user", "-id"], name="notice_by_user"),
            models.Index(fields=["user"], condition=Q(read_at=None), name="notice_unread"),
            models.Index(fields=["user"], condition=Q(mail_due=True), name="notice_to_mail"),
            models.Index(
                fields=["mailed_at"], condition=Q(mailed_at__isnull=False), name="notice_mailed"
            ),
            models.Index(
                fields=["asks_about"],
                condition=Q(asks_about__isnull=False, read_at=None),
                name="notice_still_asking",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["user", "once"], condition=Q(once__isnull=False), name="notice_given_once"
            )
        ]

    def __str__(self) -> str:
        return say(self.code, {"reference": self.reference, **self.data})
