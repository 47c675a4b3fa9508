from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from orchestration import statuses
from orchestration.models.labels import ListedOften
from orchestration.wording import say


class Run(ListedOften):
    """One execution of a workflow. What it has done is in its journal."""

    class Status(models.TextChoices):
        READY = statuses.READY, _("Ready to run")
        RUNNING = statuses.RUNNING, _("Running")
        WAITING = statuses.WAITING, _("Waiting")
        SUSPENDED = statuses.SUSPENDED, _("Suspended")
        HELD = statuses.HELD, _("Held for review")
        FAILED = statuses.FAILED, _("Failed")
        DONE = statuses.DONE, _("Done")
        CANCELLED = statuses.CANCELLED, _("Cancelled")

    id = models.UUIDField(primary_key=True)
    created_at = models.DateTimeField(db_default=Now())
    changed_at = models.DateTimeField(db_default=Now())
    # When a worker should next look at it: now if ready, a timer if waiting, or the lease's end.
    due_at = models.DateTimeField(null=True)
    # Raised whenever the run changes hands. A write counts only with the present number.
    fence = models.IntegerField(db_default=0)
    # Raised by every wake-up. A run parks only if this is what it was when the run was loaded.
    wakes = models.IntegerField(db_default=0)
    # Passes in a row that were cut short with the journal at this same length.
    crashes = models.IntegerField(db_default=0)
    crash_position = models.IntegerField(null=True)
    has_turn = models.BooleanField(db_default=False)
    in_process = models.BooleanField(db_default=False)
    # Suspended while running: it finishes its present steps first.
    suspending = models.BooleanField(db_default=False)
    workflow = models.TextField()
    version = models.TextField()
    status = models.TextField(choices=Status)
    reason = models.TextField(blank=True, db_default="")
    detail = models.TextField(blank=True, db_default="")
    reference = models.TextField(blank=True, db_default="")
    owner = models.TextField(blank=True, db_default="")
    waiting_on = models.TextField(blank=True, db_default="")
    worker = models.TextField(blank=True, db_default="")
    lock = models.TextField(blank=True, db_default="")
    # Answers on their way to the journal, which only the lease's holder may write.
    inbox = models.JSONField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="run_due"),
            models.Index(fields=["status", "changed_at"], name="run_by_status"),
            models.Index(fields=["reference"], condition=Q(reference__gt=""), name="run_reference"),
            models.Index(
                fields=["lock", "created_at"],
                condition=Q(lock__gt="") & ~Q(status__in=statuses.ENDED),
                name="run_queue_for_lock",
            ),
        ]
        constraints = [
            # Two workers may each see a different run as the oldest, if its start commits late.
            models.UniqueConstraint(
                fields=["lock"], condition=Q(has_turn=True), name="one_run_per_lock"
            )
        ]

    def __str__(self) -> str:
        return f"{self.workflow} {self.id}"

    @property
    def why(self) -> str:
        """The reason as a sentence, in the reader's language."""
        return say(self.reason or f"run.is_{self.status}", {"detail": self.detail})


class JournalEntry(models.Model):
    """The columns of `replay.entries.Entry`. Values are text: nothing queries inside them."""

    pk = models.CompositePrimaryKey("run_id", "position")
    # Not a foreign key: every insert already locks the run's row, and would look it up again.
    run_id = models.UUIDField()
    at = models.DateTimeField()
    position = models.IntegerField()
    checkpoint = models.BooleanField()
    kind = models.TextField()
    key = models.TextField()
    value = models.TextField(null=True)
    meta = models.TextField(null=True)

    class Meta:
        db_table = "orchestration_journal"
        verbose_name_plural = "journal entries"

    def __str__(self) -> str:
        return f"{self.position} {self.kind}"


class Heartbeat(models.Model):
    """A worker process's word that it is alive. It deletes the row when it stops."""

    name = models.TextField(primary_key=True)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    # When it last claimed or finished a run, and when a Celery message last reached it.
    worked_at = models.DateTimeField(null=True)
    message_at = models.DateTimeField(null=True)
    running = models.IntegerField()
    # How long its event loop has not answered: some workflow is blocking it.
    stalled_seconds = models.FloatField()
    workflows = ArrayField(models.TextField())

    def __str__(self) -> str:
        return self.name


class FailedWrite(models.Model):
    """A checkpoint that the database did not take, noted once it took writes again."""

    at = models.DateTimeField(db_index=True)
    run_id = models.UUIDField()
    workflow = models.TextField()
    error = models.TextField()

    def __str__(self) -> str:
        return f"{self.workflow} {self.at}"


class ChoreTurn(models.Model):
    """When a chore last ran, and how that went."""

    name = models.TextField(primary_key=True)
    started_at = models.DateTimeField()
    succeeded_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name
