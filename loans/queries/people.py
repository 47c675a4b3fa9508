"""Finding the person that a request is made for."""

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from loans.models import Person


def person_named(text: str) -> Person:
    """By username; failing that, by an address or a full name that only one person has."""
    active = Person.objects.filter(is_active=True)
    for match in (Q(username__iexact=text), Q(email__iexact=text) | Q(name__iexact=text)):
        found = list(active.filter(match)[:2])
        if len(found) == 1:
            return found[0]
    if found:
        raise ValidationError(
            _("Several people go by “%(name)s”. Give the username.") % {"name": text}
        )
    raise ValidationError(_("Nobody here goes by “%(name)s”.") % {"name": text})


def people_like(text: str) -> QuerySet[Person]:
    like = Q(username__istartswith=text) | Q(name__icontains=text)
    return Person.objects.filter(like, is_active=True).order_by("name")
