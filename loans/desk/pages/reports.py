from datetime import date, datetime
from itertools import islice

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.formats import localize
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from approvals.dates import day, when
from approvals.web import csv_response, show_refusal
from loans.desk.pages.filters import ReportFilter
from loans.desk.queries import reports as queries
from loans.desk.queries.reports import REPORTS, Days
from loans.desk.web import Request, desk_page

CHARTED = 10
LISTED = 25
# A year is drawn by weeks.
MOST_COLUMNS = 53
CHART_TITLES = {
    "use": gettext_lazy("Days out, for the most used models"),
    "unmet-demand": gettext_lazy("Requests that found too few units free"),
    "overdue": gettext_lazy("Overdue units, by how late they are"),
}


def _days(form: ReportFilter) -> Days:
    try:
        return Days.between(**form.chosen)
    except ValidationError as error:
        show_refusal(form, error)
        return Days.between()


@desk_page("GET")
def report(request: Request, name: str = "use") -> HttpResponse:
    if name not in CHART_TITLES:
        raise Http404
    form = ReportFilter(request)
    days = _days(form)
    rows = list(islice(REPORTS[name].rows(days), LISTED + 1))
    labels = [str(label) for label in REPORTS[name].columns.values()]
    context: dict[str, object] = {
        "form": form,
        "days": days,
        "name": name,
        "report": REPORTS[name],
        "pages": {page: REPORTS[page].title for page in CHART_TITLES},
        "headings": rows and list(zip(labels, map(_is_number, rows[0]), strict=True)),
        "rows": [_cells(labels, row) for row in rows[:LISTED]],
        "chart_title": CHART_TITLES[name],
        "more": len(rows) > LISTED,
    }
    if name == "use":
        context["chart"] = _bars(name, rows, "days_out")
        by_day = queries.hand_overs_by_day(days)
        context["by_day"] = any(count for _day, count in by_day) and _columns(by_day)
    elif name == "overdue":
        context["chart"] = rows and queries.overdue_by_age()
    else:
        context["chart"] = _bars(name, rows, "requests")
    return render(request, "desk/reports.html", context, status=400 if form.errors else 200)


def _bars(name: str, rows: list[queries.Row], figure: str) -> list[tuple[str, float]]:
    first = [dict(zip(REPORTS[name].columns, row, strict=True)) for row in rows[:CHARTED]]
    return [(row["title"] or row["model"], row[figure]) for row in first if row[figure]]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float)


def _cells(labels: list[str], row: queries.Row) -> str:
    """On a phone, each cell but the first shows its label."""
    texts = [when(value) if isinstance(value, datetime) else localize(value) for value in row]
    first, *rest = (
        ("number" if _is_number(value) else "", "" if text is None else text, label)
        for value, text, label in zip(row, texts, labels, strict=True)
    )
    others = format_html_join("", '<td class="{0}" data-label="{2}"><bdi>{1}</bdi></td>', rest)
    return format_html('<td class="{}"><bdi>{}</bdi></td>{}', *first[:2], others)


def _columns(by_day: list[tuple[date, int]]) -> list[tuple[str, int]]:
    """A long period is drawn with several days to a column."""
    step = -(-len(by_day) // MOST_COLUMNS)
    runs = [by_day[at : at + step] for at in range(0, len(by_day), step)]
    label = "%(day)s" if step == 1 else _("From %(day)s")
    return [(label % {"day": day(run[0][0])}, sum(count for _day, count in run)) for run in runs]


@desk_page("GET")
def export(request: Request, name: str) -> HttpResponseBase:
    if name not in REPORTS:
        raise Http404
    form = ReportFilter(request)
    days = _days(form)
    if form.errors:
        return report(request)
    return csv_response(f"{name}.csv", REPORTS[name].columns.values(), REPORTS[name].rows(days))
