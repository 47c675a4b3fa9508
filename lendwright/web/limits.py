"""Limits on a request's size and on each caller's rate, applied before any work is done."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from lendwright.web.errors import refusal
from lendwright.web.middleware import Handler
from lendwright.web.rate import seconds_to_wait


def refuse_past_limits(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        return _refuse_shape(request) or _refuse_rate(request) or get_response(request)

    return middleware


def _refuse_shape(request: HttpRequest) -> HttpResponse | None:
    if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
        return refusal(request, 400, _("The address contains a NUL character."))
    length = request.META.get("CONTENT_LENGTH") or ""
    if not length.isdecimal():
        # Django would read such a body as empty, and an empty edit succeeds.
        if "HTTP_TRANSFER_ENCODING" in request.META:
            return refusal(request, 411, _("Send the body with a Content-Length header."))
        return None
    is_upload = request.content_type == "multipart/form-data"
    most = settings.UPLOAD_MAX_SIZE if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if int(length) > most:
        message = _("That is too large. The limit is %(size)s.") % {"size": filesizeformat(most)}
        return refusal(request, 413, message)
    return None


def _refuse_rate(request: HttpRequest) -> HttpResponse | None:
    if not (wait := seconds_to_wait(request)):
        return None
    response = refusal(request, 429, _("Too many requests. Wait a minute, then try again."))
    response["Retry-After"] = wait
    return response
