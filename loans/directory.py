"""The desk's people, as approvals needs to know them."""

from collections.abc import Collection, Iterable
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import F, QuerySet

from approvals.directory import Directory
from approvals.drafts import Draft
from loans.models import Category, Person, Role, Unit
from loans.rules import desk_zone
from orchestration.prepared import AnyOf, prepared

REVIEWING_ROLES = [Role.SUPERVISOR, Role.DESK, Role.ADMIN]


@prepared
def _supervisor_of(person_id: int) -> QuerySet[Person, Any]:
    supervised = Person.objects.filter(pk=person_id, supervisor__isnull=False)
    return supervised.values_list("supervisor", flat=True)


@prepared
def _reviewers_among(ids: list[int]) -> QuerySet[Person, int]:
    return DeskDirectory().reviewers().filter(AnyOf("pk", ids)).values_list("pk", flat=True)


class DeskDirectory(Directory):
    def supervisors(self, user_id: Any, draft: Draft) -> Iterable[Any]:
        return _supervisor_of(user_id)

    def reviewers_among(self, ids: Collection[Any]) -> Iterable[Any]:
        return _reviewers_among([int(pk) for pk in ids])

    def people(self) -> QuerySet[Person]:
        return Person.objects.filter(is_active=True)

    def reviewers(self) -> QuerySet[Person]:
        return Person.objects.filter(is_active=True, role__in=REVIEWING_ROLES)

    def administrators(self) -> QuerySet[Person]:
        return Person.objects.filter(is_active=True, role=Role.ADMIN)

    def counter_staff(self) -> QuerySet[Person]:
        return Person.objects.filter(is_active=True, role__in=[Role.DESK, Role.ADMIN])

    def supervised(self) -> QuerySet[Person]:
        return self.people().filter(supervisor__in=self.reviewers()).exclude(supervisor=F("pk"))

    def language(self, user: Any) -> str:
        return user.language or settings.LOANS_MAIL_LANGUAGE

    def time_zone(self, user: Any) -> ZoneInfo:
        return desk_zone()

    def facet_choices(self) -> dict[str, list[str]]:
        locations = Unit.objects.exclude(location="").order_by("location").distinct()
        return {
            "categories": list(Category.objects.order_by("name").values_list("name", flat=True)),
            "locations": list(locations.values_list("location", flat=True)),
        }
