from typing import Any

from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connection

from lendwright import broker, schema
from lendwright.backups import folder, restoring
from lendwright.backups.taking import take_backup


class Command(migrate.Command):
    help = "Bring the database's tables up to date, after backing them up."

    def handle(self, *args: Any, **options: Any) -> None:
        with schema.exclusively():
            applied, pending = schema.survey()
            if options["plan"] or options["check_unapplied"]:
                super().handle(*args, **options)
                return
            if applied and (pending or options["app_label"]):
                backup = folder.new_file("before-migration")
                take_backup(backup)
                self.stdout.write(f"Backed up to {backup} before migrating.")
            with connection.cursor() as cursor:
                cursor.execute("SET statement_timeout = 0")
                call_command("createcachetable", verbosity=0)
                # It holds only what the last few minutes' sign-ins did, which a crash may lose.
                cursor.execute("ALTER TABLE lendwright_cache SET UNLOGGED")
            broker.install()
            if pending or options["app_label"] or options["verbosity"]:
                super().handle(*args, **options)
            restoring.finish()
            with connection.cursor() as cursor:
                cursor.execute("RESET statement_timeout")
