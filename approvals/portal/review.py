"""The review page. Opening it never decides anything; each form posts the digest it showed."""

from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from approvals import actions, queries
from approvals.actions.deciding import VERDICTS
from approvals.dossier import Dossier
from approvals.inbox import Inbox
from approvals.kinds import home_of
from approvals.models import Review
from approvals.portal.decision_forms import FORMS, form_for, suggestion_form
from approvals.portal.inbox import queue_of
from approvals.portal.results import just_decided, uuids
from approvals.web import REFUSALS, show_refusal

RESULTS_KEPT = 3


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def review(request: HttpRequest, proposal_id: UUID) -> HttpResponse:
    since = request.GET.get("since", "")[:9]
    dossier = _dossier(request, proposal_id, int(since) if since.isdecimal() else None)
    if request.method != "POST":
        return _page(request, dossier)
    action = request.POST.get("verdict", "")
    if action not in FORMS:
        raise BadRequest("Unknown verdict.")
    form = form_for(dossier, action, request.POST)
    suggestion = suggestion_form(dossier, request.POST) if action == "request_changes" else None
    suggests = suggestion is not None and suggestion.has_changed()
    status = 400
    if form.is_valid() and not (suggestion and suggests and suggestion.errors):
        values = {field.name: field.data for field in suggestion} if suggestion and suggests else {}
        try:
            return _act(request, dossier, action, form.cleaned_data, values)
        except REFUSALS as error:
            status = show_refusal(form, error)
    if status == 409:
        dossier = _as_things_stand(request, dossier)
        form.data = request.POST.copy()
        form.data["digest"] = dossier.proposal.digest
    return _page(request, dossier, action, form, suggestion if suggests else None, status)


def _dossier(request: HttpRequest, proposal_id: UUID, since: int | None = None) -> Dossier:
    return Dossier(request.user, queries.visible_review(request.user, proposal_id), since)


def _as_things_stand(request: HttpRequest, seen: Dossier) -> Dossier:
    """The newest version, set beside the one that the person was looking at."""
    return _dossier(request, (seen.newer or seen.proposal).pk, seen.proposal.version)


def _act(
    request: HttpRequest,
    dossier: Dossier,
    action: str,
    values: dict[str, Any],
    suggestion: dict[str, Any],
) -> HttpResponse:
    user, proposal = request.user, dossier.proposal
    if action == "reassign":
        actions.reassign(user, proposal.pk, values["reviewers"], values["reason"])
        messages.success(request, _("The review was reassigned."))
        return redirect(proposal)
    if action == "withdraw":
        actions.withdraw(user, proposal.pk, comment=values["comment"])
        return redirect(f"{proposal.get_absolute_url()}?decided={proposal.pk}")
    digest, comment = values.pop("digest"), values.pop("comment")
    actions.decide(
        user,
        proposal.pk,
        verdict=action,
        digest=digest,
        comment=comment,
        conditions=values,
        suggestion=suggestion,
    )
    queue = _waiting_queue(request)
    following = Inbox(user).next_after(proposal, queue)
    url = reverse("approvals:review", args=[following]) if following else reverse("approvals:inbox")
    decided = uuids([str(proposal.pk), *request.GET.getlist("decided")])[:RESULTS_KEPT]
    return redirect(f"{url}?{urlencode({'queue': queue, 'decided': decided}, doseq=True)}")


def _waiting_queue(request: HttpRequest) -> str:
    return "to_review" if queue_of(request) == "decided" else queue_of(request)


def _page(
    request: HttpRequest,
    dossier: Dossier,
    action: str = "",
    posted: Form | None = None,
    suggestion: Form | None = None,
    status: int = 200,
) -> HttpResponse:
    allowed = dict.fromkeys(VERDICTS, dossier.may_decide)
    allowed |= {"withdraw": dossier.may_withdraw, "reassign": dossier.may_reassign}
    forms = {
        name: posted if name == action else form_for(dossier, name)
        for name in allowed
        if allowed[name]
    }
    context = {
        "dossier": dossier,
        "review": dossier.review,
        "proposal": dossier.proposal,
        "home_url": home_of(dossier.proposal) if dossier.kind.url else "",
        "evidence": _evidence(request, dossier),
        "forms": forms,
        "posted": posted,
        "action": action,
        "unsent": request.POST.get("comment", "") if action not in forms else "",
        "suggestion": suggestion or suggestion_form(dossier),
        "queue": queue_of(request),
        "following": dossier.may_decide
        and Inbox(request.user).next_after(dossier.proposal, _waiting_queue(request)),
        "watch_url": _watch_url(dossier.review, dossier.versions[-1].version),
    }
    return render(request, "approvals/review.html", context | just_decided(request), status=status)


def _evidence(request: HttpRequest, dossier: Dossier) -> str:
    kind, proposal = dossier.kind, dossier.proposal
    if not dossier.sees_evidence:
        return ""
    context = {"proposal": proposal, **(kind.evidence(proposal) if kind.evidence else {})}
    return render_to_string(kind.evidence_template or "approvals/evidence.html", context, request)


def _standing(found: Review, newest: int) -> str:
    return f"{found.status}.{len(found.approvals)}.{newest}"


def _watch_url(found: Review, newest: int) -> str:
    """Only while there may be something to decide, now or in a version still to come."""
    if found.status != Review.Status.OPEN and not (
        found.status == Review.Status.VOID and found.proposal.version == newest
    ):
        return ""
    return f"{reverse('approvals:watch', args=[found.pk])}?seen={_standing(found, newest)}"


@login_required
@require_safe
def watch(request: HttpRequest, proposal_id: UUID) -> HttpResponse:
    """Warns an open page that it has gone stale. What it shows, and its digest, stay put."""
    dossier = _dossier(request, proposal_id)
    (newest,) = queries.newest_version(dossier.proposal.reference)
    if _standing(dossier.review, newest) == request.GET.get("seen"):
        return HttpResponse(status=204)
    context = {"dossier": dossier, "moved": True, "watch_url": _watch_url(dossier.review, newest)}
    return render(request, "approvals/watch.html", context)
