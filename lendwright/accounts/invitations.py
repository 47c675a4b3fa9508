"""One-time links, with which a person chooses a password."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone

from lendwright.accounts.secrets import digest_of, new_secret
from lendwright.models import Invitation
from loans.access import require_admin
from loans.actions.accounts import apply_details
from loans.models import Person, Role
from orchestration import audit

# Not reversed from the URLs, which would load every view into `up` and the workers.
PATH = "welcome/"
LIFETIME = timedelta(days=7)
NEVER_JOINED = Q(last_login=None) & (
    Q(password="") | Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)
)


def not_yet_joined() -> QuerySet[Person]:
    return Person.objects.filter(NEVER_JOINED, is_active=True)


def not_yet_invited() -> QuerySet[Person]:
    return not_yet_joined().exclude(invitation__expires_at__gt=timezone.now())


def new_links(people: Iterable[Person | None]) -> list[str]:
    """Each replaces that person's earlier link."""
    secrets = [(person, new_secret()) for person in people]
    expires_at = timezone.now() + LIFETIME
    Invitation.objects.bulk_create(
        [Invitation(person=p, digest=digest_of(s), expires_at=expires_at) for p, s in secrets],
        update_conflicts=True,
        unique_fields=["person"],
        update_fields=["digest", "expires_at"],
        batch_size=1000,
    )
    return [f"{settings.PUBLIC_URL}/{PATH}{secret}/" for _, secret in secrets]


@transaction.atomic
def export_links(actor: Person, people: QuerySet[Person]) -> list[tuple[Person, str]]:
    require_admin(actor)
    invited = list(people.filter(is_active=True).order_by("username"))
    names = [person.username for person in invited[:20]]
    audit.record("account.links_made", actor=actor, manual=True, count=len(invited), names=names)
    return list(zip(invited, new_links(invited), strict=True))


@transaction.atomic
def first_administrator_link() -> str | None:
    """None once an administrator can sign in."""
    Invitation.objects.filter(person=None).delete()
    return None if _has_administrator() else new_links([None])[0]


def find(secret: str) -> Invitation:
    """Raises Http404 for a link that is unknown, used or expired."""
    current = Invitation.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now())
    invitation = current.select_related("person").first()
    if invitation and _is_needed(invitation):
        return invitation
    raise Http404


@transaction.atomic
def accept(secret: str, password: str, **details: Any) -> Person:
    """`details` are the first administrator's. A username that was imported becomes theirs."""
    invitation = find(secret)
    person = invitation.person
    if Invitation.objects.filter(digest=invitation.digest).delete()[0] == 0:
        raise Http404
    if person is None:
        person = Person.objects.filter(username__iexact=details["username"]).first() or Person()
        given = {name: value for name, value in details.items() if value}
        apply_details(None, person, given | {"role": Role.ADMIN, "is_active": True})
    person.set_password(password)
    person.save(update_fields=["password"])
    audit.record("account.joined", actor=person, name=str(person))
    return person


def _is_needed(invitation: Invitation) -> bool:
    """Not once its person has got in another way: it would be a spare key in someone's mail."""
    if not (person := invitation.person):
        return not _has_administrator()
    made_at = invitation.expires_at - LIFETIME
    return person.is_active and not (person.last_login and person.last_login > made_at)


def _has_administrator() -> bool:
    return Person.objects.filter(~NEVER_JOINED, role=Role.ADMIN, is_active=True).exists()
