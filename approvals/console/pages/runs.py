import json
from collections import Counter
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_safe

from approvals.console import actions, operations, runs
from approvals.console.pages import PAGE
from approvals.console.pages.forms import ControlForm, RunSearch
from approvals.console.subjects import subjects
from approvals.web import REFUSALS, administrators_only, paginate, render_live, show_refusal
from orchestration import controls, queries
from orchestration.models import Run
from orchestration.replay import entries

TONES = {
    "done": "success",
    "failed": "danger",
    "held": "danger",
    "suspended": "warning",
    "running": "info",
    "ready": "info",
}
# The button, and what pressing it will cause.
CONTROLS = {
    "retry": (_("Retry"), _("It goes on from its last finished step.")),
    "resume": (_("Resume"), _("It goes on from its last finished step.")),
    "suspend": (_("Suspend"), _("It finishes its present steps, then waits until it is resumed.")),
    "migrate": (
        _("Migrate"),
        _("Its journal is converted, and it goes on under the newer version."),
    ),
    "cancel": (
        _("Cancel the run"),
        _("It ends for good. Nothing that it did outside is undone."),
    ),
}
ENTRIES = {
    entries.CANCELLED: (_("Cancelled"), "neutral"),
    entries.INPUT: (_("Started"), "neutral"),
    entries.BEGAN: (_("Step began"), "info"),
    entries.STEP: (_("Step finished"), "success"),
    entries.FAILURE: (_("Step failed"), "danger"),
    entries.RETRY: (_("Attempt failed"), "warning"),
    entries.VALUE: (_("Time recorded"), "neutral"),
    entries.STATE: (_("State saved"), "neutral"),
    entries.EVENT: (_("Event"), "neutral"),
    entries.VERSIONS: (_("Versions recorded"), "neutral"),
    entries.QUESTION: (_("Question asked"), "info"),
    entries.ANSWER: (_("Answered"), "success"),
    entries.REJECTED: (_("Answer refused"), "warning"),
    entries.EXPIRED: (_("Question expired"), "warning"),
    entries.MARK: (_("Checkpoint"), "neutral"),
    entries.PAUSE: (_("Paused"), "neutral"),
    entries.MIGRATED: (_("Migrated"), "info"),
    entries.ERROR: (_("Stopped by an error"), "danger"),
    entries.OUTPUT: (_("Finished"), "success"),
}
VERSIONS = {"workflow": _("Workflow"), "model": _("Language model"), "prompt": _("Prompt")}
LONGEST_VALUE = 2000


@administrators_only
@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    form = RunSearch(request.GET)
    found = runs.search(**form.cleaned_data) if form.is_valid() else Run.objects.none()
    page = paginate(request, found, "-changed_at", "-id", size=PAGE)
    about = subjects(run.reference for run in page)
    rows = [(run, about[run.reference], TONES.get(run.status, "neutral")) for run in page]
    return render(request, "console/runs.html", {"form": form, "page": page, "rows": rows})


@administrators_only
@require_http_methods(["GET", "HEAD", "POST"])
def detail(request: HttpRequest, pk: UUID) -> HttpResponse:
    form = ControlForm(request.POST or None)
    status = 400 if form.is_bound else 200
    if form.is_valid():
        try:
            actions.control_run(request.user, pk, **form.cleaned_data)
        except REFUSALS as error:
            status = show_refusal(form, error)
        else:
            messages.success(request, _("It was done, and is in the log."))
            return redirect("console:run", pk)

    run = runs.run(pk)
    timeline, plan = queries.timeline(run), queries.what_runs_again(run)
    context = {
        "run": run,
        "subject": subjects([run.reference])[run.reference],
        "tone": TONES.get(run.status, "neutral"),
        "timeline": [_shown(entry) for entry in timeline[-runs.MOST_SHOWN :]],
        "earlier": max(0, len(timeline) - runs.MOST_SHOWN),
        "versions": [(VERSIONS.get(name, name), value) for name, value in plan.versions.items()],
        "kept": list(Counter(plan.kept + plan.kept_failures).items()),
        "again": list(Counter(plan.again).items()),
        "questions": [(q.request_id, _text(q.data)) for q in plan.questions],
        "operations": operations.of_run(run),
        "controls": [(name, *CONTROLS[name]) for name in controls.available(run)],
        "targets": [target.version for target in queries.migration_targets(run)],
        "form": form,
    }
    showing, seconds = (run.status, run.reason, len(timeline)), 2 if context["controls"] else 60
    return render_live(
        request, "console/run.html", context, showing=showing, seconds=seconds, status=status
    )


def _shown(entry: queries.TimelineEntry) -> dict[str, Any]:
    label, tone = ENTRIES.get(entry.kind, (entry.kind, "neutral"))
    more = entry.traceback or ("" if entry.value is None else _text(entry.value))
    return {"entry": entry, "label": label, "tone": tone, "more": more}


def _text(value: Any) -> str:
    return Truncator(json.dumps(value, indent=2, ensure_ascii=False, default=str)).chars(
        LONGEST_VALUE
    )
