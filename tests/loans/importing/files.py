import io

from openpyxl import Workbook

from loans.importing.report import Options
from loans.importing.run import import_file
from loans.models import Unit

HEADINGS = ["Asset Tag", "Name", "Category", "Manufacturer", "Model", "Location"]
ROWS = [
    ["007", "Røde shotgun mic", "Microphones", "Røde", "NTG2", "Zürich"],
    ["CAM-1", 'Camera, 3" screen', "Cameras", "Canon", "EOS 90D", "Media Desk"],
]


def load(text, kind="equipment", *, preview=False, **options):
    data = text.encode() if isinstance(text, str) else text
    return import_file(kind, data, Options(**options), preview=preview)


def saved(text, kind="equipment", **options):
    report = load(text, kind, **options)
    assert report.saved, report
    return report


def stock():
    fields = ("tag", "name", "model__category__name", "model__manufacturer", "model__name")
    return [list(row) for row in Unit.objects.order_by("pk").values_list(*fields, "location")]


def workbook(*sheets, edit=lambda book: None):
    book = Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Sheet {number}")
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(file := io.BytesIO())
    return file.getvalue()
