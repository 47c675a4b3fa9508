import csv
from datetime import timedelta

import pytest
from django.utils import timezone

from approvals.console import log
from tests.support.desk import ask, give


@pytest.fixture
def rejected(console, cast, shelf):
    loan = ask(cast.owner)
    give(loan, "reject", comment="=HYPERLINK(1) Needed for the graduation, حفل")
    console.send("stops/", kind="intake", reason="Stocktaking")
    return loan


def topics(console, **query):
    return [entry["code"].split(".")[0] for entry in console.read("log/", **query)["results"]]


def test_it_holds_decisions_and_interventions_and_finds_them_by_any_word(console, rejected):
    today = timezone.localdate()

    assert topics(console) == ["stop", "proposal"]
    for words in ["Graduation", "حفل", rejected.reference.lower(), "superv graduation", "rejected"]:
        assert topics(console, q=words) == ["proposal"], words
    assert topics(console, q="admin graduation") == topics(console, q="'&|!:*\\") == []
    assert topics(console, topic="stop") == ["stop"] and topics(console, topic="other") == []
    assert len(topics(console, since=today, until=today)) == 2
    assert topics(console, until=today - timedelta(days=1)) == []
    assert len(topics(console, since="0001-01-01", until="9999-12-31")) == 2
    assert console.get("/console/log/", {"q": "\0", "since": "soon"}).status_code == 400


@pytest.mark.parametrize("path", ["/console/log/export/", "/api/v1/log/export/"])
def test_the_export_holds_every_match_and_no_formula(console, cast, rejected, monkeypatch, path):
    monkeypatch.setattr(log, "EXPORT_BATCH", 1)
    cast.supervisor.name = "=1+1"
    cast.supervisor.save()

    def export(**query):
        content = console.get(path, query, HTTP_ACCEPT="text/csv").getvalue().decode("utf-8-sig")
        return list(csv.DictReader(content.splitlines()))

    _stop, decision = export()

    assert (decision["Who"], decision["Reference"]) == ("'=1+1", rejected.reference)
    assert "graduation, حفل" in decision["What"] + decision["Note"]
    assert not any(cell.startswith("=") for cell in decision.values())
    assert export(q="graduation") == [decision]
