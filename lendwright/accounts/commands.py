from django.core.management.base import CommandError

from loans.models import Person


def active_person(username: str) -> Person:
    try:
        person = Person.objects.get_by_natural_key(username)
    except Person.DoesNotExist:
        raise CommandError(f"Nobody has the username {username!r}.") from None
    if not person.is_active:
        raise CommandError(f"{person.username} has been deactivated.")
    return person
