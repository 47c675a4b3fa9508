"""`Authorization: Bearer TOKEN`. The scope is checked here, so that no view can forget it."""

import re
from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from lendwright.accounts.secrets import digest_of
from lendwright.models import ApiToken
from loans.models import Person, Role
from orchestration.prepared import prepared

FOUND = "lendwright.token"
# A list of what is allowed: an endpoint that is added later stays closed to these tokens.
REQUESTING = re.compile(
    r"(GET|HEAD) /api/v1/(loans|units|catalogue|availability)/.*"
    r"|POST /api/v1/loans/([^/]+/(answers|suggestion|cancel)/)?"
    r"|PATCH /api/v1/loans/[^/]+/"
    r"|DELETE /api/v1/loans/[^/]+/change/"
)


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Person, str] | None:
        if _secret(request) is None:
            return None
        if not (token := token_of(request)):
            raise exceptions.AuthenticationFailed(_("The token is wrong, expired or revoked."))
        now, person = timezone.now(), token.person
        if person.language:
            translation.activate(person.language)
        if not allows(token.scope, request.method or "", request.path_info):
            raise exceptions.PermissionDenied(_("This token's scope does not cover this call."))
        if token.scope == ApiToken.Scope.REQUEST and person.works_the_desk:
            # For this call only: asking for loans gives no hold on other people's.
            person.role = Role.STAFF
        if token.last_used_on != now.date():
            ApiToken.objects.filter(pk=token.pk).update(last_used_on=now.date())
        return person, token.scope

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def token_of(request: HttpRequest | Request) -> ApiToken | None:
    """The valid token that it carries. The rate limit asks first, and the answer is kept."""
    if (secret := _secret(request)) is None:
        return None
    if FOUND not in request.META:
        request.META[FOUND] = next(iter(_valid(digest_of(secret), timezone.now())), None)
    return request.META[FOUND]


def _secret(request: HttpRequest | Request) -> str | None:
    scheme, _space, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


@prepared
def _valid(digest: str, now: datetime) -> QuerySet[ApiToken]:
    tokens = ApiToken.objects.filter(digest=digest, expires_at__gt=now, person__is_active=True)
    return tokens.select_related("person").only("scope", "last_used_on", "person")


def allows(scope: str, method: str, path: str) -> bool:
    if scope == ApiToken.Scope.READ:
        return method in SAFE_METHODS
    if scope == ApiToken.Scope.METRICS:
        return method in SAFE_METHODS and path == "/api/v1/metrics/"
    return scope == ApiToken.Scope.FULL or bool(REQUESTING.fullmatch(f"{method} {path}"))
