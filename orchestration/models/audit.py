from django.conf import settings
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from orchestration.models.immutable import append_only
from orchestration.models.saving import SavedOften


def searchable_words() -> models.Func:
    """The words of an entry, for the log's search. Ids would only bloat the index."""
    return models.Func(
        models.F("reference"),
        template="""(
            to_tsvector('simple', %(expressions)s || ' ' || translate(code, '._', '  '))
            || jsonb_to_tsvector(
                'simple', data - 'proposal' - 'digest' - 'operation', '"string"'))""",
        output_field=SearchVectorField(),
    )


class AuditEntry(SavedOften):
    """Something that happened, kept as a code plus data and put into words on display."""

    at = models.DateTimeField(default=timezone.now)
    reference = models.TextField(blank=True)
    code = models.TextField()
    data = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # A decision or a manual intervention, as opposed to routine progress.
    manual = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [
            models.Index(fields=["reference", "id"], name="audit_by_reference"),
            models.Index(fields=["id"], condition=models.Q(manual=True), name="audit_manual"),
            models.Index(
                fields=["actor", "id"], condition=models.Q(manual=True), name="audit_by_actor"
            ),
            GinIndex(searchable_words(), condition=models.Q(manual=True), name="audit_words"),
            models.Index(fields=["code", "at"], name="audit_by_code"),
        ]
        triggers = [append_only()]

    def __str__(self) -> str:
        return f"{self.reference} {self.code}"
