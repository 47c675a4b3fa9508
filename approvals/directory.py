"""What approvals needs to know about the host project's people."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import tzinfo
from functools import reduce
from operator import or_
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from approvals.drafts import Draft


class Directory:
    """Works with any user model. Name a subclass in `APPROVALS_DIRECTORY` to say more."""

    def supervisors(self, user_id: Any, draft: Draft) -> Iterable[Any]:
        """Ids of the people who review for this user. Ineligible ones are dropped afterwards."""
        path = getattr(settings, "APPROVALS_REVIEWERS", None)
        if path is None:
            return []
        choose = import_string(path) if isinstance(path, str) else path
        user = get_user_model()._default_manager.filter(pk=user_id).first()
        return [getattr(chosen, "pk", chosen) for chosen in choose(user, draft)]

    def people(self) -> QuerySet[Any]:
        """Everyone who may sign in."""
        everyone = get_user_model()._default_manager.all()
        return everyone.filter(is_active=True) if _has_field("is_active") else everyone

    def reviewers(self) -> QuerySet[Any]:
        """Everyone who may review at all."""
        return self.people()

    def reviewers_among(self, ids: Collection[Any]) -> Iterable[Any]:
        """The ids of those who may review. Every decision asks this."""
        return self.reviewers().filter(pk__in=ids).values_list("pk", flat=True)

    def administrators(self) -> QuerySet[Any]:
        people = self.people()
        return people.filter(is_superuser=True) if _has_field("is_superuser") else people.none()

    def counter_staff(self) -> QuerySet[Any]:
        """Who may approve a walk-up request, where policy allows that."""
        return self.people().none()

    def supervised(self) -> QuerySet[Any]:
        """People known to have an eligible supervisor. The default asks about each in turn."""
        people = self.people()
        eligible = set(self.reviewers().values_list("pk", flat=True))
        return people.filter(
            pk__in=[
                pk
                for pk in people.values_list("pk", flat=True)
                if set(self.supervisors(pk, Draft("", "", "", {}, pk))) & (eligible - {pk})
            ]
        )

    def among(self, people: QuerySet[Any], ids: Iterable[Any]) -> list[Any]:
        """Those of `people` with these ids. Text that is no valid id matches nobody."""
        keys = []
        for pk in ids:
            with suppress(ValidationError):
                keys.append(people.model._meta.pk.to_python(pk))
        return list(people.filter(pk__in=keys))

    def search(self, text: str) -> QuerySet[Any]:
        """Everyone, active or not, with this in their name."""
        model = get_user_model()
        fields = filter(_has_field, {model.USERNAME_FIELD, "name", "first_name", "last_name"})
        matches = [Q(**{f"{field}__icontains": text}) for field in fields]
        return model._default_manager.filter(reduce(or_, matches))

    def is_administrator(self, user: Any) -> bool:
        return bool(user.is_active and getattr(user, "is_superuser", False))

    def language(self, user: Any) -> str:
        """The language of this person's mail."""
        return settings.LANGUAGE_CODE

    def time_zone(self, user: Any) -> tzinfo:
        """The zone of the times in this person's mail."""
        return timezone.get_default_timezone()

    def facet_choices(self) -> dict[str, list[str]]:
        """The names that the policy editor offers."""
        return {"categories": [], "locations": []}


def _has_field(name: str) -> bool:
    return any(field.name == name for field in get_user_model()._meta.fields)


def directory() -> Directory:
    path = getattr(settings, "APPROVALS_DIRECTORY", None)
    return import_string(path)() if path else Directory()


def name_of(user: Any) -> str:
    full_name = user.get_full_name() if hasattr(user, "get_full_name") else ""
    return full_name or str(user)
