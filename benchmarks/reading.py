"""The built-in reader's score on requests that it was not tuned to, and its speed.

Run `python -m benchmarks.reading`. Whoever changes the reader to suit a request in `requests/`
moves that file to the tests' corpus and writes a new one.
"""

import csv
import json
import time
from pathlib import Path
from zoneinfo import ZoneInfo

from benchmarks.desk.client import stopwatch, summary
from tests.support.stack import CHECKOUT, Stack

REQUESTS = Path(__file__).parent / "requests"
MEDIA = CHECKOUT / "tests/loans/reading/data/media.csv"
UNITS, UNITS_PER_MODEL = 10_000, 10
TARGET_MS = 20


def main() -> None:
    for name in ("general", "institute"):
        with Stack() as desk:
            score(desk.stock(equipment=(REQUESTS / f"{name}.csv").read_text("utf-8")), name)
    with Stack() as desk:
        desk.stock(equipment=MEDIA.read_text("utf-8"))
        score(desk, "media", "media-roundabout")
        desk.run("import_equipment", more_units(desk.scratch / "more.csv"))
        found = json.loads(desk.python("from benchmarks.reading import measure; measure()"))
    print(
        f"{found['units']:,} units of {found['models']:,} models, {found['samples']} readings: "
        f"median {found['median']:.1f} ms, p95 {found['p95']:.1f} ms (target {TARGET_MS} ms). "
        f"Indexing the catalogue, once per change to it: {found['indexing']:.0f} ms."
    )


def score(desk: Stack, *names: str) -> None:
    for name in names:
        print(name, desk.run("read_requests", REQUESTS / f"{name}.jsonl").stderr, sep="\n")


def more_units(path: Path) -> Path:
    """Further models of the same kinds, so that a generic word has many that fit."""
    header, *rows = csv.reader(MEDIA.read_text("utf-8").splitlines())
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for number in range(UNITS - len(rows)):
            model = number // UNITS_PER_MODEL
            _, title, category, maker, _, place = rows[model % len(rows)]
            writer.writerow([f"GEN-{number:05}", title, category, maker, f"QX{model}", place])
    return path


def measure() -> None:
    """Runs inside the desk. A reading includes the query that checks for a changed catalogue."""
    from loans.reading.readers import read_builtin
    from loans.reading.scoring import Line
    from loans.reading.stock import current_catalogue

    began = time.perf_counter()
    catalogue = current_catalogue()
    indexing = 1000 * (time.perf_counter() - began)
    samples: list[float] = []
    for row in MEDIA.with_suffix(".jsonl").read_text("utf-8").splitlines():
        line = Line.model_validate_json(row)
        with stopwatch(samples):
            read_builtin(line.text, line.local_now(ZoneInfo("UTC")))
    size = {"units": len(catalogue.tags), "models": len(catalogue.listings)}
    print(json.dumps(summary(samples) | size | {"indexing": indexing}))


if __name__ == "__main__":
    main()
