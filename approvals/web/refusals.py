"""Showing a person why an action said no."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.forms import BaseForm
from django.http import HttpRequest
from django.utils.translation import gettext as _

from approvals.menu import is_administrator
from orchestration.refusals import Refusal

REFUSALS = (ValidationError, PermissionDenied, Refusal)


def show_refusal(target: BaseForm | HttpRequest, error: Exception) -> int:
    """Put the error on a bound form, or in the request's messages. Returns its HTTP status."""
    if isinstance(error, ValidationError):
        status = 400
        by_field = error.message_dict if hasattr(error, "error_dict") else {"": error.messages}
    else:
        status = error.status if isinstance(error, Refusal) else 403
        by_field = {"": [str(error) or _("You are not allowed to do that.")]}
    for field, sentences in by_field.items():
        for sentence in sentences:
            if isinstance(target, BaseForm):
                target.add_error(field if field in target.fields else None, sentence)
            else:
                messages.error(target, sentence)
    return status


def administrators_only(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if not is_administrator(request.user):
            raise PermissionDenied(_("This page is for administrators."))
        return view(request, *args, **kwargs)

    return login_required(guarded)
