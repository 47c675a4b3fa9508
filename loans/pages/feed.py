"""The private calendar: its settings page, and the feed that calendar programs fetch."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from loans import feed
from loans.models.feeds import CalendarFeed


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def settings(request: Any) -> HttpResponse:
    if "revoke" in request.POST:
        feed.revoke(request.user)
        messages.success(request, _("The calendar address no longer works."))
        return redirect("loans:calendar")
    address = feed.issue(request.user) if "issue" in request.POST else ""
    context = {"address": address, "feed": CalendarFeed.objects.filter(person=request.user).first()}
    return render(request, "loans/calendar.html", context)


@require_safe
@login_not_required
@never_cache
def calendar(request: Any, secret: str) -> HttpResponse:
    person = feed.owner_of(secret)
    if person is None:
        raise Http404
    with translation.override(person.language or translation.get_language()):
        return HttpResponse(feed.calendar_of(person), content_type="text/calendar; charset=utf-8")
