import asyncio
import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import pydantic
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from loans.reading import read_request
from loans.reading.database import query
from loans.reading.readers import read_builtin
from loans.reading.schema import TOPICS, Reading
from loans.reading.scoring import Line, Verdict, judge, printed, summary
from loans.reading.stock import current_catalogue
from loans.rules import desk_zone


class Command(BaseCommand):
    help = "Read requests in plain words and print what was understood. Books nothing."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="JSON lines of {id, text, now, timezone}")
        parser.add_argument(
            "--builtin", action="store_true", help="use the built-in reader even if a model is set"
        )

    def handle(self, *, file: Path, builtin: bool, **options: Any) -> None:
        try:
            rows = file.read_text("utf-8-sig").split("\n")
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise CommandError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
        lines = [self._parse(row, number) for number, row in enumerate(rows, 1) if row.strip()]
        if not current_catalogue().listings:
            self.stderr.write("This desk has no equipment yet, so every item will be asked about.")
        asyncio.run(self._read_all(lines, desk_zone(), builtin))

    def _parse(self, row: str, number: int) -> Line:
        try:
            return Line.model_validate_json(row)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            place = ", ".join([f"Line {number}", *map(str, first["loc"])])
            raise CommandError(f"{place}: {first['msg']}") from None

    async def _read_all(self, lines: list[Line], zone: ZoneInfo, builtin: bool) -> None:
        verdicts: dict[str, Counter[Verdict]] = defaultdict(Counter)
        fallbacks = 0
        for line in lines:
            reading = await self._read(line, zone, builtin)
            self.stdout.write(json.dumps(printed(line.id, reading)))
            fallbacks += reading.fell_back
            if line.expect:
                verdicts[line.lang][judge(reading, line.expect, line.ask)] += 1
        for sentence in summary(verdicts):
            self.stderr.write(sentence, style_func=str)
        if fallbacks:
            self.stderr.write(
                f"The model gave no usable answer to {fallbacks} of {len(lines)}; "
                "the built-in reader read those."
            )

    async def _read(self, line: Line, zone: ZoneInfo, builtin: bool) -> Reading:
        now = line.local_now(zone)
        try:
            if builtin:
                return await query(read_builtin, line.text, now)
            return await read_request(line.text, now=now)
        except ValidationError as error:
            self.stderr.write(f"{line.id}: {' '.join(error.messages)}")
            return Reading(ask=list(TOPICS))
