"""The commands, the pages and the API."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connections
from playwright.sync_api import expect

from loans.importing.equipment import plan
from loans.importing.models import ImportJob
from loans.models import Person, Unit
from orchestration.testing import drain
from tests.loans.importing.files import stock
from tests.support.browser import assert_accessible
from tests.support.clients import Calling, browsing

GOOD = "Asset Tag,Name,Price\nA,Mic,90\nB,Lamp,20\n"
ONE_BAD = GOOD + "a,Stand,10\n"


def command(name, text, folder, *options):
    (folder / "file.csv").write_text(text)
    call_command(name, folder / "file.csv", *options, stdout=(out := io.StringIO()), stderr=out)
    return out.getvalue()


def upload(text):
    return {"kind": "equipment", "file": SimpleUploadedFile("stock.csv", text.encode())}


def test_the_command_previews_refuses_and_skips(database, tmp_path):
    assert "Asset Tag -> tag" in command("import_equipment", GOOD, tmp_path, "--preview")
    with pytest.raises(CommandError, match="1 of 3 rows"):
        command("import_equipment", ONE_BAD, tmp_path)
    assert stock() == []
    said = command("import_equipment", ONE_BAD, tmp_path, "--skip-bad-rows")
    assert (
        "Ignored columns: Price" in said and "Row 4: The tag a" in said and "2 units added" in said
    )


def test_the_command_for_people_takes_a_mapping(database, tmp_path):
    command("import_people", "Konto,Name\nsam,Sam\n", tmp_path, "--map", "Konto=username")
    assert str(Person.objects.get(username="sam")) == "Sam"


def test_a_missing_file_is_a_message(tmp_path):
    with pytest.raises(CommandError, match="Cannot read"):
        call_command("import_people", tmp_path / "none.csv")


def test_the_api_previews_maps_and_imports_once(cast):
    api = Calling(cast.admin)
    job = api.post("imports/", upload(ONE_BAD), format="multipart").json()
    assert [problem["row"] for problem in job["report"]["problems"]] == [4]
    path = f"imports/{job['id']}/"
    assert api.put(path, {"columns": {"Price": "location"}}).status_code == 200
    assert api.post(f"{path}start/", {}).status_code == 409
    for _ in range(2):
        assert api.post(f"{path}start/", {"skip_bad_rows": True}).status_code == 202
        drain()
    done = api.get(path).json()
    assert (done["stage"], done["done"], done["report"]["created"]) == ("done", 2, 2)
    assert [row[5] for row in stock()] == ["90", "20"]
    assert not ImportJob.objects.get().data


def test_only_an_administrator_imports(cast):
    assert Calling(cast.desk).post("imports/", upload(GOOD), format="multipart").status_code == 403
    assert browsing(cast.desk).post("/import/", upload(GOOD)).status_code == 403
    assert not ImportJob.objects.exists()


def test_a_mapping_that_was_not_previewed_is_not_imported(cast):
    client = browsing(cast.admin)
    url = client.post("/import/", upload(GOOD)).url
    client.post(url, {"column_0": "tag", "column_1": "name", "column_2": "model", "start": "all"})
    drain()
    assert stock() == [] and ImportJob.objects.get().options["columns"] == {"Price": "model"}


def test_progress_is_visible_to_others_before_the_import_commits(cast, monkeypatch):
    seen, save = [], plan.EquipmentPlan.save

    def watched(self, actor):
        other = connections.create_connection("default")
        for done in save(self, actor):
            yield done
            with other.cursor() as cursor:
                cursor.execute(
                    "SELECT done, (SELECT count(*) FROM loans_unit) FROM loans_importjob"
                )
                seen.append(cursor.fetchone())
        other.close()

    monkeypatch.setattr(plan, "BATCH", 1)
    monkeypatch.setattr(plan.EquipmentPlan, "save", watched)
    api = Calling(cast.admin)
    api.post(
        f"imports/{api.post('imports/', upload(GOOD), format='multipart').json()['id']}/start/", {}
    )
    drain()
    assert seen == [(1, 0), (2, 0)] and Unit.objects.count() == 2


def test_an_import_in_the_browser(site, page, cast):
    site.sign_in(page, cast.admin, "/import/")
    file = {"name": "stock.csv", "mimeType": "text/csv", "buffer": ONE_BAD.encode()}
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_role("button", name="Preview the import").click()
    expect(page.get_by_text("The tag a is already on row 2.")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Price").select_option("Location")
    page.get_by_role("button", name="Update the preview").click()
    with site.paused():
        page.get_by_role("button", name="Skip the bad rows").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_text("The import is finished")).to_be_visible()
    assert [(row[0], row[5]) for row in stock()] == [("A", "90"), ("B", "20")]
