"""The model-labelled requests that the built-in reader was tuned on, by catalogue, in data/."""

import csv
from collections import Counter
from datetime import datetime
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from loans.reading.builtin import reader
from loans.reading.catalogue import Catalogue, Listing
from loans.reading.scoring import Line
from loans.reading.validation import validate

DATA = Path(__file__).parent / "data"
# A Monday.
NOW = datetime(2027, 2, 8, 9, tzinfo=ZoneInfo("Europe/London"))


@cache
def catalogue(name="media"):
    with (DATA / f"{name}.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    units = Counter(row["Model"] for row in rows)
    listings = {
        Listing(
            row["Model"], row["Name"], row["Manufacturer"], row["Category"], units[row["Model"]]
        )
        for row in rows
    }
    return Catalogue(listings, {row["Asset Tag"]: row["Model"] for row in rows})


def lines(path):
    return [Line.model_validate_json(row) for row in path.read_text("utf-8").splitlines()]


def read(text, now=NOW, desk=None, earlier=None):
    desk = desk or catalogue()
    return validate(reader.read(text, desk, now, earlier), desk, now)
