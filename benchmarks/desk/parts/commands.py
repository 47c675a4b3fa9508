"""The commands, each from its launch to its exit, and the whole desk starting and at rest."""

import json
import os
import subprocess
import time
from datetime import UTC, datetime
from statistics import median
from typing import Any

from benchmarks.desk.data import sheets
from benchmarks.desk.rig import Desk
from tests.support.stack import Stack

STARTS = 3
IDLE_SECONDS = 60
IMPORTED_ROWS = [10_000, 100_000]


def run(stack: Stack, *command: object) -> dict[str, float]:
    """The command's time and its largest resident size."""
    began, arguments = time.perf_counter(), [*stack.program, *map(str, command)]
    process = subprocess.Popen(arguments, env=stack.env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"{command} failed"
    return {"seconds": time.perf_counter() - began, "megabytes": usage.ru_maxrss * 1024 / 1e6}


def commands(desk: Desk) -> dict[str, Any]:
    """The imports repeat the desk's own sheets, so every row is compared and none changes."""
    [(units, people, run_id)] = desk.sql(
        """SELECT (SELECT count(*) FROM loans_unit WHERE tag ^@ 'AT-'),
        (SELECT count(*) FROM loans_person), (SELECT id FROM orchestration_run LIMIT 1)"""
    )
    words = {"id": 1, "text": "Two cameras and a tripod from Monday to Wednesday"}
    words |= {"now": datetime.now(UTC).isoformat(), "timezone": "UTC"}
    files = {
        "import_equipment": sheets.equipment(units),
        "import_people": sheets.people(people),
        "read_requests": json.dumps(words),
    }
    for name, text in files.items():
        (desk.scratch / name).write_text(text, encoding="utf-8")
    backup = desk.scratch / "backup"
    lines = [
        ["migrate"],
        ["create_token", "staff"],
        ["invite", "person5"],
        ["show_run", run_id],
        ["stranded_runs"],
        *([name, desk.scratch / name] for name in files),
        ["backup", backup],
    ]
    figures = {line[0]: run(desk, *line) for line in lines}
    with Stack() as empty:
        figures["restore"] = run(empty, "restore", backup, "--noinput")
        empty.cluster.start()
        loans = "SELECT count(*) FROM loans_loan"
        assert empty.sql(loans) == desk.sql(loans)
    return figures


def imports() -> dict[str, Any]:
    """Into an empty desk whose database is running."""
    figures = {}
    for rows in IMPORTED_ROWS:
        with Stack() as stack:
            stack.cluster.hold()
            stack.run("migrate")
            sheet = stack.scratch / "equipment.csv"
            sheet.write_text(sheets.equipment(rows), encoding="utf-8")
            figures[str(rows)] = run(stack, "import_equipment", sheet)
            assert stack.sql("SELECT count(*) FROM loans_unit") == [(rows,)]
    return figures


def rest(desk: Desk) -> dict[str, Any]:
    """Warm starts, with the database stopped, and then a minute in which nobody calls."""
    seconds = []
    for _ in range(STARTS):
        desk.stop()
        assert not desk.cluster.process()
        began = time.perf_counter()
        desk.up()
        seconds.append(time.perf_counter() - began)
    desk.settle()
    client = desk.client()
    client.decide("supervisor", loan := desk.in_review(client))
    client.follow("staff", loan["reference"], "confirmed")
    client.page("staff", "/")
    time.sleep(5)
    before = desk.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    after = desk.cpu_seconds()
    return {
        "start_seconds": median(seconds),
        "percent_of_a_core": {r: 100 * (after[r] - before[r]) / IDLE_SECONDS for r in after},
        "megabytes": desk.megabytes(),
    }
