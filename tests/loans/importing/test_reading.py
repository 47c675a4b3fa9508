"""Files as people really save them give the clean file's result, or say what is wrong."""

import csv
import io
from datetime import date, datetime

import pytest
from django.utils.translation import override
from hypothesis import given, settings
from hypothesis import strategies as st

from loans.importing import cells, sheets
from loans.importing.fields import FIELDS, recognise
from loans.importing.report import BadFile, BadRow, Options, Report
from loans.importing.tables import read_rows
from loans.models import Custody, Unit
from tests.loans.importing.files import HEADINGS, ROWS, load, saved, stock, workbook


def written(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


CLEAN = written([HEADINGS, *ROWS])
TITLED = [["Stock list, spring term"], [], HEADINGS, ROWS[0], [], ROWS[1], ["Total", "2"], [""] * 6]
RESPELLED = ["asset_tag ", "ITEM NAME", "Category*", "Make", "Model name", "Location (room)"]
SAVED_AS = {
    "clean": CLEAN,
    "windows-1252": CLEAN.encode("cp1252"),
    "mark and semicolons": written([HEADINGS, *ROWS], delimiter=";").encode("utf-8-sig"),
    "unicode text": written([HEADINGS, *ROWS], delimiter="\t").encode("utf-16"),
    "separator line": "sep=;\r\n" + written([HEADINGS, *ROWS], delimiter=";"),
    "old mac line ends": written([HEADINGS, *ROWS], lineterminator="\r"),
    "title, blanks and total": written(TITLED),
    "other headings": written([RESPELLED, *ROWS]),
    "reversed columns": written(row[::-1] for row in [HEADINGS, *ROWS]),
    "repeated headings": written([HEADINGS, ROWS[0], HEADINGS, ROWS[1]]),
    "code fence": f"```csv\n{CLEAN}```\n",
    "padding": CLEAN.replace("Zürich", "\xa0Zu\u0308rich\0 ").replace("007", '="007"'),
    "workbook": workbook([["Read me"]], TITLED),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_gives_the_clean_files_result(database, name):
    saved(SAVED_AS[name])
    assert stock() == ROWS


def locations(text, encoding):
    rows = read_rows(text.encode(encoding), "equipment", Options(), Report())
    return [row.values["location"] for row in rows]


@pytest.mark.parametrize("word", ["Malmö", "Ø 5", "2×"])
def test_one_western_word_at_the_end_of_a_long_file_survives(word):
    rows = "".join(f"T{number},Tripod,Store room\n" for number in range(500))
    assert locations(f"Asset Tag,Name,Location\n{rows}LAST,Tripod,{word}\n", "cp1252")[-1] == word


def test_arabic_in_excels_code_page_survives():
    text = "Asset Tag,Name,Location\nA1,كاميرا,مكتب الإعلام\nA2,حامل ثلاثي,المخزن\n"
    assert locations(text, "cp1256") == ["مكتب الإعلام", "المخزن"]


@pytest.mark.parametrize("encoding", ["cp1256", "utf-8", "utf-16"])
@pytest.mark.parametrize("word", ["دبي", "مكتب الإعلام"])
def test_one_arabic_word_in_an_english_file_survives_for_a_user_of_arabic(word, encoding):
    rows = "".join(f"T{number},Tripod,Store room\n" for number in range(500))
    with override("ar"):
        read = locations(f"Asset Tag,Name,Location\n{rows}LAST,Tripod,{word}\n", encoding)
    assert read[-1] == word


def test_a_unit_with_a_date_returned_is_in(database):
    heading = "Asset Tag,Name,Borrower,Status,Date returned\n"
    saved(
        heading + "A,Mic,Amal,,03/04/2026\nB,Mic,Ben,,\nC,Mic,Cy,,Not yet\n"
        "D,Mic,Di,On loan,2026-01-05\nE,Mic,Ed,,yes\nF,Mic,Flo,,25 Nov 2026\n"
    )
    out = Custody.objects.filter(back_at=None).values_list("holder_name", flat=True)
    assert sorted(out.all()) == ["Ben", "Cy", "Di"]
    saved(heading + "B,Mic,Ben,,2026-12-01\n")
    assert sorted(out.all()) == ["Cy", "Di"]
    assert "due 5 May" in load(heading + "G,Mic,Gus,,due 5 May\n").problems[0].message


def test_a_return_hides_no_unit_that_is_out(database):
    out = Custody.objects.filter(back_at=None).values_list("holder_name", flat=True)
    saved(
        "Tag,Name,Borrower,Date returned\n"
        "A,Mic,Amal,✔\nB,Mic,Ben,0000-00-00\nC,Mic,Cy,00/01/1900\nD,Mic,Di,1/0/1900\n"
    )
    assert sorted(out.all()) == ["Ben", "Cy", "Di"]
    saved("Tag,Name,Borrower\nA,Mic,Ed\n")
    assert "Ed" in out.all()
    saved("Name,Quantity,Checked out,Returned\nCable,10,3,7\nLead,10,9,1\nPlug,5,2,2026-01-05\n")
    assert out.count() == 4 + 3 + 9 + 2


def test_a_code_page_is_named_with_what_it_gives_and_can_be_overruled(database):
    data = "Asset Tag,Name\nA,Tripod\nB,Камера\n".encode("cp1251")
    (note,) = load(data, preview=True).notes
    assert note.row == 3 and "name its encoding" in note.message
    assert not saved(data, encoding="cp1251").notes and stock()[1][1] == "Камера"


def test_a_row_that_may_be_a_subheading_is_pointed_out(database):
    report = load("Name,Tag,Room\nCAMERAS,,\nCanon,C1,Store\nNikon,C2,Store\n", preview=True)
    assert [note.row for note in report.notes] == [2]


def test_a_number_checked_out_of_a_pool_leaves_the_rest_free(database):
    text = "Name,Qty,Checked out\nHDMI cable,4,1\nUSB cable,2,0\nBattery,3,2\n"
    saved(text)
    out = Custody.objects.filter(back_at=None).values_list("unit__name", flat=True)
    assert sorted(out.all()) == ["Battery", "Battery", "HDMI cable"]
    assert saved(text).unchanged == 9
    saved(text.replace("3,2", "3,1"))
    assert sorted(out.all()) == ["Battery", "HDMI cable"] and Unit.objects.count() == 9


def test_words_for_nobody_and_for_no_fault_leave_a_unit_free(database):
    saved("Tag,Name,Assigned to,Condition,Status\nA,Mic,Unassigned,No defects,Not in use\n")
    assert not Custody.objects.exists() and not Unit.objects.get().downtimes.exists()


def test_arabic_headings_and_digits_are_read(database):
    saved("الاسم;الفئة;الكمية\n\u200fكابل;كابلات;٣\n")
    assert [row[1:3] for row in stock()] == [["كابل", "كابلات"]] * 3


def test_a_workbooks_numbers_are_read_as_they_are_shown(database):
    def pad(book):
        book.active["A2"].number_format = "000"

    saved(
        workbook(
            [["Asset Tag", "Name", "Model"], [7, "Meter", 117], [12.0, "Meter", 117]], edit=pad
        )
    )
    assert [(row[0], row[4]) for row in stock()] == [("007", "117"), ("12", "117")]


def test_a_merged_cell_counts_for_each_of_its_rows(database):
    def merge(book):
        book.active.merge_cells("C2:C4")

    rows = [["Tag", "Name", "Model"], ["A", "Red", "H5"], [], ["B", "Blue"], ["C", "Tripod"]]
    saved(workbook(rows, edit=merge))
    assert [row[4] for row in stock()] == ["H5", "H5", "Tripod"]


def test_a_second_table_in_a_workbook_is_named_and_can_be_chosen(database):
    book = workbook([HEADINGS, ROWS[0]], [HEADINGS, ROWS[1]])
    assert "Sheet 2" in saved(book).notes[0].message
    saved(book, sheet="Sheet 2")
    assert stock() == ROWS


def due_file(*days):
    rows = "".join(f"T{number},Mic,Sam,{day}\n" for number, day in enumerate(days))
    return f"Asset Tag,Name,Checked out to,Due date\n{rows}"


def due_days():
    return [custody.due_at.date() for custody in Custody.objects.order_by("unit__tag")]


def test_one_date_settles_the_order_of_its_column(database):
    saved(due_file("25/11/2027", "03/04/2027"))
    assert due_days() == [date(2027, 11, 25), date(2027, 4, 3)]


def test_dates_that_could_be_either_way_ask_for_the_order(database):
    report = load(due_file("03/04/2027"))
    assert "03/04/2027" in report.refusal and "date order" in report.refusal
    assert stock() == []
    saved(due_file("03/04/2027"), date_order="month_first")
    assert due_days() == [date(2027, 3, 4)]


def test_dates_in_both_orders_are_refused(database):
    assert "mix two orders" in load(due_file("25/11/2027", "11/26/2027")).refusal


def test_a_workbooks_dates_need_no_order(database):
    saved(workbook([["Tag", "Name", "Holder", "Due"], ["T", "Mic", "Sam", datetime(2027, 4, 3)]]))  # noqa: DTZ001
    assert due_days() == [date(2027, 4, 3)]


@pytest.mark.parametrize(
    "typed",
    ["2027-11-25", "2027/11/25 14:00", "25.11.27", "25 Nov 2027", "November 25, 2027", "46716"],
)
def test_spellings_of_a_date(typed):
    assert cells.day(typed, "day_first") == date(2027, 11, 25)


@pytest.mark.parametrize(
    "typed", ["1200", "1,200", "1 200", "1200.0", "1200 pcs", "1.2E+03", "١٢٠٠", "1200×", "x 1200"]
)
def test_spellings_of_a_quantity(typed):
    assert cells.count(typed) == 1200


@pytest.mark.parametrize("typed", ["1.200", "2.5", "-3", "a few", "n/a"])
def test_a_doubtful_quantity_is_not_guessed(typed):
    with pytest.raises(BadRow, match=typed):
        cells.count(typed)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B,Cable, 5m,Store", "more cells"),
        ('B,"27 inch monitor,Store\nC,Mic,Store\n', "never closed"),
        ("3.01043E+13,Mic,Store", "lost digits"),
        ("a,Mic,Store", "already on row 2"),
        ("B,,Store", "neither a name nor a model"),
        ("B,#REF!,Store", "#REF!"),
        (f"B,{'x' * 201},Store", "longer than 200"),
    ],
)
def test_a_bad_row_stops_everything_unless_it_is_skipped(database, row, cause):
    text = f"Asset Tag,Name,Location\nA,Mic,Store\n{row}"
    report = load(text)
    assert [(problem.row, cause in problem.message) for problem in report.problems] == [(3, True)]
    assert not report.saved and stock() == []
    saved(text, skip_bad_rows=True)
    assert [row[0] for row in stock()] == ["A"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"Asset Tag,Name\n", "no rows"),
        (b"Colour,Weight\nred,3\n", "No column holds"),
        (b"Username,Name,Email,Role\nsam,Sam,sam@example.org,staff\n", "describe people"),
        (b"PK\x03\x04 and no more", "not a readable xlsx"),
        (b"\xd0\xcf\x11\xe0", "Save it as xlsx"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(database, data, cause):
    assert cause in load(data).refusal


def test_a_file_past_the_limit_is_refused(database, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_BYTES", 10)
    assert "larger than" in load(CLEAN).refusal


def test_any_column_can_be_mapped_and_the_rest_are_listed(database):
    report = saved(
        "Nr;Ding;Model;Preis\n1;Stativ;M;90\n", columns={"Nr": "tag", "Ding": "name", "Model": ""}
    )
    assert report.ignored == ["Model", "Preis"]
    assert [(row[0], row[4]) for row in stock()] == [("1", "Stativ")]


WORDS = st.text("abÉüكم07 ,;\"'|", min_size=1, max_size=8).map(cells.clean).filter(bool)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(WORDS, WORDS, WORDS), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_is_written_is_read_back(rows, separator, encoding):
    data = written([HEADINGS[:3], *rows], delimiter=separator).encode(encoding)
    read = read_rows(data, "equipment", Options(), Report())
    assert [(r.values["tag"], r.values["name"], r.values["category"]) for r in read] == rows


@settings(max_examples=100)
@given(
    st.sampled_from([b"", b"Asset Tag,Name\n", b"\xff\xfe", b"PK\x03\x04"]), st.binary(max_size=60)
)
def test_any_bytes_give_storable_text_or_a_refusal(start, rest):
    report = Report()
    try:
        rows = read_rows(start + rest, "equipment", Options(), report)
    except BadFile as refusal:
        assert str(refusal)
    else:
        assert len(rows) + len(report.problems) == report.rows
        assert all(b"\0" not in value.encode() for row in rows for value in row.values.values())


@pytest.mark.parametrize("language", ["en", "ar"])
@pytest.mark.parametrize("kind", FIELDS)
def test_each_fields_own_label_names_it_and_no_other(kind, language):
    with override(language):
        for name, field in FIELDS[kind].items():
            assert recognise([str(field.label)], kind) == {name: 0}


COUNTED = "Name,Quantity\nCable,2\nLamp,3\n"
PRICED = "Tag,Name,Cost\nA,Mic,AED 5\nB,Mic,AED 5\n"


def read(text):
    report = Report()
    return len(read_rows(text.encode(), "equipment", Options(), report)), len(report.notes)


@pytest.mark.parametrize(
    "text",
    [COUNTED + row for row in ("Total items,5", "Sub-total,5", "Total,5 pcs", ",5", "المجموع,٥")]
    + [PRICED + row for row in ("Total,2 items", "Total: 2,", ",Total,AED 10", ",,10")],
)
def test_a_totals_row_is_left_out(text):
    assert read(text) == (2, 0)


@pytest.mark.parametrize("row", ["Audio Total,5", "Total cables,5", "Total for Room A,5"])
def test_a_groups_total_is_left_out_with_a_note(row):
    assert read(COUNTED + row) == (2, 1)


@pytest.mark.parametrize(
    "text",
    [COUNTED + row for row in ("Total Station,5", "Total Gym,1", "Summit tent,5", ",4")]
    + [PRICED + row for row in ("TOTAL-1,Mic,5", "7,Total Gym,2", "SUM-1,117,5")],
)
def test_a_row_that_only_resembles_a_total_is_kept(text):
    assert read(text) == (3, 0)
