"""Getting a plain script to the point where it can use the database."""

import os
from importlib import import_module
from importlib.metadata import entry_points

import django
from django.apps import apps
from django.conf import ENVIRONMENT_VARIABLE, settings
from django.core.exceptions import ImproperlyConfigured

from orchestration.config import engine_config


def ensure_django() -> None:
    """With no settings named, use those of the installed project that offers its own."""
    if apps.ready or apps.loading:
        return
    if not settings.configured and ENVIRONMENT_VARIABLE not in os.environ:
        offered = entry_points(group="orchestration", name="settings")
        if not offered:
            raise ImproperlyConfigured(
                f"Stored runs need Django's database. Set {ENVIRONMENT_VARIABLE} to settings that "
                "have 'orchestration' in INSTALLED_APPS."
            )
        os.environ[ENVIRONMENT_VARIABLE] = offered["settings"].value
    django.setup()


def load_workflows() -> None:
    """Import the modules that the `workflows` setting names."""
    for module in engine_config().workflows:
        try:
            import_module(module)
        except ImportError as error:
            raise ImproperlyConfigured(
                f"The workflows setting names {module!r}, which cannot be imported: {error}"
            ) from error
