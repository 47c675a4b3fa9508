"""Adding people, and changing their details, role or supervisor."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from approvals.actions import reroute
from loans.access import require_admin
from loans.directory import REVIEWING_ROLES
from loans.models import Person, Role
from orchestration import audit
from orchestration.refusals import Conflict


def add_person(actor: Person, **details: Any) -> Person:
    require_admin(actor)
    return apply_details(actor, Person(), details)


@transaction.atomic
def change_person(actor: Person, person_id: int, **details: Any) -> Person:
    require_admin(actor)
    remaining = lock_administrators()
    person = Person.objects.select_for_update(no_key=True).get(pk=person_id)
    if remaining == [person] and details.get("role", Role.ADMIN) != Role.ADMIN:
        raise Conflict(_("The desk needs an administrator. Appoint another one first."))
    return apply_details(actor, person, details)


def lock_administrators() -> list[Person]:
    """So that two of them cannot lose the role at once and leave none."""
    administrators = Person.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk")
    return list(administrators.select_for_update(no_key=True))


def choose_language(person: Person, language: str) -> None:
    person.language = language
    person.save(update_fields=["language"])


@transaction.atomic
def apply_details(actor: Person | None, person: Person, details: dict[str, Any]) -> Person:
    """For callers that have established their own right, such as single sign-on."""
    is_new = person.pk is None
    changed = {name: value for name, value in details.items() if getattr(person, name) != value}
    if not changed and not is_new:
        return person
    for name, value in changed.items():
        setattr(person, name, value)
    _check(person, set(changed))
    if is_new:
        person.set_unusable_password()
    person.edited_fields = sorted({*person.edited_fields, *changed} - {"username"})
    person.save(update_fields=None if is_new else [*changed, "edited_fields"])
    audit.record(
        "account.added" if is_new else "account.changed",
        actor=actor,
        manual=True,
        name=str(person),
        role=person.role,
        fields=sorted(changed),
    )
    if {"role", "supervisor", "is_active"} & set(changed):
        reroute([person.pk, *person.reports.values_list("pk", flat=True)])
    return person


def _check(person: Person, changed: set[str]) -> None:
    person.clean_fields(exclude={field.name for field in Person._meta.fields} - changed)
    others = Person.objects.exclude(pk=person.pk)
    errors = {}
    if "username" in changed and others.filter(username__iexact=person.username).exists():
        errors["username"] = _("Someone already has this username.")
    if "email" in changed and person.email and others.filter(email__iexact=person.email).exists():
        errors["email"] = _("Someone already has this address.")
    if "supervisor" in changed and (supervisor := person.supervisor):
        if supervisor == person:
            errors["supervisor"] = _("Nobody can be their own supervisor.")
        elif not supervisor.is_active or supervisor.role not in REVIEWING_ROLES:
            errors["supervisor"] = _("Choose someone who is active and whose role can review.")
    if errors:
        raise ValidationError(errors)
