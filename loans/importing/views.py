from uuid import UUID

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from approvals.web import REFUSALS, administrators_only, csv_response, is_htmx, show_refusal
from loans.desk.web import Request
from loans.importing import jobs
from loans.importing.forms import OptionsForm, UploadForm
from loans.importing.models import ImportJob

SHOWN_REMARKS = 50
WITHOUT_FILE = ImportJob.objects.defer("data")


@administrators_only
@require_http_methods(["GET", "HEAD", "POST"])
def start(request: Request) -> HttpResponse:
    form = UploadForm(initial={"kind": request.GET.get("kind", ImportJob.Kind.EQUIPMENT)})
    status = 200
    if request.method == "POST":
        form, status = UploadForm(request.POST, request.FILES), 400
        try:
            if form.is_valid():
                return redirect("importing:job", jobs.upload(request.user, **form.cleaned_data).pk)
        except REFUSALS as error:
            status = show_refusal(form, error)
    recent = WITHOUT_FILE.defer("findings").order_by("-created_at")[:10]
    return render(request, "importing/start.html", {"form": form, "recent": recent}, status=status)


@administrators_only
@require_http_methods(["GET", "HEAD", "POST"])
def job(request: Request, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(WITHOUT_FILE, pk=job_id)
    form, status = OptionsForm(job), 200
    if request.method == "POST":
        form, status = OptionsForm(job, request.POST), 400
        try:
            if form.is_valid():
                # Choices that have not been previewed are shown first, never imported unseen.
                if "start" in request.POST and not form.has_changed():
                    jobs.start(request.user, job_id, skip_bad_rows=request.POST["start"] == "skip")
                else:
                    jobs.preview_again(request.user, job_id, form.options())
                return redirect("importing:job", job_id)
        except REFUSALS as error:
            status = show_refusal(form, error)
    report = job.report
    context = {
        "job": job,
        "report": report,
        "form": form,
        "total": report.created + report.updated,
        "problems": report.problems[:SHOWN_REMARKS],
        "notes": report.notes[:SHOWN_REMARKS],
    }
    if not is_htmx(request):
        return render(request, "importing/job.html", context, status=status)
    if job.stage == ImportJob.Stage.RUNNING:
        return render(request, "importing/progress.html", context)
    return HttpResponse(headers={"HX-Refresh": "true"})


@administrators_only
@require_safe
def remarks(request: Request, job_id: UUID) -> StreamingHttpResponse:
    report = get_object_or_404(WITHOUT_FILE, pk=job_id).report
    kinds = [(_("Problem"), report.problems), (_("Note"), report.notes)]
    rows = [(remark.row, kind, remark.message) for kind, found in kinds for remark in found]
    return csv_response("import-remarks.csv", [_("Row"), _("Kind"), _("Message")], rows)
