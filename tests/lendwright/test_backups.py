import os
import time
import zipfile

import pytest
from django.core.management import call_command
from django.db.migrations.recorder import MigrationRecorder

from lendwright.backups import folder, history, restoring
from lendwright.config.home import Home
from lendwright.errors import SetupError
from tests.support.browser import assert_accessible
from tests.support.desk import at
from tests.support.stack import Stack
from tests.support.waiting import eventually


@pytest.fixture
def home(database, settings, tmp_path):
    settings.HOME = Home(tmp_path)
    return settings.HOME


def test_a_backup_is_due_daily_and_old_ones_are_pruned(home, settings):
    settings.CONFIG = settings.CONFIG.model_copy(update={"backups_kept": 2})
    kept = folder.new_file("before-migration")
    for file in (kept, folder.new_file("daily"), second := folder.new_file("daily")):
        file.touch()
        os.utime(file, (0, time.time() - 25 * 3600))
    assert folder.daily_is_due()
    latest = home.path / history.back_up().file
    assert not folder.daily_is_due()
    assert set(home.backups.iterdir()) == {kept, second, latest}
    assert latest.stat().st_mode & 0o777 == 0o600


def test_a_backup_comes_before_a_migration(home):
    call_command("migrate", verbosity=0)
    assert not home.backups.exists()
    MigrationRecorder.Migration.objects.filter(app="sessions").delete()
    call_command("migrate", verbosity=0, fake=True)
    (backup,) = home.backups.iterdir()
    assert "sessions" not in dict(restoring.examine(backup).migrations)


def test_a_backup_that_cannot_be_written_says_why_and_leaves_nothing(home):
    with pytest.raises(SetupError, match="No such file or directory"):
        history.back_up(home.path / "nowhere" / "desk.zip")
    assert history.recent(1) == []


def test_a_damaged_or_newer_backup_is_refused(home):
    good, bad = home.path / "good.zip", home.path / "bad.zip"
    history.back_up(good)
    whole = good.read_bytes()
    middle = len(whole) // 2
    for content in (b"", whole[:middle], whole[:middle] + b"junk" + whole[middle + 4 :]):
        bad.write_bytes(content)
        with pytest.raises(SetupError, match="damaged"):
            restoring.examine(bad)
    newer = restoring.examine(good).model_copy(update={"migrations": [("loans", "9999_later")]})
    with zipfile.ZipFile(bad, "w") as archive:
        archive.writestr("manifest.json", newer.model_dump_json())
        archive.writestr("database.sql", "")
    with pytest.raises(SetupError, match="newer release"):
        restoring.examine(bad)


def test_nothing_is_booked_twice_after_a_restore(booking_service, tmp_path, page):
    """After the backup one loan is booked, one created, one revised and one cancelled."""
    destination = booking_service.table()
    with Stack(destinations={"booking": destination}) as desk:
        desk.stock().up()
        owner = desk.api("owner")

        def ask(day):
            return desk.ask(at(day), at(day, hour=12), model="MK190X3")

        def book(reference):
            desk.approve(reference)
            return desk.loan(reference, "confirmed")["reference"]

        def extend(reference, day):
            owner.patch(f"loans/{reference}/", json={"ends_at": at(day, hour=15).isoformat()})
            desk.approve(reference)
            eventually(lambda: "T15:00" in desk.loan(reference)["ends_at"])

        booked, revised, cancelled, untouched = ask(2), book(ask(3)), book(ask(4)), ask(6)
        desk.run("backup", tmp_path / "desk.zip")
        receipt = desk.loan(book(booked))["receipt"]
        created = book(ask(5))
        extend(revised, 3)
        owner.post(f"loans/{cancelled}/cancel/", json={"reason": "Called off"})
        desk.loan(cancelled, "cancelled")
        desk.stop()

        assert "--noinput" in desk.run("restore", tmp_path / "desk.zip", check=False).stderr
        said = desk.run("restore", tmp_path / "desk.zip", "--noinput").stdout
        assert "The gap" in said
        assert "gate is shut" in said
        for reference, kind in [
            (booked, "Booked"),
            (created, "Requested and booked"),
            (revised, "Changed"),
            (cancelled, "Cancelled"),
        ]:
            assert f"{reference} at booking: {kind} in the gap" in said

        writes = len(booking_service.requests("book", "change", "cancel"))
        desk.up()
        desk.approve(untouched)
        desk.approve(booked)
        for start, end in [(at(5), at(5, hour=11)), (at(3, hour=14), at(3, hour=15))]:
            times = {"starts_at": start.isoformat(), "ends_at": end.isoformat()}
            rival = {"items": [{"tag": "TRI-1"}], "reason": "Rival", **times}
            desk.loan(owner.post("loans/", json=rival).json()["reference"], "needs_information")
        assert len(booking_service.requests("book", "change", "cancel")) == writes

        desk.sign_in(page, "admin")
        page.goto(f"{desk.url}/backups/")
        assert_accessible(page)
        page.get_by_label("What you compared").fill("Read the four differences.")
        page.get_by_role("button", name="Resume sending").click()
        assert desk.loan(booked, "confirmed")["receipt"] == receipt
        desk.loan(untouched, "confirmed")
        desk.loan(cancelled, "cancelled")
        extend(revised, 3)
        held = sorted(booking["reference"] for booking in booking_service.bookings("active"))
        assert held == sorted([booked, created, revised, untouched])
        assert desk.sql("SELECT reference FROM loans_stray") == [(created,)]
