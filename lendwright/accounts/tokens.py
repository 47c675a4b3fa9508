"""Issuing and revoking API tokens."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from lendwright.accounts.secrets import digest_of, new_secret
from lendwright.models import ApiToken
from loans.models import Person
from orchestration import audit

PREFIX = "lw_"
USUAL_DAYS = 90
MOST_DAYS = 730


@transaction.atomic
def issue(
    person: Person, *, name: str = "", scope: str = ApiToken.Scope.FULL, days: int = USUAL_DAYS
) -> str:
    """The token itself, which is never available again."""
    if not 1 <= days <= MOST_DAYS:
        message = _("A token lasts from 1 to %(most)s days.") % {"most": MOST_DAYS}
        raise ValidationError({"days": message})
    secret = new_secret(PREFIX)
    ApiToken.objects.create(
        person=person,
        name=name[:100],
        scope=scope,
        digest=digest_of(secret),
        expires_at=timezone.now() + timedelta(days=days),
    )
    audit.record("account.token_issued", actor=person, name=name, person=str(person))
    return secret


@transaction.atomic
def revoke(actor: Person, token_id: int) -> ApiToken:
    within_reach = ApiToken.objects.all() if actor.is_admin else actor.tokens.all()
    token = get_object_or_404(within_reach.select_related("person"), pk=token_id)
    token.delete()
    audit.record(
        "account.token_revoked", actor=actor, manual=True, name=token.name, person=str(token.person)
    )
    return token
