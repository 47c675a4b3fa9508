import os
import re
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

import orchestration
from lendwright.drill import verdict
from lendwright.drill.options import PROMISES, Options
from lendwright.drill.plan import POINTS, faults_for
from lendwright.drill.stories import Approved
from orchestration.models import Operation


def drill(tmp_path, arguments):
    with subprocess.Popen(
        [sys.executable, "-m", "lendwright", "drill", *arguments.split()],
        env=os.environ | {"LENDWRIGHT_HOME": str(tmp_path / "real")},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            printed, _ = process.communicate()
        finally:
            # Not a kill, so that a drill which times out still stops its database.
            process.terminate()
    assert not (tmp_path / "real").exists()
    counts = {name: int(n) for name, n in re.findall(r"^(\w[\w ]+): +(\d+)$", printed, re.M)}
    assert set(verdict.COUNTS) < set(counts), printed
    return process.returncode, printed, counts


@pytest.mark.timeout(600)
def test_a_short_drill_is_clean(tmp_path):
    status, printed, counts = drill(tmp_path, "--loans 20 --faults 16 --promises none all")
    assert status == 0, printed
    assert [counts[name] for name in verdict.COUNTS] == [0] * 6
    assert "workers killed" in printed and "replies spoiled" in printed


@pytest.mark.timeout(600)
def test_a_blind_retry_fails_the_drill(tmp_path):
    status, _, counts = drill(tmp_path, "--loans 8 --faults 8 --promises none --blind-retry")
    assert status == 1 and counts["Duplicates"] > 0


def test_the_default_drill_kills_at_every_fault_point_in_the_code():
    sources = "".join(file.read_text() for file in Path(orchestration.__path__[0]).rglob("*.py"))
    assert set(re.findall(r'faults\.point\(\s*"([\w.]+)"', sources)) == set(POINTS)
    options = Options(160, 100, 1, [], 2, 1, redis=False, blind_retry=False, keep=False)
    assert {fault.how for fault in faults_for(options) if fault.kind == "kill"} == set(POINTS)
    assert faults_for(options) == faults_for(options)


def at(hour):
    return datetime(2027, 3, 1, hour, tzinfo=UTC)


def write(reference, action="book", start=10, end=12, key=None):
    booking = {
        "id": f"B-{reference}",
        "reference": reference,
        "status": "cancelled" if action == "cancel" else "active",
        "units": ["CAM-1"],
        "starts_at": at(start).isoformat(),
        "ends_at": at(end).isoformat(),
    }
    return {"action": action, "key": key or f"{reference}:{action}", "booking": booking}


def test_duplicates_are_found_under_the_same_key_or_another():
    log = [write("A"), write("A", "change"), write("B"), write("B"), write("A", key="other")]
    assert [line[0] for line in verdict.duplicates(log)] == ["B", "A"]


def test_an_overlap_counts_even_if_it_was_later_cancelled():
    touching, overlapping = write("B", start=12, end=13), write("C", start=9, end=11)
    log = [
        write("A"),
        touching,
        overlapping,
        write("C", "cancel"),
        write("A", "cancel"),
        write("D"),
    ]
    assert list(verdict.overlaps(log)) == ["C: overlaps A"]


def test_a_booking_that_only_one_side_holds_is_lost():
    def loan(reference, state="confirmed"):
        receipt = SimpleNamespace(external_id=f"B-{reference}")
        return SimpleNamespace(state=state, receipt=receipt, starts_at=at(10), ends_at=at(12))

    ours = {"A": loan("A"), "B": loan("B"), "C": loan("C", "cancelled"), "D": loan("D")}
    stories = dict.fromkeys(ours, SimpleNamespace(tag="CAM-1"))
    log = [write("A"), write("C"), write("D", end=13)]
    assert Counter(line[0] for line in verdict.lost(stories, ours, log, set())) == Counter("BCD")


def test_a_write_is_unapproved_unless_its_terms_were_approved_when_it_was_sent(database):
    def story(**yes):
        approved = Approved(**{"proposal": "P", "ends_at": at(12), "since": at(1)} | yes)
        return SimpleNamespace(tag="CAM-1", starts_at=at(10), approved=[approved])

    stories = {
        "A": story(until=at(3)),
        "B": story(until=at(1)),
        "C": story(since=at(3)),
        "D": story(ends_at=at(11)),
    }
    for reference in stories:
        sent = Operation.objects.create(key=f"{reference}:book", intent={}, payload={})
        sent.attempts.create(number=1, started_at=at(2))
    log = [write(reference) for reference in "ABCDE"]
    assert [line[0] for line in verdict.unapproved(stories, log)] == list("BCDE")


@pytest.mark.parametrize(
    ("promises", "looked", "needless"),
    [
        ("none", False, False),
        ("settles", False, False),
        ("lookup", True, False),
        ("lookup", False, True),
        ("dedup", False, True),
        ("lookup+settles", True, True),
    ],
)
def test_a_case_is_needless_where_the_promises_could_settle_it(
    database, promises, looked, needless
):
    case = Operation.objects.create(key="A:book", intent={}, payload={})
    case.attempts.create(number=1, outcome="unknown", started_at=at(2), ended_at=at(2))
    if looked:
        case.lookups.create(after_attempt=1, result="not_found", ended_at=at(2))
    entry = SimpleNamespace(reference="A", at=at(2), data={"operation": case.pk, "attempt": 1})
    stories = {"A": SimpleNamespace(interfered=False)}
    found = list(verdict.needless([entry], stories, PROMISES[promises]))
    assert found == [("A: A:book needed no person", False)] * needless
