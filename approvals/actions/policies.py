"""A new version of the policy."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pydantic
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from approvals.directory import directory
from approvals.entitlement import require_administrator
from approvals.kinds import lock_reference
from approvals.models import PolicyVersion, Review
from approvals.models.proposals import OPEN, UNUSED
from approvals.policy import Policy, folded
from approvals.rows import current_policy
from approvals.workflows import apply_policy
from orchestration import audit
from orchestration.refusals import Conflict

_LOCK = "approvals:policy"


@transaction.atomic
def save_policy(
    actor: Any, changes: Mapping[str, Any], *, seen: int | None = None, note: str = ""
) -> Policy:
    """Rules left out keep their value. `seen` is the version that the changes were made to."""
    require_administrator(actor)
    lock_reference(_LOCK)
    old = current_policy()
    new = _checked(old, changes)
    rules = new.model_dump(mode="json")
    if rules == old.model_dump(mode="json"):
        return old
    if seen is not None and seen != old.version:
        raise Conflict(_("Someone else has changed the policy since you opened it."))
    PolicyVersion.objects.create(version=new.version, rules=rules, note=note, author=actor)
    audit.record("policy.changed", actor=actor, manual=True, version=new.version, note=note)
    # Asked only whether one exists, the planner reads the table from its oldest row.
    if Review.objects.filter(OPEN | UNUSED).count():
        apply_policy.start(new.version, lock="approvals.policy")
    return new


def set_fallback_reviewers(actor: Any, ids: Iterable[Any]) -> Policy:
    return save_policy(actor, {"fallback_reviewers": sorted(str(pk) for pk in ids)})


@transaction.atomic
def rename_category(actor: Any, old: str, new: str) -> None:
    """The policy knows a category by its name, and its rules must follow it to the new one.

    Reviewers keep the old name too, which proposals under way still carry.
    """

    def renamed(names: Iterable[str]) -> list[str]:
        return [new if folded([name]) == folded([old]) else name for name in names]

    def both(names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys([*names, *renamed(names)]))

    lock_reference(_LOCK)
    rules = current_policy().model_dump()
    rules["automatic_categories"] = renamed(rules["automatic_categories"])
    rules["second_categories"] = both(rules["second_categories"])
    for group in rules["groups"]:
        group["categories"] = both(group["categories"])
    save_policy(actor, rules)


def _checked(old: Policy, changes: Mapping[str, Any]) -> Policy:
    try:
        new = Policy(**{**old.model_dump(), **changes, "version": old.version + 1})
    except pydantic.ValidationError as error:
        raise ValidationError({str(e["loc"][0]): e["msg"] for e in error.errors()}) from error
    added = new.people() - old.people()
    known = directory().among(directory().reviewers(), added)
    if unknown := added - {str(person.pk) for person in known}:
        message = _("These people cannot review: %(ids)s.")
        raise ValidationError(message % {"ids": ", ".join(sorted(unknown))})
    if not all(group.categories or group.locations for group in new.groups):
        raise ValidationError({"groups": _("Give each group a category or a location.")})
    remind, escalate = new.remind_after_hours, new.escalate_after_hours
    if remind and escalate and escalate <= remind:
        message = _("Escalation must come later than the first reminder.")
        raise ValidationError({"escalate_after_hours": message})
    return new
