"""What every page's view needs: refusals, guards, paging, exports and inputs."""

from approvals.web.exports import csv_response
from approvals.web.inputs import DateInput, DateTimeInput, TimeInput, is_htmx, search_text
from approvals.web.live import fingerprint, render_live
from approvals.web.paging import Page, paginate
from approvals.web.refusals import REFUSALS, administrators_only, show_refusal

__all__ = [
    "REFUSALS",
    "DateInput",
    "DateTimeInput",
    "Page",
    "TimeInput",
    "administrators_only",
    "csv_response",
    "fingerprint",
    "is_htmx",
    "paginate",
    "render_live",
    "search_text",
    "show_refusal",
]
