"""The page behind a one-time link."""

from allauth.account.utils import perform_login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from approvals.web import REFUSALS, show_refusal
from lendwright.accounts import invitations
from lendwright.site.forms import FirstAdministratorForm, IdentityForm, NewPasswordForm
from lendwright.web.errors import refusal


@login_not_required
@never_cache
def welcome(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        return _welcome(request, secret)
    except Http404:
        message = _("This link has been used or has expired. Ask an administrator for a new one.")
        return refusal(request, 404, message)


def _welcome(request: HttpRequest, secret: str) -> HttpResponse:
    invited = invitations.find(secret).person
    form = (NewPasswordForm if invited else FirstAdministratorForm)(request.POST or None, invited)
    status = 400 if form.errors else 200
    if form.is_valid():
        details = {} if invited else {n: form.cleaned_data[n] for n in IdentityForm.base_fields}
        try:
            person = invitations.accept(secret, form.cleaned_data["password1"], **details)
        except REFUSALS as error:
            status = show_refusal(form, error)
        else:
            # Through allauth, which asks for the second factor if there is one.
            next_page = "/" if invited else reverse("site:setup")
            return perform_login(request, person, redirect_url=next_page)
    context = {"form": form, "invited": invited}
    return render(request, "lendwright/welcome.html", context, status=status)
