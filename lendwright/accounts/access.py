"""What an administrator can do about someone else's ways of signing in."""

from allauth.mfa.models import Authenticator
from django.apps import apps
from django.db import transaction
from django.db.models import QuerySet

from loans.access import require_admin
from loans.actions.accounts import change_person
from loans.models import Person
from orchestration import audit


def has_second_factor(person: Person) -> bool:
    return Authenticator.objects.filter(user=person).exists()


def is_linked(person: Person) -> bool:
    return apps.is_installed("allauth.socialaccount") and _identities(person).exists()


@transaction.atomic
def remove_second_factor(actor: Person, person: Person) -> None:
    require_admin(actor)
    if Authenticator.objects.filter(user=person).delete()[0]:
        audit.record("account.second_factor_removed", actor=actor, manual=True, name=str(person))


@transaction.atomic
def unlink(actor: Person, person: Person) -> None:
    """Their next single sign-on attaches by address again."""
    require_admin(actor)
    if is_linked(person):
        _identities(person).delete()
        audit.record("account.unlinked", actor=actor, manual=True, name=str(person))


@transaction.atomic
def reactivate(actor: Person, person: Person) -> None:
    change_person(actor, person.pk, is_active=True)


def _identities(person: Person) -> QuerySet:
    return apps.get_model("socialaccount", "SocialAccount").objects.filter(user=person)
