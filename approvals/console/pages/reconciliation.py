"""The reconciliation queue, and findings for several cases at once."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from approvals.console import actions, operations, queries
from approvals.console.pages import PAGE
from approvals.console.pages.forms import ChosenForm, EvidenceForm, FindingRows, findings_in
from approvals.console.subjects import subjects
from approvals.web import REFUSALS, administrators_only, paginate, render_live, show_refusal
from orchestration.effects import explain
from orchestration.effects.queries import destination_of, may_still_land


@administrators_only
@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    page = paginate(request, operations.in_doubt(), *operations.QUEUE_ORDER, size=PAGE)
    about = subjects(operation.reference for operation in page)
    groups = []
    for name, members in groupby(page, lambda operation: operation.destination):
        cases = list(members)
        destination = destination_of(cases[0])
        rows = [(o, about[o.reference], operations.advice(o, destination)) for o in cases]
        groups.append({"name": name, "promises": explain(destination), "rows": rows})
    counts = queries.counts(exceptional=True)
    context = {"groups": groups, "page": page, "tabs": counts.items()}
    showing = [(o.pk, o.state, o.why) for o in page], list(counts.values())
    return render_live(request, "console/reconciliation.html", context, showing=showing, seconds=2)


@administrators_only
@require_POST
def check_all(request: HttpRequest) -> HttpResponse:
    form = ChosenForm(request.POST)
    if form.is_valid():
        count = actions.check_now(request.user, destination=form.cleaned_data["destination"])
        sentence = ngettext(
            "%(count)d case is being checked again.",
            "%(count)d cases are being checked again.",
            count,
        )
        messages.success(request, sentence % {"count": count})
    return redirect("console:reconciliation")


@administrators_only
@require_POST
def choose(request: HttpRequest) -> HttpResponse:
    form = ChosenForm(request.POST)
    chosen = list(form.cleaned_data["ids"]) if form.is_valid() else []
    if not chosen:
        messages.error(request, _("Tick the cases that you have findings for."))
        return redirect("console:reconciliation")
    rows = FindingRows(initial=[{"operation": o.pk, "seen": o.attempt_count} for o in chosen])
    context = {"form": EvidenceForm(), "rows": rows, "cases": _beside(rows)}
    return render(request, "console/findings.html", context)


@administrators_only
@require_POST
def findings(request: HttpRequest) -> HttpResponse:
    """Entering, previewing and recording are one form, posted with a different `step`."""
    form, rows = EvidenceForm(request.POST), FindingRows(request.POST)
    cases = _beside(rows)
    context = {"form": form, "rows": rows, "cases": cases}
    if not (form.is_valid() & rows.is_valid()):
        return render(request, "console/findings.html", context, status=400)
    if request.POST.get("step") == "edit":
        return render(request, "console/findings.html", context)
    if request.POST.get("step") != "record":
        return render(request, "console/findings_preview.html", context | _preview(cases))

    try:
        results = actions.resolve_many(request.user, findings_in(rows), **form.cleaned_data)
    except REFUSALS as error:
        return render(request, "console/findings.html", context, status=show_refusal(form, error))
    for result in results:
        if result.refusal:
            messages.error(request, f"{result.label}: {result.refusal}")
    if count := sum(not result.refusal for result in results):
        sentence = ngettext(
            "%(count)d finding was recorded.", "%(count)d findings were recorded.", count
        )
        messages.success(request, sentence % {"count": count})
    return redirect("console:reconciliation")


def _beside(rows: Any) -> list[dict[str, Any]]:
    """Each row of the form with its operation."""
    ids = [row.operation_id() for row in rows]
    known = operations.operations().in_bulk(filter(None, ids))
    about = subjects(operation.reference for operation in known.values())
    return [
        {"row": row, "operation": known[pk], "subject": about[known[pk].reference]}
        for row, pk in zip(rows, ids, strict=True)
        if pk in known
    ]


def _preview(cases: Iterable[dict[str, Any]]) -> dict[str, Any]:
    planned = []
    for case in cases:
        values, operation = case["row"].cleaned_data, case["operation"]
        if finding := values["finding"]:
            planned.append(
                case
                | {
                    "finding": dict(case["row"].fields["finding"].choices)[finding],
                    "receipt_id": values["receipt_id"] if finding == "happened" else "",
                    "causes": operations.consequences(operation)[finding],
                    "risky": finding != "happened" and may_still_land(operation),
                }
            )
    return {"planned": planned}
