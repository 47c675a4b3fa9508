"""A person's notices."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from approvals.notices import mark_read, notices_of, unread_count
from approvals.web import paginate


class ReadForm(forms.Form):
    up_to = forms.IntegerField()


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def notices(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        form = ReadForm(request.POST)
        if form.is_valid():
            mark_read(request.user, form.cleaned_data["up_to"])
        return redirect("approvals:notices")
    page = paginate(request, notices_of(request.user), "-pk", size=30)
    context = {"page": page, "unread": unread_count(request.user)}
    return render(request, "approvals/notices.html", context)
