"""Finding an outside action, and its page: why it happened, and what can be done about it."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from approvals.console import actions, operations
from approvals.console.pages import PAGE
from approvals.console.pages.forms import EvidenceForm, FindingForm, OperationSearch
from approvals.console.story import Story
from approvals.console.subjects import subjects
from approvals.dossier import fields_of
from approvals.web import REFUSALS, administrators_only, paginate, render_live, show_refusal
from orchestration.effects import explain
from orchestration.effects.queries import destination_of, may_still_land
from orchestration.models import Operation
from orchestration.models.operations import IN_DOUBT, SETTLED


@administrators_only
@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    form = OperationSearch(request.GET)
    found = Operation.objects.none()
    if form.is_valid():
        found = operations.search(**form.cleaned_data)
    page = paginate(request, found, "-created_at", "-id", size=PAGE)
    about = subjects(operation.reference for operation in page)
    rows = [(o, about[o.reference], operations.TONES.get(o.state, "neutral")) for o in page]
    return render(request, "console/operations.html", {"form": form, "page": page, "rows": rows})


@administrators_only
@require_safe
def detail(request: HttpRequest, pk: UUID) -> HttpResponse:
    return _page(request, pk)


@administrators_only
@require_safe
def watch(request: HttpRequest, pk: UUID) -> HttpResponse:
    operation = operations.operation(pk)
    if request.GET.get("lookups") == str(operation.lookups.count()):
        return HttpResponse(status=204)
    return render(request, "console/operation_story.html", _story(operation))


@administrators_only
@require_POST
def resolve(request: HttpRequest, pk: UUID) -> HttpResponse:
    form, status = FindingForm(request.POST), 400
    if form.is_valid():
        try:
            actions.resolve(request.user, pk, **form.cleaned_data)
        except REFUSALS as error:
            status = show_refusal(form, error)
        else:
            messages.success(request, _("Your finding was recorded."))
            return redirect("console:operation", pk)
    return _page(request, pk, form, status=status)


@administrators_only
@require_POST
def acknowledge(request: HttpRequest, pk: UUID) -> HttpResponse:
    form, status = EvidenceForm(request.POST), 400
    if form.is_valid():
        try:
            actions.acknowledge(request.user, pk, **form.cleaned_data)
        except REFUSALS as error:
            status = show_refusal(form, error)
        else:
            messages.success(request, _("It is recorded as dealt with."))
            return redirect("console:operation", pk)
    return _page(request, pk, form, status=status)


@administrators_only
@require_POST
def check(request: HttpRequest, pk: UUID) -> HttpResponse:
    if actions.check_now(request.user, ids=[pk]):
        messages.success(request, _("It is being checked again. The result will appear here."))
    return redirect("console:operation", pk)


@administrators_only
@require_POST
def retry(request: HttpRequest, pk: UUID) -> HttpResponse:
    try:
        actions.retry_operation(request.user, pk)
        messages.success(request, _("It will be sent again, if its checks still pass."))
    except REFUSALS as error:
        show_refusal(request, error)
    return redirect("console:operation", pk)


def _page(
    request: HttpRequest, pk: UUID, form: EvidenceForm | None = None, status: int = 200
) -> HttpResponse:
    operation = operations.operation(pk)
    context, destination = _story(operation), destination_of(operation)
    proposal = context["story"].proposal
    if isinstance(form, FindingForm) and status == 409:
        # The page below shows every attempt, so the same words may now be sent about them all.
        form.data = {**request.POST.dict(), "seen": operation.attempt_count}
    context |= {
        "subject": subjects([operation.reference])[operation.reference],
        "tone": operations.TONES.get(operation.state, "neutral"),
        "approved": proposal and fields_of(proposal),
        "payload": operations.payload_text(operation),
        "related": operations.related(operation),
        "promises": explain(destination),
        "form": form,
    }
    blank = FindingForm(initial={"seen": operation.attempt_count})
    finding: Any = form if isinstance(form, FindingForm) else blank
    if operation.state in IN_DOUBT:
        context |= {
            "advice": operations.advice(operation, destination),
            "causes": operations.consequences(operation),
            "may_still_land": may_still_land(operation),
            "can_check": destination.lookup or destination.deduplicates_for,
            "finding_form": finding,
        }
    elif operation.state == Operation.State.STALLED:
        verdict = finding.fields["finding"]
        verdict.choices = [each for each in verdict.choices if each[0] == "happened"]
        happened = operations.consequences(operation)["happened"]
        context |= {"causes": {"happened": happened}, "finding_form": finding}
    elif operation.clash:
        context["evidence_form"] = form or EvidenceForm()
    showing = operation.state, operation.attempt_count, operation.clash
    seconds = 2 if context["watched"] else 60
    return render_live(
        request, "console/operation.html", context, showing=showing, seconds=seconds, status=status
    )


def _story(operation: Operation) -> dict[str, Any]:
    return {
        "operation": operation,
        "story": Story(operation),
        "watched": operation.state not in SETTLED,
        "lookups": str(operation.lookups.count()),
    }
