"""Copying a story's rows. A mould is their COPY text, with a blank for whatever differs.

Nothing here names a column, so the copies stay true to what the product writes.
"""

import re
import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection

from approvals.models import Notice
from benchmarks.desk.data.stories import STORIES, Stage

OUR_APPS = {"loans", "approvals", "orchestration"}
# While a story plays, each table's ids start at a number that shows which table they are from.
FIRST_ID, IDS_PER_TABLE = 770_000_000, 100_000
VARYING = re.compile(
    r"(?P<moment>\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|\+00(?::00)?))"
    r"|(?P<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"|(?P<reference>LN-\w{5}-\w{5})"
    r"|zz(?P<named>\w+?)zz"
    r"|\b(?P<id>77\d{7})\b"
)
MODELS = [model for model in apps.get_models() if model._meta.app_label in OUR_APPS]
TABLES = sorted({model._meta.db_table for model in MODELS})
# One row for the whole desk, as opposed to a loan's own rows.
SHARED = {"orchestration_destinationstate", "orchestration_heartbeat"}


@dataclass
class Mould:
    tables: dict[str, str] = field(default_factory=dict)
    uuids: set[str] = field(default_factory=set)
    ids: set[int] = field(default_factory=set)
    # Blank -> the copy's time that it follows, and by how much.
    moments: dict[str, tuple[str, timedelta]] = field(default_factory=dict)

    @classmethod
    def of(cls, story: str, lines: int) -> "Mould":
        _empty_tables()
        stage = Stage(lines)
        before = _dump()
        STORIES[story](stage)
        Notice.objects.update(mail_due=False, read_at=stage.scenes["decided"])
        mould = cls()
        for table, rows in _dump().items():
            if table not in SHARED and (new := [row for row in rows if row not in before[table]]):
                text = "".join(new).replace("{", "{{").replace("}", "}}")
                mould.tables[table] = VARYING.sub(lambda found: mould._blank(found, stage), text)
        _empty_tables(restart=True)
        return mould

    def _blank(self, found: re.Match[str], stage: Stage) -> str:
        name = found["named"] or found.lastgroup
        if found["uuid"]:
            self.uuids.add(name := f"u{found['uuid']}")
        elif found["id"]:
            cast = {pk: part for part, pk in stage.cast().items()}
            if not (name := cast.get(int(found["id"]))):
                self.ids.add(int(found["id"]))
                name = f"i{found['id']}"
        elif found["moment"]:
            moment = datetime.fromisoformat(found["moment"])
            anchor = {stage.starts_at: "starts_at", stage.ends_at: "ends_at"}.get(moment)
            if anchor:
                return f"{{{anchor}}}"
            begun = [scene for scene, at in stage.scenes.items() if at <= _latest(moment)]
            scene = begun[-1] if begun else "asked"
            delay = timedelta(minutes=(moment - stage.scenes[scene]).total_seconds() // 60)
            delay = max(delay, timedelta())
            self.moments[name := f"{scene}_{delay // timedelta(minutes=1)}"] = scene, delay
        return f"{{{name}}}"


def _latest(moment: datetime) -> datetime:
    return moment if moment.microsecond else moment + timedelta(microseconds=999_999)


class Foundry:
    """Collects copies, and writes them a table at a time."""

    def __init__(self) -> None:
        self.rows: dict[str, list[str]] = defaultdict(list)
        # Above the ids that the imports of people and equipment have used.
        self.ids: dict[int, Iterator[int]] = defaultdict(lambda: count(100_000))

    def cast(self, mould: Mould, values: dict[str, object], without: set[str]) -> None:
        own = values | {name: str(uuid.uuid4()) for name in mould.uuids}
        own |= {f"i{pk}": next(self.ids[pk // IDS_PER_TABLE]) for pk in sorted(mould.ids)}
        for name, (scene, delay) in mould.moments.items():
            own[name] = (values[scene] + delay).isoformat()
        own |= {name: values[name].isoformat() for name in ("starts_at", "ends_at")}
        for table, text in mould.tables.items():
            if table not in without:
                self.rows[table].append(text.format_map(own))

    def pour(self) -> None:
        with connection.cursor() as cursor:
            cursor.execute("SET session_replication_role = replica")
            for table, rows in self.rows.items():
                with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                    copy.write("".join(rows))
            cursor.execute("RESET session_replication_role")
            for statement in connection.ops.sequence_reset_sql(no_style(), MODELS):
                cursor.execute(statement)
        self.rows.clear()


def _dump() -> dict[str, list[str]]:
    rows = {}
    with connection.cursor() as cursor:
        for table in TABLES:
            with cursor.copy(f"COPY {table} TO STDOUT") as copy:
                rows[table] = [bytes(row).decode() for row in copy]
    return rows


def _empty_tables(restart: bool = False) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")
        for number, table in enumerate(TABLES):
            cursor.execute(f"DELETE FROM {table}")
            for sequence in connection.introspection.get_sequences(cursor, table):
                first = 1 if restart else FIRST_ID + number * IDS_PER_TABLE
                cursor.execute("SELECT setval(%s, %s, false)", [sequence["name"], first])
        cursor.execute("RESET session_replication_role")
