from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from loans.actions.custody import hand_over, take_back
from loans.actions.equipment import edit_unit, return_to_service, take_out_of_service
from loans.availability import free_units
from loans.models import Custody, Downtime, EquipmentModel, Kit, Unit
from tests.loans.importing.files import load, saved, stock, workbook
from tests.support.clients import browsing
from tests.support.desk import booked, booked_from_now


def free():
    soon = timezone.now() + timedelta(days=1)
    return sorted(free_units(soon, soon + timedelta(hours=1)).values_list("tag", flat=True))


def counts(report):
    return report.created, report.updated, report.unchanged


def test_a_preview_counts_what_the_import_will_do_and_saves_nothing(database):
    saved("Tag,Name,Location\nA,Mic,Store\nB,Mic,Store\n")
    before, text = stock(), "Tag,Name,Location\na,Mic,Studio\nB,Mic,Store\nC,Lamp,Store\n"
    assert counts(load(text, preview=True)) == (1, 1, 1)
    assert stock() == before
    assert counts(saved(text)) == (1, 1, 1)
    assert [(row[0], row[5]) for row in stock()] == [
        ("a", "Studio"),
        ("B", "Store"),
        ("C", "Store"),
    ]


def test_units_that_a_file_leaves_out_still_count_for_their_model(database):
    saved("Tag,Name,Model\nStraße,Mic,M1\nB,Mic,M1\nC,Lamp,L1\n")
    assert counts(saved("Tag,Name,Model\nSTRASSE,Mic,M2\nc,Lamp,L2\n")) == (0, 2, 0)
    assert sorted(EquipmentModel.objects.values_list("name", "units__tag")) == [
        ("L2", "c"),
        ("M1", "B"),
        ("M2", "STRASSE"),
    ]


def test_a_column_that_the_next_file_lacks_is_left_alone(database):
    saved("Tag,Name,Category,Make,Model,Location,Status\nA,Mic,Audio,Rode,NTG2,Store,Broken\n")
    saved("Tag,Name\nA,Long mic\n")
    assert stock() == [["A", "Long mic", "Audio", "Rode", "NTG2", "Store"]]
    assert free() == []


def test_an_edit_in_the_product_survives_until_the_file_itself_changes(cast):
    saved("Tag,Name,Location\nA,Mic,Store\n")
    edit_unit(cast.desk, Unit.objects.get().pk, location="Studio")
    saved("Tag,Name,Location,Serial\nA,Mic,Store,99\n")
    assert Unit.objects.values_list("location", "serial").get() == ("Studio", "99")
    saved("Tag,Name,Location\nA,Mic,Annex\n")
    assert Unit.objects.get().location == "Annex"


def test_rows_without_a_tag_get_one_and_are_recognised_again(database):
    saved("Tag,Name,Model,Location\n,Mic,M,Store\n,Mic,M,Studio\nLW-00001,Lamp,L,Store\n")
    first = stock()
    assert [row[0] for row in first] == ["LW-00002", "LW-00003", "LW-00001"]
    assert counts(saved("Name,Model,Location\nMic,M,Studio\nMic,M,Store\n")) == (0, 0, 2)
    assert counts(saved("Name\nMic\nMic\n")) == (0, 0, 2)
    assert counts(saved("Model\nM\nM\n")) == (0, 0, 2)
    assert stock() == first
    assert counts(saved("Name,Location\nMic,Annex\nMic,Store\nMic,Store\n")) == (1, 1, 1)


def test_a_later_file_can_add_the_model_column_to_untagged_rows(database):
    saved("Name\nMic\nMic\n")
    assert counts(saved("Name,Model\nMic,NTG2\nMic,NTG2\n")) == (0, 2, 0)
    assert [model.name for model in EquipmentModel.objects.all()] == ["NTG2"]


def test_serial_numbers_tell_untagged_units_apart(database):
    saved("Name,Serial\nMic,S1\n")
    assert counts(saved("Name,Serial\nMic,S2\n")) == (1, 0, 0)
    assert counts(saved("Tag,Name,Serial\nMIC-1,Mic,S1\n")) == (0, 1, 0)
    assert dict(Unit.objects.values_list("serial", "tag")) == {"S1": "MIC-1", "S2": "LW-00002"}


@pytest.mark.parametrize("tag", ["", "CBL"])
def test_a_quantity_is_a_pool_that_follows_the_file(database, tag):
    for quantity in (3, 3, 5, 1, 0, 4):
        saved(f"Tag,Name,Qty\n{tag},Cable,{quantity}\n")
        assert len(free()) == quantity
    assert Unit.objects.count() == 5 and EquipmentModel.objects.get().pooled


def test_equipment_that_is_out_unbookable_or_broken_is_not_free(database):
    report = saved(
        "Tag,Name,Status,Bookable,Custodian\n"
        "READY,Mic,Ready to Deploy (deployable),yes,\n"
        "BLANK,Mic,,,-\n"
        "HELD,Mic,,yes,Sam Reed\n"
        "DEPLOYED,Mic,Ready to Deploy (deployed),,\n"
        "BROKEN,Mic,Broken - Not Fixable,,\n"
        "BARRED,Mic,,No,\n"
        "ODD,Mic,Quarantine,,\n"
    )
    assert free() == ["BLANK", "READY"]
    assert Custody.objects.get(unit__tag="HELD").holder_name == "Sam Reed"
    assert Downtime.objects.get(unit__tag="BROKEN").cause == "damaged"
    assert [note.row for note in report.notes if "Quarantine" in note.message] == [8]


SNIPE_IT = (
    "Name,Asset Tag,Model,Model Number,Purchase Date,Checkout Type,Checked Out To: Username,"
    "Checked Out To: First Name,Checked Out To: Last Name,Checked Out To: Location\n"
    "Edit laptop,L1,Book 13,A1,1/2/23,User,sreed,Sam,Reed,\n"
    "Lobby laptop,L2,Book 13,A2,3/4/23,Location,,,,Lobby\n"
    ",L3,Book 13,A3,5/6/23,,,,,\n"
)


def test_a_checked_out_row_is_scanned_back_in_and_stays_in(cast):
    assert saved(SNIPE_IT).ignored == ["Model Number", "Purchase Date"]
    assert dict(Custody.objects.values_list("unit__tag", "holder_name")) == {
        "L1": "Sam Reed",
        "L2": "Lobby",
    }
    take_back(cast.desk, ["L1"])
    saved(SNIPE_IT)
    report = saved(SNIPE_IT.replace("Sam,Reed", "Samuel,Reed"))
    assert free() == ["L1", "L3"]
    assert "left as it is" in report.notes[0].message


def test_a_file_moves_the_custody_that_only_files_have_set(database):
    saved("Tag,Name,Holder\nA,Mic,Sam\nB,Mic,\n")
    saved("Tag,Name,Holder\nA,Mic,\nB,Mic,Noor\n")
    assert free() == ["A"]


def test_a_file_never_takes_a_unit_from_its_borrower(cast):
    saved("Tag,Model,Holder\nA,EOS 90D,\n")
    hand_over(cast.desk, booked_from_now(cast.owner).reference)
    for holder in ("Sam", ""):
        saved(f"Tag,Model,Holder\nA,EOS 90D,{holder}\n")
        assert Custody.objects.get(back_at=None).holder == cast.owner


def test_a_file_ends_only_the_downtime_that_it_began(cast):
    broken = "Tag,Name,Status\nA,Mic,Broken\nB,Mic,Broken\nC,Mic,Broken\n"
    saved(broken)
    return_to_service(cast.desk, Downtime.objects.get(unit__tag="A").pk)
    take_out_of_service(cast.desk, Unit.objects.get(tag="B").pk, cause="retired")
    saved(broken)
    assert free() == ["A"]
    saved(broken.replace("Broken", "Ready"))
    assert free() == ["A", "C"]


def test_shelfs_columns_give_pools_kits_and_serial_numbers(database):
    saved(
        'title,kit,bookable,assetModel,type,quantity,minQuantity,"cf: Serial number,type:text"\n'
        "Field recorder,Podcast,yes,H5,INDIVIDUAL,,,Z-1\n"
        "AA battery,Podcast,yes,,QUANTITY_TRACKED,4,1,\n"
    )
    assert {str(item) for item in Kit.objects.get(name="Podcast").items.all()} == {
        "1 × Field recorder",
        "4 × AA battery",
    }
    assert Unit.objects.get(serial="Z-1").model.category.name == "Uncategorised"


def test_a_model_name_that_two_makers_share_is_reported_or_separated(database):
    text = "Tag,Make,Model\nA,Canon,50mm\nB,Nikon,50mm\n"
    (note,) = load(text, preview=True).notes
    assert note.row == 3 and "Nikon" in note.message
    saved(text, separate_makers=True)
    assert [row[3:5] for row in stock()] == [["Canon", "Canon 50mm"], ["Nikon", "Nikon 50mm"]]


def test_correcting_every_row_corrects_the_model_itself(database):
    saved("Tag,Name,Category,Make,Model\nA,Cam,Camras,Cannon,90 D\nB,Cam,Camras,Cannon,90 D\n")
    model = EquipmentModel.objects.get()
    saved("Tag,Name,Category,Make,Model\nA,DSLR,Cameras,Canon,90D\nB,DSLR,Cameras,Canon,90D\n")
    after = EquipmentModel.objects.get(pk=model.pk)
    assert (after.name, after.title, after.manufacturer) == ("90D", "DSLR", "Canon")
    assert after.category.name == "Cameras" and after.updated_at > model.updated_at


def test_a_booked_unit_does_not_become_another_model(cast, shelf):
    booked(cast.owner, {"tag": "CAM-1"})
    assert "is booked" in load("Tag,Model\nCAM-1,MK190X3\n").problems[0].message
    saved("Tag,Model\nCAM-2,MK190X3\n")
    assert [unit.tag for unit in shelf.camera.units.all()] == ["CAM-1"]


def test_the_number_of_queries_does_not_grow_with_the_rows(database):
    def queries(prefix, rows):
        lines = (
            f"{prefix}{n},Thing {prefix}{n},Group {prefix}{n},Sam,Broken\n" for n in range(rows)
        )
        with CaptureQueriesContext(connection) as made:
            saved("Tag,Name,Category,Holder,Status\n" + "".join(lines))
        return len(made)

    assert queries("A", 2) == queries("B", 200)


def test_a_condition_decides_service_and_is_noted_where_it_is_unclear(database):
    expected = {
        "To be repaired": ("maintenance", False),
        "Being repaired": ("maintenance", False),
        "Non-functional": ("damaged", False),
        "Unusable": ("damaged", False),
        "Water damage": ("damaged", False),
        "Lost in transit": ("lost", False),
        "Repaired": (None, False),
        "Good condition - no damage": (None, False),
        "Good - lens cap missing": (None, True),
        "Good but needs repair": ("maintenance", True),
        "Missing its battery": ("unbookable", True),
        "Scuffed": (None, True),
    }
    report = saved("Tag,Name,Condition\n" + "".join(f"{c},Mic,{c}\n" for c in expected))
    causes = dict(Downtime.objects.values_list("unit__tag", "cause"))
    noted = {note.row for note in report.notes}
    assert {c: (causes.get(c), row in noted) for row, c in enumerate(expected, 2)} == expected


def test_a_returned_row_names_only_its_last_borrower(database):
    text = "Tag,Name,Status,Borrower\nA,Mic,Out,Sam\nB,Mic,Checked in,Sam\nC,Mic,Available,Sam\n"
    assert [note.row for note in saved(text).notes] == [4]
    saved(text.replace("Out", "Returned"))
    assert free() == ["A", "B"]


def test_a_number_under_available_is_how_many_of_a_pool_are_in(database):
    for typed, number in (("7", 7), ("1", 1), ("no", 0), ("10", 10), ("0", 0)):
        saved(f"Name,Quantity,Available\nCable,10,{typed}\n")
        assert len(free()) == number
    saved("Name,Quantity,Available,Checked out,Requestable\nCable,10,6,3,1\n")
    assert (len(free()), Custody.objects.filter(back_at=None).count()) == (6, 3)
    assert "More are available" in load("Name,Qty,Available\nCable,10,11\n").problems[0].message


def export(person, language="en"):
    url = reverse("desk:export", args=["equipment"])
    answer = browsing(person).get(url, headers={"Accept-Language": language})
    return b"".join(answer.streaming_content)


def test_a_tag_edited_at_the_desk_is_kept_and_not_imported_again(cast):
    saved("Tag,Name,Room\nCAM-1,Camera,Store\n")
    edit_unit(cast.desk, Unit.objects.get().pk, tag="CAM-001")
    saved(export(cast.desk))
    saved("Tag,Name,Room\nCAM-1,Camera,Annex\n")
    assert Unit.objects.values_list("tag", "location").get() == ("CAM-001", "Annex")


@pytest.mark.parametrize("language", ["en", "ar"])
def test_importing_the_export_leaves_untagged_rows_recognisable(cast, language):
    text = "Name,Model,Quantity\nCable,,3\nTripod,,1\n"
    saved(text.replace("3", "4"))
    saved(text)
    edit_unit(cast.desk, Unit.objects.get(name="Tripod").pk, name="Tall tripod")
    before = stock(), free()
    assert saved(export(cast.desk, language)).ignored == []
    assert counts(saved(text)) == (0, 0, 4)
    assert (stock(), free()) == before


def test_zeros_that_a_spreadsheet_dropped_make_no_second_unit(database):
    saved("Tag,Name,Serial\n007,Mic,0012\n,Lamp,0034\n")
    book = workbook([["Tag", "Name", "Serial"], [7, "Mic", 12], [None, "Lamp", 34]])
    assert counts(saved(book)) == (0, 0, 2)
    assert "leading zeros" in load("Tag,Name\n7,Tripod\n").problems[0].message
    assert counts(saved("Tag,Name\n007,Mic\n7,Tripod\n")) == (1, 0, 1)


@pytest.mark.parametrize("width", [2, 3])
def test_a_second_sheet_adds_its_untagged_units(database, width):
    head = ["Name", "Quantity", "Location"][:width]
    book = workbook([head, ["Cable", 5, "A"][:width]], [head, ["Cable", 3, "B"][:width]])
    for sheet in ("Sheet 1", "Sheet 2") * 2:
        saved(book, sheet=sheet)
    assert len(free()) == Unit.objects.count() == 8


def test_a_second_file_adds_its_untagged_units_and_a_later_version_moves_them(database):
    head = "Name,Quantity,Location\n"
    saved(f"{head}Cable,5,A\nTripod,1,A\n")
    assert "added to those" in saved(f"{head}Cable,3,B\n").notes[0].message
    assert counts(saved(f"{head}Cable,3,B\nTripod,1,B\n")) == (1, 0, 3)
    assert "moved here" in saved(f"{head}Cable,4,C\nTripod,1,A\n").notes[0].message
    assert counts(saved(f"{head}Cable,3,D\nTripod,1,D\n")) == (0, 4, 0)
    assert len(free()) == 9


@pytest.mark.parametrize(
    ("files", "pooled"),
    [
        ([",Cable,10,A\n,Cable,1,B"], True),
        ([",Cable,1,A", ",Cable,10,A"], True),
        (["CBL,Cable,1,A", "CBL,Cable,10,A"], True),
        (["CAM-1,Camera,1,A\n,Camera,2,B"], False),
    ],
)
def test_a_single_unit_beside_counted_ones_is_of_their_pool(database, files, pooled):
    for rows in files:
        saved(f"Tag,Name,Quantity,Location\n{rows}\n")
    assert EquipmentModel.objects.get().pooled == pooled
