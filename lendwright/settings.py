"""Django's settings, derived from the desk's own (see docs/settings.md)."""

import os
import sys
from pathlib import Path
from typing import Any

from django.conf import global_settings
from psycopg.conninfo import conninfo_to_dict

from lendwright import __version__, logs
from lendwright.config import addresses, schema, sources
from lendwright.config.home import Home
from lendwright.postgres import Cluster
from orchestration.config import EngineConfig

HOME = Home.find()
CONFIG = sources.load()
PACKAGE = Path(__file__).resolve().parent

# A module named in `workflows` may simply be put in the data folder.
sys.path.append(str(HOME.path))

DEBUG = False
SECRET_KEY = CONFIG.secret_key.get_secret_value() if CONFIG.secret_key else HOME.secret_key()
PUBLIC_URL = addresses.public_url(CONFIG)
ALLOWED_HOSTS = addresses.allowed_hosts(CONFIG)
LOGGING = logs.configuration(CONFIG, SECRET_KEY)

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
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django_htmx",
    "pgtrigger",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "lendwright.web.health.answer_probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "lendwright.web.middleware.content_security_policy",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "loans.pages.polling.answer_unchanged",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "lendwright.web.middleware.language_and_zone",
    "lendwright.web.limits.refuse_past_limits",
    "lendwright.web.slashes.AppendSlash",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "lendwright.web.middleware.SignInRequired",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "lendwright.urls"
FORM_RENDERER = "lendwright.web.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # In a checkout. A wheel carries each app's templates inside that app.
        "DIRS": [PACKAGE.parent / "templates"] if not (PACKAGE / "templates").exists() else [],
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

# Data

PRIVATE_CLUSTER = None if CONFIG.database_url else Cluster(HOME.postgres)
DATABASE_URL = (
    CONFIG.database_url.get_secret_value() if CONFIG.database_url else Cluster(HOME.postgres).url()
)
_server: dict[str, Any] = conninfo_to_dict(DATABASE_URL)
# A frozen process must lose its locks, and nobody may wait for them for ever.
_frozen = round(max(CONFIG.lease_seconds, 10))
_session = (
    f"-c idle_in_transaction_session_timeout={_frozen}s -c lock_timeout={_frozen + 5}s "
    f"-c statement_timeout={_frozen + 90}s -c jit=off -c TimeZone=UTC {_server.pop('options', '')}"
)
DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "lendwright.postgres",
        "NAME": _server.pop("dbname"),
        "USER": _server.pop("user", ""),
        "PASSWORD": _server.pop("password", ""),
        "HOST": _server.pop("host", ""),
        "PORT": _server.pop("port", ""),
        "OPTIONS": {
            "connect_timeout": 5,
            "keepalives_idle": 15,
            "tcp_user_timeout": 30_000,
            **_server,
            "application_name": f"lendwright-{os.getpid()}",
            "options": _session,
            "server_side_binding": True,
            "pool": {
                "min_size": 1,
                "max_size": 24 + CONFIG.orm_threads,
                "timeout": 2,
                "max_idle": 30,
                # Give up soon, or the pool would still be backing off long after an outage.
                "reconnect_timeout": 2,
            },
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# Sign-in attempts are counted here, so that the limits hold across processes and machines.
CACHES = {
    "default": {
        "BACKEND": "lendwright.postgres.cache.DatabaseCache",
        "LOCATION": "lendwright_cache",
    }
}
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
MEDIA_URL = "/media/"
MEDIA_ROOT = HOME.uploads
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

# Limits

DATA_UPLOAD_MAX_MEMORY_SIZE = 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
DATA_UPLOAD_MAX_NUMBER_FILES = 10
UPLOAD_MAX_SIZE = 50 * 1024 * 1024
REQUESTS_PER_MINUTE = {
    "reads": CONFIG.reads_per_minute,
    "writes": CONFIG.writes_per_minute,
    "anonymous": CONFIG.anonymous_per_minute,
}

# Language and time. Pages use the desk's zone; everything stored is in UTC.

TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = list(schema.LANGUAGES.items())
LOCALE_PATHS = [PACKAGE / "locale"]
FORMAT_MODULE_PATH = "lendwright.locale"

# Sign-in

SESSION_ENGINE = "lendwright.web.sessions"
AUTH_USER_MODEL = "loans.Person"
AUTHENTICATION_BACKENDS = ["lendwright.accounts.passwords.PasswordBackend"]
PASSWORD_HASHERS = ["lendwright.accounts.hashing.Argon2id"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
PASSWORD_RESET_TIMEOUT = 3600
ACCOUNT_ADAPTER = "lendwright.accounts.passwords.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "lendwright.accounts.passwords.SignInForm",
    "reset_password": "lendwright.accounts.passwords.ResetForm",
}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_USER_DISPLAY = str
# A whole office may share one address, so the tight limit is the one on each account.
ACCOUNT_RATE_LIMITS = {"login": "300/m/ip", "login_failed": "30/m/ip,5/5m/key"}
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_ISSUER = "Lendwright"
MFA_TOTP_TOLERANCE = 1

if CONFIG.oidc:
    INSTALLED_APPS += ["allauth.socialaccount", "allauth.socialaccount.providers.openid_connect"]
    SOCIALACCOUNT_ADAPTER = "lendwright.accounts.oidc.SingleSignOnAdapter"
    SOCIALACCOUNT_PROVIDERS = {
        "openid_connect": {
            "APP": {
                "provider_id": "sso",
                "name": CONFIG.oidc.name,
                "client_id": CONFIG.oidc.client_id,
                "secret": CONFIG.oidc.client_secret.get_secret_value(),
                "settings": {
                    "server_url": str(CONFIG.oidc.issuer).rstrip("/"),
                    "scope": CONFIG.oidc.scopes,
                    "oauth_pkce_enabled": True,
                },
            }
        }
    }

# Browsers keep cookies by host, not by port, so a demo must not sign people out of a real desk.
SESSION_COOKIE_NAME = "demo_sessionid" if HOME.is_demo else global_settings.SESSION_COOKIE_NAME
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
CSRF_FAILURE_VIEW = "lendwright.web.errors.csrf_failure"

if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    ALLAUTH_TRUSTED_PROXY_COUNT = CONFIG.proxies
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    # A token has been sent by the time a redirect arrives, and most clients then drop the body.
    SECURE_REDIRECT_EXEMPT = [r"^api/"]
    SECURE_HSTS_SECONDS = 365 * 86400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "lendwright.accounts.bearer.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "approvals.api.base.handle_problem",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Lendwright",
    "DESCRIPTION": "Ask for equipment, decide on one exact version, and follow the booking.",
    "VERSION": __version__,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "AUTHENTICATION_WHITELIST": ["lendwright.accounts.bearer.BearerAuthentication"],
    # Without the hook that names enums, two fields called `state` cannot clash.
    "POSTPROCESSING_HOOKS": ["lendwright.web.openapi.add_what_every_call_shares"],
}

# What the apps read

_stated = CONFIG.model_dump(exclude_unset=True)
ORCHESTRATION = CONFIG.model_dump(include=set(EngineConfig.model_fields))
ORCHESTRATION_CELERY_APP: str | None = "lendwright.celery.app"
ORCHESTRATION_MAIL: dict[str, Any] | None = _stated.get("mail")
APPROVALS_DIRECTORY = "loans.directory.DeskDirectory"
LOANS_DESTINATIONS: dict[str, dict[str, Any]] = _stated.get("destinations", {})
LOANS_MODEL: dict[str, Any] | None = _stated.get("model")
LOANS_MAIL_LANGUAGE = CONFIG.mail_language
LOANS_TIME_ZONE = CONFIG.time_zone
