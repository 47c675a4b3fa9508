"""Ways in that end with an event, so that nothing later can revive them."""

from typing import Any

from allauth.account.signals import password_changed, password_reset
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.dispatch import receiver

from lendwright.models import ApiToken, Invitation
from loans.models import CalendarFeed, Person
from loans.signals import people_deactivated


@receiver(people_deactivated)
def end_every_way_in(person_ids: list[int], **_: Any) -> None:
    if not person_ids:
        return
    for model in (ApiToken, Invitation, CalendarFeed):
        model.objects.filter(person__in=person_ids).delete()
    gone = set(map(str, person_ids))
    sessions = Session.objects.iterator()
    theirs = [each.pk for each in sessions if each.get_decoded().get(SESSION_KEY) in gone]
    Session.objects.filter(pk__in=theirs).delete()


@receiver([password_changed, password_reset])
def end_the_invitation(user: Person, **_: Any) -> None:
    Invitation.objects.filter(person=user).delete()
