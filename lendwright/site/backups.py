"""The latest backups, and after a restore the comparison of records."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from approvals.web import administrators_only
from lendwright.backups import history

OVERDUE = timedelta(hours=26)


@administrators_only
def backups(request: Any) -> HttpResponse:
    recent = history.recent(20)
    is_overdue = not recent or timezone.now() - recent[0].taken_at > OVERDUE
    return render(request, "lendwright/backups.html", {"recent": recent, "is_overdue": is_overdue})
