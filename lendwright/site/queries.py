from typing import Any

from django.db.models import ExpressionWrapper, Q, QuerySet
from django.db.models.fields import BooleanField

from approvals.queries import without_reviewer
from lendwright.accounts.invitations import NEVER_JOINED, not_yet_joined
from loans.models import Custody, Person, Unit


def people(q: str = "", role: str = "", show: str = "") -> QuerySet[Person]:
    if show == "new":
        found = not_yet_joined()
    elif show == "unreviewed":
        found = without_reviewer()
    else:
        found = Person.objects.filter(is_active=show != "inactive")
    for word in q.split()[:5]:
        found = found.filter(
            Q(name__icontains=word) | Q(username__icontains=word) | Q(email__icontains=word)
        )
    if role:
        found = found.filter(role=role)
    is_new = ExpressionWrapper(NEVER_JOINED, BooleanField())
    return found.select_related("supervisor").annotate(is_new=is_new)


def held_by(person: Person) -> QuerySet[Custody]:
    return person.custodies.filter(back_at=None).select_related("unit__model", "loan")


def progress() -> dict[str, Any]:
    """How far set-up has come."""
    unreviewed = without_reviewer()
    return {
        "units": Unit.objects.count(),
        "people": Person.objects.filter(is_active=True).count(),
        "unreviewed": unreviewed.count(),
        "some_unreviewed": unreviewed.order_by("username")[:10],
        "new": not_yet_joined().count(),
    }
