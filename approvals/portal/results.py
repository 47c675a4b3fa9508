"""What came of the decisions a person has just made, kept in view as they move on."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from approvals.actions.bulk import MAX_AT_ONCE
from approvals.dossier import result_of
from approvals.queries import decided_by
from approvals.web import fingerprint


def uuids(texts: Iterable[str]) -> list[UUID]:
    found = []
    for text in texts:
        with suppress(ValueError):
            found.append(UUID(text))
    return list(dict.fromkeys(found))


def just_decided(request: HttpRequest) -> dict[str, Any]:
    ids = uuids(request.GET.getlist("decided"))[:MAX_AT_ONCE]
    results = [(proposal, result_of(proposal)) for proposal in decided_by(request.user, ids)]
    seen = fingerprint([result for _proposal, result in results])
    query = urlencode({"decided": ids, "seen": seen}, doseq=True)
    unsettled = any(not result.settled for _proposal, result in results)
    url = f"{reverse('approvals:results')}?{query}" if unsettled else ""
    return {"results": results, "results_seen": seen, "results_url": url}


@login_required
@require_safe
def results(request: HttpRequest) -> HttpResponse:
    context = just_decided(request)
    if context["results_seen"] == request.GET.get("seen"):
        return HttpResponse(status=204)
    return render(request, "approvals/results.html", context)
