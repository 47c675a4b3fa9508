"""Changing the desk's rules. They apply to what is submitted or booked from then on."""

from collections.abc import Mapping, Sequence
from datetime import time
from typing import Any
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms.models import model_to_dict
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext as _

from loans.access import require_admin
from loans.desk.saving import store
from loans.models import DeskRules, Person
from orchestration.audit import record


@transaction.atomic
def save_rules(actor: Person, **fields: Any) -> DeskRules:
    """`opening_hours` maps a weekday (0 is Monday) to two times; `closed_days` are dates."""
    require_admin(actor)
    rules = DeskRules.objects.select_for_update().get_or_create(pk=1)[0]
    before = model_to_dict(rules)
    if fields.get("time_zone") and fields["time_zone"] not in available_timezones():
        raise ValidationError({"time_zone": _("Choose a time zone such as Asia/Dubai.")})
    if "opening_hours" in fields:
        fields["opening_hours"] = _stored_hours(fields["opening_hours"])
    if "closed_days" in fields:
        fields["closed_days"] = sorted({day.isoformat() for day in fields["closed_days"]})
    store(rules, fields)
    if changes := {name: value for name, value in fields.items() if value != before[name]}:
        record("desk.rules_changed", actor=actor, manual=True, changes=changes)
    return rules


def _stored_hours(hours: Mapping[int, Sequence[time]]) -> dict[str, list[str]]:
    stored = {str(day): [f"{limit:%H:%M}" for limit in hours[day]] for day in sorted(hours)}
    for day, (opens, closes) in stored.items():
        if opens >= closes:
            message = _("%(day)s: the desk must close after it opens.")
            raise ValidationError({"opening_hours": message % {"day": WEEKDAYS[int(day)]}})
    return stored
