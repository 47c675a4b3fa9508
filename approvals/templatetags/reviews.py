"""Filters for the review pages."""

from datetime import datetime
from typing import Any

from django import forms, template
from django.forms.utils import pretty_name

from approvals.conditions import describe
from approvals.dates import when
from approvals.directory import name_of
from approvals.dossier import why_of
from approvals.kinds import json_fields, kind_named
from approvals.models import Decision

register = template.Library()
register.filter("conditions", describe)

register.filter(json_fields)
register.filter(why_of)


@register.filter
def person(user: Any) -> str:
    return name_of(user) if user else ""


@register.filter
def suggested(decision: Decision) -> list[tuple[Any, Any]]:
    form_class = kind_named(decision.proposal.kind).suggestion_form
    fields = form_class.base_fields if form_class else {}
    shown = []
    for name, value in decision.suggestion.items():
        if isinstance(fields.get(name), forms.DateTimeField):
            value = when(datetime.fromisoformat(value))
        shown.append((getattr(fields.get(name), "label", None) or pretty_name(name), value))
    return shown
