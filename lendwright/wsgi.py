"""The web application, for granian or any other WSGI server."""

import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lendwright.settings")

application = get_wsgi_application()

# Load every view now instead of in the first request, and spare the collector from rescanning it.
get_resolver().reverse_dict  # noqa: B018
gc.freeze()
