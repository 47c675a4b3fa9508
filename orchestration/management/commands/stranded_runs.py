from typing import Any

from django.core.management.base import BaseCommand, CommandError

from orchestration import queries


class Command(BaseCommand):
    help = "List the unfinished runs that this code could not carry on. Run it before deploying."

    def handle(self, **options: Any) -> None:
        count = 0
        for count, stranded in enumerate(queries.stranded_runs(), 1):  # noqa: B007
            run = stranded.run
            why = "this version is not defined, and no migration starts from it"
            if stranded.missing_steps:
                why = f"these steps no longer exist: {', '.join(stranded.missing_steps)}"
            self.stdout.write(
                f"{run.pk}  {run.workflow} version {run.version}, {run.status}: {why}"
            )
        if count:
            raise CommandError(
                f"Runs that would be held: {count}. Keep their version's definition, or add a "
                "migration."
            )
        self.stdout.write("No run would be stranded.")
