"""Single sign-on: who an identity belongs to, and which role its groups give."""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _

from lendwright.config.schema import OidcConfig
from lendwright.web.errors import refusal
from loans.actions.accounts import apply_details, lock_administrators
from loans.models import Person, Role

WIDEST_FIRST = (Role.ADMIN, Role.DESK, Role.SUPERVISOR, Role.STAFF)


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return False

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        extra = sociallogin.account.extra_data
        claims = {**extra.get("id_token", {}), **extra.get("userinfo", {})}
        granted = _role_from(claims)
        try:
            with transaction.atomic():
                if not sociallogin.is_existing:
                    sociallogin.user = _person_for(request, sociallogin, claims, granted)
                    sociallogin.save(request, connect=True)
                _follow_groups(sociallogin.user, granted)
        except ValidationError as error:
            _refuse(request, " ".join(error.messages))


def _provider() -> OidcConfig:
    assert settings.CONFIG.oidc
    return settings.CONFIG.oidc


def _role_from(claims: dict[str, Any]) -> str | None:
    oidc = _provider()
    claimed = claims.get(oidc.groups_claim) or []
    groups = set(map(str, claimed if isinstance(claimed, list) else [claimed]))
    granted = {role for role, granting in oidc.roles.items() if groups & {*granting}}
    return next((role for role in WIDEST_FIRST if role in granted), None)


def _person_for(
    request: HttpRequest, login: SocialLogin, claims: dict[str, Any], granted: str | None
) -> Person:
    """The imported person with this verified address; else a new one, if a group admits them."""
    email = next((address.email for address in login.email_addresses if address.verified), None)
    if not email:
        _refuse(request, _("Your sign-on provider has not verified your address."))
    known = list(Person.objects.filter(email__iexact=email).select_for_update(no_key=True)[:2])
    # An address can pass to a new colleague, whose identity must not open the old one's account.
    if len(known) > 1 or SocialAccount.objects.filter(user__in=known).exists():
        _refuse(request, _("Your address belongs to another account. Ask an administrator."))
    if known:
        return known[0]
    if not granted:
        _refuse(request, _("You have no account at this desk. Ask an administrator for one."))
    username = str(claims.get("preferred_username") or email)
    if Person.objects.filter(username__iexact=username).exists():
        username = email
    name = str(claims.get("name") or "")[:200]
    details = {"username": username, "name": name, "email": email, "role": granted}
    return apply_details(None, Person(), details)


def _follow_groups(person: Person, granted: str | None) -> None:
    """The provider gives and takes the roles that the settings map. Any other is the desk's own."""
    role = granted or Role.STAFF
    if person.is_admin and role != Role.ADMIN and lock_administrators() == [person]:
        return
    is_wider = WIDEST_FIRST.index(Role(role)) < WIDEST_FIRST.index(Role(person.role))
    if person.is_active and (is_wider or person.role in _provider().roles):
        apply_details(None, person, {"role": role})


def _refuse(request: HttpRequest, message: str) -> NoReturn:
    raise ImmediateHttpResponse(refusal(request, 403, message))
