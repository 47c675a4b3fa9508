"""Administrators' pages about people."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from approvals.web import REFUSALS, administrators_only, csv_response, paginate, show_refusal
from lendwright.accounts import access, invitations, mailing
from lendwright.config.addresses import is_local_only
from lendwright.site import queries
from lendwright.site.forms import PeopleFilter, PersonForm
from loans.actions import accounts
from loans.actions.people import deactivate as deactivate_person
from loans.models import Person
from orchestration.smtp import mail_is_configured

ACCESS_CHANGES = {
    "remove_second_factor": access.remove_second_factor,
    "unlink": access.unlink,
    "reactivate": access.reactivate,
}


@administrators_only
def people(request: Any) -> HttpResponse:
    form = PeopleFilter(request.GET)
    form.is_valid()
    page = paginate(request, queries.people(**form.cleaned_data), "username")
    return render(request, "lendwright/people.html", {"form": form, "page": page})


@administrators_only
def add(request: Any) -> HttpResponse:
    form = PersonForm(request.POST or None, Person())
    status = 400 if form.errors else 200
    if form.is_valid():
        try:
            added = accounts.add_person(request.user, **form.cleaned_data)
        except REFUSALS as error:
            status = show_refusal(form, error)
        else:
            messages.success(request, _("Added. Now give them a link to sign in with."))
            return redirect("site:person", added.pk)
    return render(request, "lendwright/add_person.html", {"form": form}, status=status)


@administrators_only
def person(request: Any, person_id: int) -> HttpResponse:
    shown = get_object_or_404(Person, pk=person_id)
    form = PersonForm(request.POST or None, shown)
    status = 400 if form.errors else 200
    if form.is_valid():
        try:
            changed = accounts.change_person(request.user, person_id, **form.cleaned_data)
        except REFUSALS as error:
            status = show_refusal(form, error)
        else:
            messages.success(request, _("Saved."))
            stepped_down = changed == request.user and not changed.is_admin
            return redirect("/" if stepped_down else request.path)
    return _person_page(request, shown, form, status=status)


@administrators_only
@require_POST
@never_cache
def change_access(request: Any, person_id: int) -> HttpResponse:
    shown, choice = get_object_or_404(Person, pk=person_id), request.POST.get("change")
    only_them = Person.objects.filter(pk=person_id)
    try:
        if choice == "link":
            for _invited, link in invitations.export_links(request.user, only_them):
                return _person_page(request, shown, PersonForm(None, shown), link=link)
        elif choice == "mail":
            _say_queued(request, mailing.invite_by_mail(request.user, only_them))
        elif choice in ACCESS_CHANGES:
            ACCESS_CHANGES[choice](request.user, shown)
            messages.success(request, _("Saved."))
    except REFUSALS as error:
        show_refusal(request, error)
    return redirect("site:person", person_id)


@administrators_only
def deactivate(request: Any, person_id: int) -> HttpResponse:
    shown = get_object_or_404(Person, pk=person_id)
    if request.method != "POST":
        context = {"person": shown, "held": queries.held_by(shown)}
        return render(request, "lendwright/deactivate.html", context)
    try:
        deactivate_person(request.user, shown)
    except REFUSALS as error:
        show_refusal(request, error)
    return redirect("site:person", person_id)


@administrators_only
@never_cache
def invite(request: Any) -> Any:
    new, way = invitations.not_yet_joined(), request.POST.get("way")
    chosen = new if request.POST.get("again") else invitations.not_yet_invited()
    if way == "file":
        links = invitations.export_links(request.user, chosen)
        rows = [(person.username, person.name, person.email, link) for person, link in links]
        return csv_response("invitations.csv", ["Username", "Name", "Email", "Link"], rows)
    if way == "mail":
        try:
            _say_queued(request, mailing.invite_by_mail(request.user, chosen))
        except REFUSALS as error:
            show_refusal(request, error)
        return redirect("site:invite")
    context = {
        "new": new.count(),
        "uninvited": chosen.count(),
        "without_address": new.filter(email="").count(),
        "can_mail": mail_is_configured(),
        "days": invitations.LIFETIME.days,
        "is_local": is_local_only(settings.CONFIG),
    }
    return render(request, "lendwright/invite.html", context)


def _say_queued(request: Any, count: int) -> None:
    messages.success(request, _("Invitations on their way: %(count)s.") % {"count": count})


def _person_page(
    request: Any, shown: Person, form: PersonForm, link: str = "", status: int = 200
) -> HttpResponse:
    context = {
        "person": shown,
        "form": form,
        "link": link,
        "held": queries.held_by(shown),
        "tokens": shown.tokens.order_by("pk"),
        "has_second_factor": access.has_second_factor(shown),
        "is_linked": access.is_linked(shown),
        "can_mail": mail_is_configured() and shown.email,
    }
    return render(request, "lendwright/person.html", context, status=status)
