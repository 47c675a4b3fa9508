"""The inbox, and deciding several of its rows at once."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_safe

from approvals import actions, queries
from approvals.actions.bulk import MAX_AT_ONCE
from approvals.dossier import clashes_among, dossiers_of
from approvals.inbox import QUEUES, URGENT_FIRST, Inbox
from approvals.models import Decision
from approvals.portal.decision_forms import text_field
from approvals.portal.results import just_decided, uuids
from approvals.web import paginate, render_live, search_text, show_refusal

PAGE = 20
DUE_WITHIN = {"": _("Any time"), "1": _("Within a day"), "7": _("Within a week")}


class SeveralForm(forms.Form):
    comment = text_field(
        _("Comment"),
        required=False,
        help_text=_("Sent with each decision. Needed to reject or to ask for changes."),
    )


def queue_of(request: HttpRequest) -> str:
    queue = request.GET.get("queue", "")
    return queue if queue in QUEUES else "to_review"


def _listed(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Without the requester and the documents, which no row shows and which are slow to load."""
    related = "proposal__review" if rows.model is Decision else "proposal"
    rows = rows.select_related(None).select_related(related, "proposal__subject")
    return rows.defer("proposal__content", "proposal__evidence", "proposal__provenance")


@login_required
@require_safe
def inbox(request: HttpRequest) -> HttpResponse:
    queue, due = queue_of(request), request.GET.get("due", "")
    mine = Inbox(
        request.user, search_text(request), int(due) if due and due in DUE_WITHIN else None
    )
    if queue == "decided":
        page = paginate(request, _listed(mine.decided()), "-created_at", "-pk", size=PAGE)
    else:
        page = paginate(request, _listed(mine.waiting(queue)), *URGENT_FIRST, size=PAGE)
    counts = mine.counts()
    context = {
        "queue": queue,
        "queues": [(name, label, counts[name]) for name, label in QUEUES.items()],
        "inbox": mine,
        "due": due,
        "due_choices": DUE_WITHIN,
        "page": page,
        "me": str(request.user.pk),
        "now": timezone.now(),
    }
    context |= just_decided(request)
    showing = counts, [row.pk for row in page]
    return render_live(request, "approvals/inbox.html", context, showing=showing, seconds=10)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def several(request: HttpRequest) -> HttpResponse:
    """Shows each chosen version in full, and posts back the digest of each that stays ticked."""
    form, status = SeveralForm(), 200
    ids = uuids(request.GET.getlist("ids"))[:MAX_AT_ONCE]
    if request.method == "POST":
        form, status = SeveralForm(request.POST), 400
        try:
            if form.is_valid():
                return _decide_several(request, form.cleaned_data["comment"])
        except ValidationError as error:
            show_refusal(form, error)
    reviews = list(Inbox(request.user).waiting().filter(pk__in=ids))
    if not reviews:
        messages.info(request, _("Tick the requests that you want to decide together."))
        return redirect("approvals:inbox")
    proposals = [review.proposal for review in reviews]
    context = {
        "form": form,
        "dossiers": dossiers_of(request.user, reviews),
        "ticked": uuids(request.POST.getlist("ids")) if form.is_bound else ids,
        "gone": len(ids) - len(reviews),
        "clashes": clashes_among(proposals),
    }
    return render(request, "approvals/several.html", context, status=status)


def _decide_several(request: HttpRequest, comment: str) -> HttpResponse:
    digests = {
        pk: request.POST.get(f"digest-{pk}", "") for pk in uuids(request.POST.getlist("ids"))
    }
    verdict = request.POST.get("verdict", "")
    results = actions.decide_many(request.user, digests, verdict=verdict, comment=comment)
    refused: dict[Any, Any] = {pk: why for pk, why in results.items() if isinstance(why, Exception)}
    known = queries.concerning(request.user).select_related("proposal").in_bulk(refused)
    for pk, why in refused.items():
        messages.error(
            request, f"{known[pk].proposal.reference}: {why}" if pk in known else str(why)
        )
    query = urlencode({"decided": [pk for pk in results if pk not in refused]}, doseq=True)
    return redirect(f"{reverse('approvals:inbox')}?{query}")
