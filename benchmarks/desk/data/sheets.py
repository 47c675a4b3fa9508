"""Made-up equipment and people, as the spreadsheets that a desk would import."""

import csv
import io
import random
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import count, islice

FIRST = ["Amal", "Ben", "Chen", "Dana", "Elif", "Farid", "Grace", "Hugo", "Ines", "Jonas", "مريم"]
LAST = ["Adeyemi", "Brandt", "Costa", "Dubois", "Evans", "Fischer", "Haddad", "Ito", "الحسن"]
TEAM = 15


def equipment(units: int) -> str:
    """The demo's models, in as many editions as it takes, with 1 to 40 units of each."""
    heading = ["Asset Tag", "Name", "Category", "Manufacturer", "Model", "Location"]
    rows = ([f"AT-{n:06}", *row] for n, row in enumerate(islice(_units(), units), 1))
    return _csv(heading, rows)


def _units() -> Iterator[list[str]]:
    with files("loans").joinpath("demo", "catalogue.csv").open(encoding="utf-8") as demo:
        # Names are copied into JSON text as they are, so none may hold a quotation mark.
        models = {r["Model"]: r for r in csv.DictReader(demo) if '"' not in r["Name"] + r["Model"]}
    chance = random.Random(1)
    for edition in count(1):
        mark = f" Mk {edition}" if edition > 1 else ""
        for name, row in models.items():
            place = f"Building {chance.randint(1, 12)}"
            unit = [row["Name"] + mark, row["Category"], row["Manufacturer"], name + mark, place]
            yield from [unit] * chance.choice([1, 2, 3, 4, 5, 6, 8, 10, 20, 40])


def people(total: int) -> str:
    """`staff`, `supervisor`, `desk` and `admin`, then teams that each have a supervisor."""
    chance = random.Random(2)
    rows = [
        ("admin", "admin", ""),
        ("supervisor", "supervisor", ""),
        ("desk", "desk", "supervisor"),
        ("staff", "staff", "supervisor"),
    ]
    leader = "supervisor"
    for number in range(len(rows), total):
        if number % TEAM:
            rows.append((f"person{number}", "staff", leader))
        else:
            leader = f"person{number}"
            rows.append((leader, "supervisor", "supervisor"))
    return _csv(
        ["Username", "Name", "Email", "Role", "Supervisor"],
        (
            [user, f"{chance.choice(FIRST)} {chance.choice(LAST)}", f"{user}@example.org", *rest]
            for user, *rest in rows
        ),
    )


def _csv(heading: list[str], rows: Iterable[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([heading, *rows])
    return text.getvalue()
