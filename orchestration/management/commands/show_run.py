from typing import Any
from uuid import UUID

from django.core.management.base import BaseCommand, CommandError, CommandParser

from orchestration import queries
from orchestration.models import Run


class Command(BaseCommand):
    help = "Show a run's journal, and what would run again if it were resumed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run_id", type=UUID)

    def handle(self, run_id: UUID, **options: Any) -> None:
        if (run := Run.objects.filter(pk=run_id).first()) is None:
            raise CommandError(f"There is no run {run_id}.")
        self.stdout.write(f"{run.workflow}: {run.status}. {run.why} {run.detail}".strip())
        for entry in queries.timeline(run):
            line = f"{entry.at:%Y-%m-%d %H:%M:%S}  {entry.kind:9}{entry.name} {entry.error}"
            self.stdout.write(line.rstrip())
        plan = queries.what_runs_again(run)
        for label, names in (
            ("Versions", [f"{name} {version}" for name, version in plan.versions.items()]),
            ("Replayed from the journal", plan.kept),
            ("Replayed as failures", plan.kept_failures),
            ("Would start again", plan.again),
            ("Waiting for answers to", [question.request_id for question in plan.questions]),
        ):
            self.stdout.write(f"{label}: {', '.join(names) or 'none'}")
