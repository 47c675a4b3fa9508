"""One's own language, password, second factor and API tokens."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from lendwright.accounts import access, tokens
from lendwright.accounts.passwords import has_password
from lendwright.site.forms import LanguageForm, TokenForm
from loans.actions.accounts import choose_language


@never_cache
def profile(request: Any) -> HttpResponse:
    person, part = request.user, request.POST.get("part")
    language_form = LanguageForm(
        request.POST if part == "language" else None, initial={"language": person.language}
    )
    if language_form.is_valid():
        choose_language(person, language_form.cleaned_data["language"])
        return redirect("site:profile")
    token_form, secret = TokenForm(request.POST if part == "token" else None, person), ""
    if token_form.is_valid():
        # Shown in this answer, since a redirect would have to store it somewhere.
        token_form, secret = (
            TokenForm(None, person),
            tokens.issue(person, **token_form.cleaned_data),
        )
    context = {
        "language_form": language_form,
        "token_form": token_form,
        "secret": secret,
        "tokens": person.tokens.order_by("pk"),
        "has_password": has_password(person),
        "has_second_factor": access.has_second_factor(person),
    }
    status = 400 if language_form.errors or token_form.errors else 200
    return render(request, "lendwright/profile.html", context, status=status)


@require_POST
def revoke_token(request: Any, token_id: int) -> HttpResponse:
    owner = tokens.revoke(request.user, token_id).person
    messages.success(request, _("The token no longer works."))
    return redirect("site:profile") if owner == request.user else redirect("site:person", owner.pk)
