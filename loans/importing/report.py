"""What an import is told, and what it answers."""

from typing import Literal

from pydantic import BaseModel

Kind = Literal["equipment", "people"]
DateOrder = Literal["", "day_first", "month_first"]


class Options(BaseModel):
    # Heading to field, over what is recognised. An empty field ignores the column.
    columns: dict[str, str] = {}
    date_order: DateOrder = ""
    encoding: str = ""
    sheet: str = ""
    separate_makers: bool = False
    skip_bad_rows: bool = False


class Remark(BaseModel):
    row: int
    message: str


class MappedColumn(BaseModel):
    heading: str
    field: str
    examples: list[str]


class Report(BaseModel):
    columns: list[MappedColumn] = []
    rows: int = 0
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    # Why the file as a whole cannot be imported.
    refusal: str = ""
    problems: list[Remark] = []
    notes: list[Remark] = []
    saved: bool = False

    @property
    def ignored(self) -> list[str]:
        return [column.heading for column in self.columns if not column.field]

    def add_problem(self, row: int, message: str) -> None:
        self.problems.append(Remark(row=row, message=message))

    def add_note(self, row: int, message: str) -> None:
        self.notes.append(Remark(row=row, message=message))


class BadFile(Exception):
    """The whole file is refused, with a sentence that names the cause."""


class BadRow(Exception):
    """One row is refused, with a sentence that names the cause."""
