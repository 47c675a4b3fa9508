from django.http import HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware


class KeepTheMethod(HttpResponsePermanentRedirect):
    status_code = 308


class AppendSlash(CommonMiddleware):
    """After Django's 301, a client repeats a POST as a GET, which succeeds and does nothing."""

    response_redirect_class = KeepTheMethod
