import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from loans.models import Loan
from tests.loans.reading.model_server import drafts, fails

LINE = {"id": 1, "now": "2027-02-08T23:30:00", "timezone": "Asia/Dubai"}
TRIPOD = LINE | {"text": "حامل ثلاثي بكرة من ١٠ إلى ٢"}


@pytest.fixture
def run(shelf, tmp_path):
    def read_requests(*rows, builtin=False):
        path, out, err = tmp_path / "requests.jsonl", StringIO(), StringIO()
        text = "".join(json.dumps(row, ensure_ascii=False) + "\r\n" for row in rows)
        path.write_text(text, "utf-8-sig")
        call_command("read_requests", path, builtin=builtin, stdout=out, stderr=err)
        return [json.loads(row) for row in out.getvalue().splitlines()], err.getvalue()

    return read_requests


def test_each_line_gets_a_line_and_nothing_is_booked(run):
    (tripod, empty), remarks = run(TRIPOD, LINE | {"id": "b", "text": ""})
    assert tripod == {
        "id": 1,
        "items": [{"model": "MK190X3", "quantity": 1}],
        "start_date": "2027-02-09",
        "end_date": "2027-02-09",
        "start_time": "10:00",
        "end_time": "14:00",
        "ask": [],
    }
    assert empty["ask"] == ["items", "start", "end"]
    assert "b: Say what you need" in remarks
    assert not Loan.objects.exists()


def test_a_desk_scores_its_model_and_learns_how_often_it_fell_back(run, model):
    day = {"start_date": "2027-02-09", "end_date": "2027-02-09"}
    expect = {"items": [{"any_of": ["MK190X3"]}], **day}
    labelled = LINE | {"text": "a tripod tomorrow", "expect": expect}
    server = model(drafts("EOS 90D", **day), fails(400))
    _, remarks = run(labelled, labelled)
    assert "1 of 2 wholly right (50%), 0 asked needlessly, 1 wrong without asking" in remarks
    assert "no usable answer to 1 of 2" in remarks
    assert "1 of 1 wholly right" in run(labelled, builtin=True)[1]
    assert len(server.received) == 2


def test_a_bad_line_is_named(run):
    with pytest.raises(CommandError, match="Line 2, timezone"):
        run(TRIPOD, TRIPOD | {"timezone": "Mars/Olympus"})
