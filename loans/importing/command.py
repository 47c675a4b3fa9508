"""What the two import commands share."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from loans.importing.report import Kind, Options, Remark, Report
from loans.importing.run import import_file
from loans.importing.sheets import MAX_BYTES

SHOWN_REMARKS = 100
PROGRESS_FROM = 5000


class ImportCommand(BaseCommand):
    kind: Kind
    noun: str
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a CSV or xlsx file")
        parser.add_argument("--preview", "--dry-run", action="store_true", help="save nothing")
        parser.add_argument("--skip-bad-rows", action="store_true", help="import the other rows")
        parser.add_argument(
            "--map",
            action="append",
            default=[],
            metavar="HEADING=FIELD",
            help="read a column as a field; with no field, ignore it",
        )
        parser.add_argument("--sheet", default="", help="the worksheet to read")
        parser.add_argument("--encoding", default="", help="of a CSV file, such as cp1251")

    def handle(self, *, file: Path, preview: bool, **given: Any) -> None:
        try:
            with file.open("rb") as stream:
                data = stream.read(MAX_BYTES + 1)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        if unmapped := [pair for pair in given["map"] if "=" not in pair]:
            raise CommandError(f"Write --map as HEADING=FIELD, not {unmapped[0]}.")
        options = Options(
            columns=dict(pair.rsplit("=", 1) for pair in given["map"]),
            date_order=(given.get("date_order") or "").replace("-", "_"),
            **{name: given[name] for name in ("encoding", "sheet", "skip_bad_rows")},
            separate_makers=given.get("separate_makers", False),
        )
        report = import_file(self.kind, data, options, preview=preview, progress=self._progress)
        self._show(report, preview)
        if report.problems and not options.skip_bad_rows:
            raise CommandError(
                f"Nothing was imported: {len(report.problems)} of {report.rows} rows have a "
                "problem. Correct them, or add --skip-bad-rows."
            )
        self.stdout.write(
            f"{'Preview, nothing saved' if preview else 'Imported'}: {report.created} {self.noun} "
            f"added, {report.updated} updated, {report.unchanged} unchanged; "
            f"{len(report.problems)} of {report.rows} rows skipped."
        )

    def _show(self, report: Report, preview: bool) -> None:
        for column in report.columns:
            if preview and column.field:
                self.stdout.write(f"{column.heading} -> {column.field}")
        if report.ignored:
            self.stdout.write(f"Ignored columns: {'; '.join(report.ignored)}")
        if report.refusal:
            raise CommandError(f"Nothing was imported. {report.refusal}")
        _list(report.notes, "Note on row", self.stdout)
        _list(report.problems, "Row", self.stderr)

    def _progress(self, done: int, total: int) -> None:
        if total >= PROGRESS_FROM and done % PROGRESS_FROM == 0:
            self.stdout.write(f"{done} of {total} {self.noun}...")
            self.stdout.flush()


def _list(remarks: list[Remark], prefix: str, stream: Any) -> None:
    for remark in remarks[:SHOWN_REMARKS]:
        stream.write(f"{prefix} {remark.row}: {remark.message}")
    if len(remarks) > SHOWN_REMARKS:
        stream.write(f"... and {len(remarks) - SHOWN_REMARKS} more.")
