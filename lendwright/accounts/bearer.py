"""`Authorization: Bearer TOKEN`. The scope is checked here, so that no view can forget it."""

import re

from django.utils import timezone, translation
from django.utils.translation import gettext as _
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from lendwright.accounts.secrets import digest_of
from lendwright.models import ApiToken
from lendwright.web.rate import seconds_to_wait
from loans.models import Person

# A list of what is allowed: an endpoint that is added later stays closed to these tokens.
REQUESTING = re.compile(
    r"(GET|HEAD) /api/v1/(loans|units|catalogue|availability)/.*"
    r"|POST /api/v1/loans/([^/]+/(answers|suggestion|cancel)/)?"
    r"|PATCH /api/v1/loans/[^/]+/"
    r"|DELETE /api/v1/loans/[^/]+/change/"
)
# Every API call runs this, and building it with the ORM would take longer than running it.
OWNER = """
    SELECT person.*, token.id AS token_id, token.scope, token.last_used_on
    FROM lendwright_apitoken token JOIN loans_person person ON person.id = token.person_id
    WHERE token.digest = %s AND token.expires_at > %s AND person.is_active
"""


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Person, str] | None:
        scheme, _space, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        now = timezone.now()
        found = list(Person.objects.raw(OWNER, [digest_of(secret.strip()), now]))
        if not found:
            raise exceptions.AuthenticationFailed(_("The token is wrong, expired or revoked."))
        person = found[0]
        token_id, scope, last_used_on = (
            vars(person).pop(name) for name in ("token_id", "scope", "last_used_on")
        )
        if person.language:
            translation.activate(person.language)
        if wait := seconds_to_wait(person.pk):
            raise exceptions.Throttled(wait)
        if not allows(scope, request.method or "", request.path_info):
            raise exceptions.PermissionDenied(_("This token's scope does not cover this call."))
        if last_used_on != now.date():
            ApiToken.objects.filter(pk=token_id).update(last_used_on=now.date())
        return person, scope

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def allows(scope: str, method: str, path: str) -> bool:
    if scope == ApiToken.Scope.READ:
        return method in SAFE_METHODS
    if scope == ApiToken.Scope.METRICS:
        return method in SAFE_METHODS and path == "/api/v1/metrics/"
    return scope == ApiToken.Scope.FULL or bool(REQUESTING.fullmatch(f"{method} {path}"))
