from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import time_machine
from django.core.exceptions import ValidationError
from django.test import override_settings
from hypothesis import given
from hypothesis import strategies as st

from loans.clock import instant
from loans.models import Loan
from tests.loans.api.test_loans import body
from tests.support.desk import at

WRONG = [
    ("items", []),
    ("items", "EOS 90D"),
    ("items", None),
    ("items", [7]),
    ("items", [{}]),
    ("items", [{"model": "Hasselblad"}]),
    ("items", [{"model": 90}]),
    ("items", [{"model": "EOS 90D", "qty": 2}]),
    ("items", [{"tag": "CAM\0"}]),
    *(("items", [{"model": "EOS 90D", "quantity": n}]) for n in (0, -1, 10**30, 1.5, "2", True)),
    ("starts_at", at(-3).isoformat()),
    ("starts_at", "0001-01-01T00:00+23:00"),
    ("starts_at", "2027-02-30T10:00"),
    ("starts_at", 1_800_000_000),
    ("starts_at", "next week, some time"),
    ("ends_at", "9999-12-31T23:59-23:00"),
    ("ends_at", at(1).isoformat()),
    ("ends_at", at(4).date().isoformat()),
    ("reason", "a\0b"),
    ("reason", "x" * 2001),
    ("reason", ["why"]),
    ("text", " "),
    ("borrower", "nobody"),
    ("walk_up", "yes"),
]


def test_a_wrong_value_is_refused_by_the_name_of_its_field(api):
    for field, value in WRONG:
        answer = api().post("loans/", body(**{field: value}))
        assert answer.status_code == 400, (field, value)
        assert {name.split(".")[0] for name in answer.json()["errors"]} == {field}, (field, value)
    assert not Loan.objects.exists()


def test_a_body_that_is_no_json_object_is_refused(api):
    for raw in [b"{", b"[]", b"null", b"7", b"\xff", b'{"text": "\\ud800"}', b"[" * 5000, b""]:
        answer = api().post("loans/", raw, content_type="application/json")
        assert (answer.status_code, answer.json()["status"]) == (400, 400), raw


def test_an_edit_with_only_a_misspelt_field_is_refused(api):
    reference = api().post("loans/", body()).json()["reference"]
    answer = api().patch(f"loans/{reference}/", {"end_at": at(9).isoformat()})
    assert list(answer.json()["errors"]) == ["end_at"]


@time_machine.travel("2027-01-04 09:00 +0000")
def test_a_time_without_an_offset_is_the_desks(api, settings):
    settings.LOANS_TIME_ZONE = "Europe/Zurich"

    def post(starts_at):
        return api().post("loans/", body(starts_at=starts_at, ends_at="2027-11-01T09:00")).json()

    assert post("2027-07-01T09:00")["starts_at"] == "2027-07-01T09:00:00+02:00"
    assert Loan.objects.get().starts_at == datetime(2027, 7, 1, 7, tzinfo=UTC)
    assert "clocks go forward" in post("2027-03-28T02:30")["errors"]["starts_at"][0]
    assert "clocks go back" in post("2027-10-31T02:30")["errors"]["starts_at"][0]
    assert post("2027-10-31T02:30+01:00")["starts_at"] == "2027-10-31T02:30:00+01:00"


@given(
    st.sampled_from(
        [("Europe/Zurich", 3, 28), ("Europe/Zurich", 10, 31), ("Australia/Lord_Howe", 4, 4)]
    ),
    st.integers(0, 6 * 60),
)
def test_a_wall_time_is_taken_exactly_when_one_instant_shows_it(change, minutes):
    name, month, day = change
    wall = datetime(2027, month, day, tzinfo=UTC) + timedelta(minutes=minutes)
    nearby = (wall - timedelta(minutes=30 * n) for n in range(26))
    showing = [n for n in nearby if n.astimezone(ZoneInfo(name)).replace(tzinfo=UTC) == wall]
    with override_settings(LOANS_TIME_ZONE=name):
        if len(showing) == 1:
            assert [instant(wall.replace(tzinfo=None))] == showing
        else:
            with pytest.raises(ValidationError):
                instant(wall.replace(tzinfo=None))
