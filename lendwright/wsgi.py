"""The web application, for granian or any other WSGI server."""

import os
from collections.abc import Iterable
from contextlib import closing
from importlib import import_module
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import get_resolver

from lendwright import collector
from lendwright.web.turnstile import turnstile

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lendwright.settings")

_django = get_wsgi_application()


@turnstile()
def application(environ: Any, start_response: Any) -> Iterable[bytes]:
    """Granian sends a list in one go, where it hands anything else over chunk by chunk."""
    response = _django(environ, start_response)
    if not isinstance(response, HttpResponse):
        return response
    with closing(response):
        return [response.content]


# Load now what the first request would wait for.
import_module("lendwright.celery")
get_resolver().reverse_dict  # noqa: B018
collector.settle()
