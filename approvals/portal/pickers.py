"""Choosing a few people or names out of hundreds."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from html import escape
from typing import Any

from django import forms
from django.core.validators import ProhibitNullCharactersValidator
from django.forms.utils import flatatt
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from approvals.directory import directory, name_of
from approvals.queries import people_by_id


class Options:
    """Shared by a page's pickers, and rendered once: a template per option is far too slow."""

    def __init__(self, labels: Mapping[str, str], former: Mapping[str, str] | None = None) -> None:
        self.labels = labels
        # Still accepted and shown where already chosen, but no longer offered.
        self.former = former or {}

    @classmethod
    def of_reviewers(cls, chosen: Iterable[str] = (), without: Iterable[str] = ()) -> "Options":
        people = directory().reviewers().exclude(pk__in=list(without))
        named = sorted(((name_of(person), person) for person in people), key=lambda p: p[0].lower())
        uses = Counter(name for name, _person in named)
        labels = {
            str(person.pk): f"{name} ({person.get_username()})" if uses[name] > 1 else name
            for name, person in named
        }
        former = {
            pk: _("%(name)s (can no longer review)") % {"name": name_of(person)}
            for pk, person in people_by_id(set(chosen) - set(labels)).items()
        }
        return cls(labels, former)

    @classmethod
    def of_names(cls, names: Iterable[str]) -> "Options":
        return cls({name: name for name in names})

    def label(self, value: str) -> str:
        return self.labels.get(value) or self.former.get(value, value)

    @cached_property
    def html(self) -> SafeString:
        pairs = self.labels.items()
        return mark_safe(
            "".join(f'<option value="{escape(v)}">{escape(t)}</option>' for v, t in pairs)
        )


class Picker(forms.Widget):
    """What is chosen as ticked boxes, and one control to add to it."""

    options = Options({})

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, data.getlist(name)))))

    def use_required_attribute(self, initial: Any) -> bool:
        return False

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        context = {
            "name": name,
            "attrs": flatatt(self.build_attrs(self.attrs, attrs)),
            "chosen": [(each, self.options.label(each)) for each in value or ()],
            "options": self.options.html,
        }
        return render_to_string("approvals/picker.html", context)


class PickOne(forms.Widget):
    options = Options({})

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = f'<option value="{escape(value or "")}"'
        return format_html(
            '<select name="{}"{}><option value="">{}</option>{}</select>',
            name,
            flatatt(self.build_attrs(self.attrs, attrs)),
            _("Choose…"),
            mark_safe(self.options.html.replace(chosen, f"{chosen} selected")),
        )


class PickField(forms.Field):
    """A list of ids or names. Whether they may be used is for the action to say."""

    widget = Picker
    default_validators = [ProhibitNullCharactersValidator()]

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"required": False, **options})

    def run_validators(self, value: list[str]) -> None:
        super().run_validators("".join(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return set(initial or ()) != set(data)
