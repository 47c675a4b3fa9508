"""Fill an empty desk with two years of loans, a month of bookings and today's open cases."""

import random
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from django.db import connection
from django.db.backends.postgresql.psycopg_any import DateTimeTZRange
from django.test import override_settings
from django.utils import timezone

from approvals.actions import decide
from benchmarks.desk.data import sheets
from benchmarks.desk.data.moulds import Foundry, Mould
from benchmarks.desk.data.stories import LINES
from lendwright.sample_service.client import SampleService
from loans.actions import requests
from loans.importing.run import import_file
from loans.models import Downtime, EquipmentModel, Kit, Loan, Person, Unit
from loans.models.loans import new_reference
from loans.terms import Ask
from orchestration.config import engine_config
from orchestration.models.operations import DestinationState
from orchestration.testing import drain

PASSWORD = "lendwright"
PAST, AHEAD = timedelta(days=730), timedelta(days=30)
ENDINGS = {"returned": 78, "revised": 8, "rejected": 4, "cancelled": 7, "unavailable": 3}
REASONS = ["Open day", "Field trip", "Guest lecture", "Lab practical", "Interviews", "ورشة عمل"]
PRUNED = {"orchestration_run", "orchestration_journal"}
BATCH = 5000


@dataclass(frozen=True)
class Size:
    loans: int

    @property
    def units(self) -> int:
        return max(400, self.loans // 10)

    @property
    def people(self) -> int:
        return max(200, self.loans * 3 // 100)

    @property
    def waiting(self) -> int:
        return max(30, self.loans * 3 // 1000)

    @property
    def unknown(self) -> int:
        return max(3, self.loans // 5000)


def generate(loans: int) -> None:
    size, chance = Size(loans), random.Random(loans)
    call_command("migrate", verbosity=0)
    if Person.objects.exists():
        raise SystemExit(f"The desk in {settings.HOME.path} is not empty.")
    with override_settings(ORCHESTRATION_CELERY_APP=None):
        moulds = {
            (story, lines): Mould.of(story, lines)
            for story in [*ENDINGS, "out", "confirmed"]
            for lines in range(1, LINES + 1)
        }
        _stock(size, chance)
        _copy_history(size, moulds, chance)
        with connection.cursor() as cursor:
            cursor.execute("SET statement_timeout = 0")
            cursor.execute("VACUUM ANALYZE")
        _open_cases(size, chance)
    assert Loan.objects.count() == loans


def _stock(size: Size, chance: random.Random) -> None:
    made = {"equipment": sheets.equipment(size.units), "people": sheets.people(size.people)}
    for kind, text in made.items():
        report = import_file(kind, text.encode())
        assert report.saved, report.refusal or report.problems
    Person.objects.update(password=make_password(PASSWORD))
    models = list(EquipmentModel.objects.all())
    for number in range(1, 11):
        kit = Kit.objects.create(name=f"Course kit {number}")
        for model in chance.sample(models, 4):
            kit.items.create(model=model)


def _copy_history(size: Size, moulds: dict[tuple[str, int], Mould], chance: random.Random) -> None:
    now = timezone.now().replace(minute=0, second=0, microsecond=0)
    units = list(Unit.objects.select_related("model__category").order_by("pk"))
    chance.shuffle(units)
    _take_out_of_service([units.pop() for _ in range(size.units // 100)], now)
    taken_until: dict[Unit, datetime] = defaultdict(lambda: now - 2 * PAST)
    pruned_before = now - timedelta(days=engine_config().retention_days)
    foundry, total = Foundry(), size.loans - size.waiting - size.unknown
    for number in range(total):
        start = now - PAST + timedelta(hours=(PAST + AHEAD) // timedelta(hours=1) * number // total)
        end = start + timedelta(hours=chance.choice([3, 6, 24, 48, 72, 120, 168]))
        story, lines = _story(start, end, now, chance), chance.choices([1, 2, 3], [70, 20, 10])[0]
        chosen: dict[int, Unit] = {}
        while len(chosen) < lines:
            # Squaring makes some units, and so some models, far more popular than others.
            unit = units[int(chance.random() ** 2 * len(units))]
            if taken_until[unit] <= start and unit.model_id not in chosen:
                chosen[unit.model_id] = unit
                taken_until[unit] = now + 2 * AHEAD if story == "out" and end < now else end
        # Ids follow the order of asking, as on a real desk.
        asked = start - timedelta(days=3) if start < now - AHEAD else _lately(start, now)
        values = {
            "reference": new_reference(),
            "reason": chance.choice(REASONS),
            "asked": asked,
            "decided": asked + timedelta(minutes=chance.randint(2, 59)),
            "starts_at": start,
            "collected": start,
            "ends_at": end,
            "returned": end,
        }
        values |= _people_in(_borrower(chance)) | _units_in(list(chosen.values()))
        foundry.cast(moulds[story, lines], values, PRUNED if asked < pruned_before else set())
        if number % BATCH == 0:
            foundry.pour()
    foundry.pour()


def _lately(start: datetime, now: datetime) -> datetime:
    """Spreads the asking for last month's and next month's loans over the last month."""
    first = now - AHEAD - timedelta(days=3)
    return first + (start - now + AHEAD) / (2 * AHEAD) * (now - timedelta(hours=1) - first)


def _story(start: datetime, end: datetime, now: datetime, chance: random.Random) -> str:
    if start >= now:
        return "confirmed"
    if end > now or (end > now - AHEAD and chance.random() < 0.03):
        return "out"
    return chance.choices(list(ENDINGS), list(ENDINGS.values()))[0]


@cache
def _everyone() -> dict[str, Person]:
    return {person.username: person for person in Person.objects.select_related("supervisor")}


@cache
def _borrowers() -> list[Person]:
    return [person for person in _everyone().values() if person.supervisor]


def _borrower(chance: random.Random) -> Person:
    """`staff`, whose pages are the ones timed, is the keenest borrower by far."""
    return _everyone()["staff"] if chance.random() < 0.02 else chance.choice(_borrowers())


def _people_in(borrower: Person) -> dict[str, object]:
    parts = {"borrower": borrower, "reviewer": borrower.supervisor, "desk": _everyone()["desk"]}
    values: dict[str, object] = {}
    for part, person in parts.items():
        values |= {part: person.username, f"{part}_id": person.pk, f"{part}_name": person.name}
    return values


def _units_in(units: list[Unit]) -> dict[str, object]:
    values: dict[str, object] = {}
    for line, unit in enumerate(units):
        values |= {
            f"unit{line}_id": unit.pk,
            f"tag{line}": unit.tag,
            f"model{line}_id": unit.model_id,
            f"model{line}": unit.model.name,
            f"title{line}": str(unit.model),
            f"category{line}_id": unit.model.category_id,
            f"category{line}": unit.model.category.name,
        }
    return values


def _take_out_of_service(units: list[Unit], now: datetime) -> None:
    since = DateTimeTZRange(now - timedelta(days=9), None)
    Downtime.objects.bulk_create(Downtime(unit=u, period=since, cause="damaged") for u in units)


def _open_cases(size: Size, chance: random.Random) -> None:
    """These have runs that are still going, so each is made by the product's own actions."""
    models = list(EquipmentModel.objects.values_list("name", flat=True))
    today = timezone.now().replace(minute=0, second=0, microsecond=0)

    def ask(person: Person, model: str, days_ahead: int, quantity: int = 1) -> Loan:
        start = today + timedelta(days=days_ahead)
        items = [{"model": model, "quantity": quantity}]
        return requests.submit(person, Ask(items, start, start + timedelta(1), REASONS[0]))

    for number in range(size.waiting):
        person = _everyone()["staff"] if number % 6 == 0 else _borrower(chance)
        quantity = 60 if number % 10 == 0 else 1
        ask(person, chance.choice(models), chance.randint(5, 40), quantity)
    unknown = [ask(_borrower(chance), models[0], 70 + 2 * n) for n in range(size.unknown)]
    drain()
    with tempfile.TemporaryDirectory() as folder, SampleService(Path(folder, "store")) as service:
        outside = {"booking": {"kind": "http", "url": service.url}}
        for loan in unknown:
            service.fail_next("lose_reply")
            # Or the next send would wait out the backoff from the last.
            DestinationState.objects.all().delete()
            proposal = Loan.objects.get(pk=loan.pk).request.proposal
            with override_settings(LOANS_DESTINATIONS=outside):
                reviewer = loan.borrower.supervisor
                decide(reviewer, proposal.pk, verdict="approve", digest=proposal.digest)
                drain()
    assert Loan.objects.filter(state="reconciling").count() == size.unknown
