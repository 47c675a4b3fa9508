"""Imports from the browser and the API: upload, preview, then hand the file to a worker."""

from datetime import timedelta
from typing import cast
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from loans.access import require_admin
from loans.importing.models import ImportJob
from loans.importing.report import BadFile, Kind, Options
from loans.importing.run import import_file
from loans.importing.sheets import require_size
from loans.importing.workflows import import_upload
from loans.models import Person
from orchestration.refusals import Conflict

KEPT_FOR = timedelta(days=7)


def upload(actor: Person, kind: Kind, file: UploadedFile) -> ImportJob:
    require_admin(actor)
    try:
        require_size(file.size or 0)
    except BadFile as refusal:
        raise ValidationError({"file": str(refusal)}) from None
    data = file.read()
    report = import_file(kind, data, preview=True)
    ImportJob.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).only("id").delete()
    return ImportJob.objects.create(
        kind=kind, filename=file.name or "", data=data, findings=report.model_dump(), actor=actor
    )


def preview_again(actor: Person, job_id: UUID, options: Options) -> ImportJob:
    require_admin(actor)
    job = get_object_or_404(ImportJob, pk=job_id)
    if job.stage == ImportJob.Stage.PREVIEW:
        report = import_file(cast(Kind, job.kind), bytes(job.data), options, preview=True)
        job.options, job.findings = options.model_dump(), report.model_dump()
    unstarted = ImportJob.objects.filter(pk=job_id, stage=ImportJob.Stage.PREVIEW)
    if not unstarted.update(options=job.options, findings=job.findings):
        raise Conflict(_("This import has already been started."))
    return job


@transaction.atomic
def start(actor: Person, job_id: UUID, *, skip_bad_rows: bool = False) -> ImportJob:
    """Imports what was last previewed. Starting it twice changes nothing."""
    require_admin(actor)
    job = get_object_or_404(ImportJob.objects.defer("data").select_for_update(), pk=job_id)
    if job.stage != ImportJob.Stage.PREVIEW:
        return job
    report = job.report
    if report.refusal:
        raise Conflict(report.refusal)
    if report.problems and not skip_bad_rows:
        raise Conflict(_("Some rows have a problem. Correct the file, or choose to skip them."))
    job.options["skip_bad_rows"] = skip_bad_rows
    job.stage, job.actor, job.done = ImportJob.Stage.RUNNING, actor, 0
    job.save(update_fields=["options", "stage", "actor", "done"])
    import_upload.start({"job": str(job.pk), "language": get_language()}, lock="loans.importing")
    return job
