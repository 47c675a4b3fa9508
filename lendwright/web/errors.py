"""Errors as a page, or under /api/ as a problem document. None of them needs the database."""

import errno
import sys

from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent
from django.db import DataError, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from psycopg.errors import DeadlockDetected, DiskFull, LockNotAvailable, QueryCanceled

from approvals.api.base import PROBLEM, problem


def refusal(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(problem(status, message), status=status, content_type=PROBLEM)
    headings = {
        403: _("You cannot do that"),
        404: _("Page not found"),
        500: _("Something went wrong"),
        503: _("The desk is unavailable"),
    }
    context = {"heading": headings.get(status, _("That was not accepted")), "message": message}
    return HttpResponse(render_to_string("lendwright/error.html", context), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        message = _("The desk does not answer to this address. Set public_url in its settings.")
        return refusal(request, 400, message)
    if isinstance(exception, RequestDataTooBig | TooManyFieldsSent):
        return refusal(request, 413, _("The request is too large."))
    return refusal(request, 400, _("The request could not be read."))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, 403, str(exception) or _("Your role does not allow this."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, 404, _("There is nothing at this address that you may see."))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = _("This form has expired. Go back, reload the page and send it again.")
    return refusal(request, 403, message)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the exception, wherever that arose."""
    error = sys.exception()
    if isinstance(error, DataError) and "NUL" in str(error):
        return refusal(request, 400, _("Text cannot contain a NUL character."))
    if not (outage := _outage(error) or _provider_outage(request, error)):
        return refusal(request, 500, _("The fault is ours, and it has been logged. Try again."))
    response = refusal(request, 503, outage)
    response["Retry-After"] = 5
    return response


def _provider_outage(request: HttpRequest, error: BaseException | None) -> str:
    """allauth lets the errors of `requests`, which are all OSErrors, through from discovery."""
    if request.path.startswith("/accounts/oidc/") and isinstance(error, OSError):
        return _("The sign-on provider is not answering. Try again, or tell an administrator.")
    return ""


def _outage(error: BaseException | None) -> str:
    cause = getattr(error, "__cause__", None)
    if isinstance(cause, DiskFull) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return _("The disk is full, so this was not saved. Earlier work is safe.")
    if isinstance(cause, DeadlockDetected | LockNotAvailable | QueryCanceled):
        return _("The database is too busy, so this was not saved. Try again.")
    if isinstance(error, OperationalError | InterfaceError):
        return _(
            "The database cannot be reached. Everything that was confirmed to you is safe. "
            "When it is back, check whether this last step was saved."
        )
    return ""
