"""The web application, for granian or any other WSGI server."""

import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from lendwright import collector

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lendwright.settings")

application = get_wsgi_application()

# Load now what the first request would wait for.
import_module("lendwright.celery")
get_resolver().reverse_dict  # noqa: B018
collector.settle()
