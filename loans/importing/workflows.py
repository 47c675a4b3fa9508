"""An uploaded file is imported by a worker, so that the page can show progress."""

from contextlib import closing
from typing import cast

from django.db import connections
from django.utils import translation

from loans.importing.models import ImportJob
from loans.importing.report import Kind, Options
from orchestration import step, workflow


@workflow(name="loans.import", version="1")
async def import_upload(message: dict[str, str]) -> None:
    await carry_out(message["job"], message["language"])


@step(timeout=3600)
def carry_out(job_id: str, language: str) -> None:
    """Safe to run again: a file that was already saved changes nothing the second time."""
    from loans.importing.run import import_file

    running = ImportJob.objects.filter(pk=job_id, stage=ImportJob.Stage.RUNNING)
    for job in running.select_related("actor"):
        # The import is one transaction, so its progress needs a connection of its own.
        with closing(connections.create_connection("default")) as side:

            def progress(done: int, total: int) -> None:
                with side.cursor() as cursor:
                    cursor.execute(
                        "UPDATE loans_importjob SET done = %s WHERE id = %s", [done, job_id]
                    )

            try:
                with translation.override(language):
                    report = import_file(
                        cast(Kind, job.kind),
                        bytes(job.data),
                        Options(**job.options),
                        actor=job.actor,
                        progress=progress,
                    )
            except Exception:
                running.update(stage=ImportJob.Stage.PREVIEW)
                raise
        if report.saved:
            running.update(stage=ImportJob.Stage.DONE, findings=report.model_dump(), data=b"")
        else:
            running.update(stage=ImportJob.Stage.PREVIEW, findings=report.model_dump())
