"""What the desk's pages share: who may open them, and how a form reaches an action."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from approvals.web import REFUSALS, show_refusal
from loans.access import require_desk
from loans.models import Person

View = Callable[..., Any]


class Request(HttpRequest):
    user: Person


def desk_page(
    *methods: str, allow: Callable[[Person], None] = require_desk
) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        checked = require_http_methods([*methods, "HEAD"] if "GET" in methods else [*methods])(view)

        @wraps(view)
        def guarded(request: Request, *args: Any, **kwargs: Any) -> Any:
            allow(request.user)
            return checked(request, *args, **kwargs)

        return login_required(guarded)

    return decorate


def posted(request: HttpRequest) -> Any:
    """What to bind a form to. An empty POST is still a submission."""
    return request.POST if request.method == "POST" else None


def form_page(
    request: HttpRequest,
    form: BaseForm,
    act: Callable[..., str],
    *,
    template: str = "desk/form.html",
    **context: Any,
) -> HttpResponse:
    """`act` takes the form's values, calls an action and returns the address to go to."""
    status = 400 if form.is_bound else 200
    if form.is_valid():
        try:
            return redirect(act(**form.cleaned_data))
        except REFUSALS as error:
            status = show_refusal(form, error)
    return render(request, template, {"form": form, **context}, status=status)


def press(
    request: HttpRequest, act: Callable[[], object], said: str, url: str, back: str = ""
) -> HttpResponse:
    """For a lone button: call the action, and say how it went on the next page."""
    try:
        act()
    except REFUSALS as error:
        show_refusal(request, error)
        return redirect(back or url)
    messages.success(request, said)
    return redirect(url)
