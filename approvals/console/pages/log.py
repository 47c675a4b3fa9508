from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from approvals.console import log
from approvals.console.pages import PAGE
from approvals.console.pages.forms import LogSearch
from approvals.console.subjects import subjects
from approvals.web import administrators_only, paginate


@administrators_only
@require_safe
def entries(request: HttpRequest, export: bool = False) -> HttpResponseBase:
    form = LogSearch(request.GET)
    if not form.is_valid():
        return render(request, "console/log.html", {"form": form}, status=400)
    found = log.entries(**form.cleaned_data)
    if export:
        return log.export(found)
    page = paginate(request, found, "-id", size=PAGE)
    about = subjects(entry.reference for entry in page)
    rows = [(entry, log.author(entry), *log.told(entry), about[entry.reference]) for entry in page]
    return render(request, "console/log.html", {"form": form, "page": page, "rows": rows})
