"""Django settings."""

import os
from pathlib import Path
from typing import Any

from psycopg.conninfo import conninfo_to_dict

CHECKOUT = Path(__file__).resolve().parent.parent
HOME = Path(os.environ["LENDWRIGHT_HOME"])
SECRET_KEY = os.environ["LENDWRIGHT_SECRET_KEY"]
PUBLIC_URL = "http://127.0.0.1:8000"
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]

INSTALLED_APPS = [
    "lendwright",
    "loans",
    "approvals",
    "orchestration",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.postgres",
    "django_htmx",
    "pgtrigger",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
ROOT_URLCONF = "lendwright.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [CHECKOUT / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

_connection = conninfo_to_dict(os.environ["DATABASE_URL"])
DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _connection.pop("dbname"),
        "USER": _connection.pop("user", ""),
        "HOST": _connection.pop("host", ""),
        "OPTIONS": {**_connection, "pool": {"min_size": 1, "max_size": 32}},
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
AUTH_USER_MODEL = "loans.Person"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ar", "العربية")]
STATIC_URL = "/static/"
MEDIA_ROOT = HOME / "uploads"

REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"}

ORCHESTRATION: dict[str, Any] = {"lease_seconds": 30, "workflows": []}
ORCHESTRATION_MAIL: dict[str, Any] | None = None
APPROVALS_DIRECTORY = "loans.directory.DeskDirectory"
LOANS_DESTINATIONS: dict[str, dict[str, Any]] = {}
LOANS_MODEL: dict[str, Any] | None = None
LOANS_TIME_ZONE: str | None = None
