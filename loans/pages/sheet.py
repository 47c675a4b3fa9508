"""The request form as it is being filled in. All of it travels with each post; none is stored."""

from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from loans.models import Person
from loans.pages.forms import Prose, Seen
from loans.pages.periods import PeriodForm
from loans.queries import choices
from loans.queries.choices import Choice
from loans.queries.people import person_named
from loans.terms import MAX_ITEMS, MAX_KEY, MAX_QUANTITY, MAX_REASON, Item


class RequestForm(PeriodForm):
    """`Sheet.form` adds a quantity for each line."""

    # The search box, where the actions' complaints about the items belong.
    items = forms.CharField(
        label=_("Add equipment"),
        help_text=_("Search by name, maker or category, or type an asset tag."),
        required=False,
        widget=forms.SearchInput(attrs={"autocomplete": "off"}),
    )
    reason = Prose(label=_("What is it for? (optional)"), max_length=MAX_REASON, required=False)
    borrower = forms.CharField(
        label=_("Borrower, if it is not you"),
        help_text=_("Their name, username or email address."),
        required=False,
        max_length=254,
        widget=forms.TextInput(attrs={"list": "people", "autocomplete": "off"}),
    )
    walk_up = forms.BooleanField(label=_("The borrower is at the desk now"), required=False)
    seen = Seen(required=False)
    key = forms.CharField(widget=forms.HiddenInput, required=False, max_length=MAX_KEY)

    def clean_borrower(self) -> Person | None:
        name = self.cleaned_data["borrower"]
        return person_named(name) if name else None


@dataclass
class Line:
    choice: Choice
    quantity: str

    @property
    def wanted(self) -> int:
        return int(self.quantity) if self.quantity.isdecimal() and len(self.quantity) < 9 else 0

    @property
    def is_short(self) -> bool:
        return self.choice.free is not None and self.choice.free < self.wanted

    @property
    def field_name(self) -> str:
        return f"quantity-{self.choice.kind}-{self.choice.pk}"


@dataclass
class Sheet:
    """Everything is kept as typed, so that adding or removing a line loses nothing."""

    typed: dict[str, str]
    lines: dict[str, Line] = field(default_factory=dict)

    @classmethod
    def posted(cls, data: QueryDict) -> "Sheet":
        sheet = cls({name: str(data.get(name, "")) for name in RequestForm.base_fields})
        sheet.add(dict.fromkeys(data.getlist("line")[: MAX_ITEMS + 1], 1))
        for line in sheet.lines.values():
            line.quantity = str(data.get(line.field_name, "1"))
        return sheet

    def add(self, quantities: dict[str, int]) -> None:
        known = choices.by_key(quantities)
        for key in filter(known.__contains__, quantities):
            line = self.lines.setdefault(key, Line(known[key], "0"))
            line.quantity = "1" if known[key].kind == "tag" else str(line.wanted + quantities[key])

    def add_items(self, items: list[Item]) -> None:
        self.add({choices.key_of(item): item["quantity"] for item in items})

    def swap(self, old_key: str, new_key: str) -> None:
        if old := self.lines.pop(old_key, None):
            self.add({new_key: old.wanted})

    @property
    def values(self) -> dict[str, str]:
        return self.typed | {line.field_name: line.quantity for line in self.lines.values()}

    def form(self, *, bound: bool) -> RequestForm:
        form = RequestForm(self.values) if bound else RequestForm(initial=self.values)
        for line in self.lines.values():
            form.fields[line.field_name] = forms.IntegerField(
                label=_("Quantity of %(title)s") % {"title": line.choice.title},
                min_value=1,
                max_value=MAX_QUANTITY,
                widget=forms.HiddenInput if line.choice.kind == "tag" else None,
            )
        return form

    def asked(self, form: RequestForm) -> list[dict[str, Any]]:
        return [
            line.choice.asked(form.cleaned_data[line.field_name]) for line in self.lines.values()
        ]
