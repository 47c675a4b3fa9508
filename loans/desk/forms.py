"""The forms for equipment, catalogue and rules. They parse; the actions judge."""

import re
from datetime import timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from approvals.web import DateTimeInput
from loans.desk.queries import equipment
from loans.models import Category, Downtime, EquipmentModel, LinkedService, Person, Role
from loans.queries.people import person_named
from loans.tags import MAX_POOL
from loans.terms import MAX_QUANTITY, MAX_REASON

LONGEST_SPAN = timedelta(days=3650)


class Span(forms.FloatField):
    """A duration, typed as a number of minutes, hours or days."""

    def __init__(self, unit: timedelta, *, empty: timedelta | None = None, **options: Any) -> None:
        self.unit, self.empty = unit, empty
        least = options.pop("min_value", 0)
        super().__init__(min_value=least, max_value=LONGEST_SPAN / unit, required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value / self.unit:.10g}" if isinstance(value, timedelta) else value

    def clean(self, value: Any) -> timedelta | None:
        number = super().clean(value)
        return (
            self.empty
            if number is None
            else timedelta(seconds=round((number * self.unit).total_seconds()))
        )


class Lines(forms.CharField):
    """A list, typed or scanned one to a line."""

    widget = forms.Textarea

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def model_named(name: str) -> EquipmentModel:
    if model := equipment.model_named(name):
        return model
    raise ValidationError(_("No model is called “%(name)s”.") % {"name": name})


def _text(
    label: Any, longest: int = 200, *, required: bool = False, **options: Any
) -> forms.CharField:
    return forms.CharField(label=label, max_length=longest, required=required, **options)


class ModelForm(forms.Form):
    name = _text(_("Model"), required=True, help_text=_("What requests call it, such as EOS 90D."))
    title = _text(_("Title"), help_text=_("What the catalogue shows, such as Canon DSLR camera."))
    manufacturer = _text(_("Manufacturer"))
    category = _text(
        _("Category"), required=True, widget=forms.TextInput(attrs={"list": "suggestions"})
    )
    description = _text(_("Description"), 5000, widget=forms.Textarea)
    photo = forms.FileField(
        label=_("Photo"), required=False, widget=forms.FileInput(attrs={"accept": "image/*"})
    )
    remove_photo = forms.BooleanField(label=_("Remove the present photo"), required=False)
    pooled = forms.BooleanField(
        label=_("Counted by quantity"),
        help_text=_("For cables, batteries and the like, which carry no label."),
        required=False,
    )

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.pop("remove_photo", False) and not self.cleaned_data.get("photo"):
            self.cleaned_data["photo"] = False
        return self.cleaned_data


class AddUnitsForm(forms.Form):
    tags = Lines(
        label=_("Asset tags"), help_text=_("Type or scan one on each line."), required=False
    )
    quantity = forms.IntegerField(
        label=_("Further units that need a tag"), min_value=0, max_value=MAX_POOL, required=False
    )
    location = _text(_("Location"))

    def clean_quantity(self) -> int:
        return self.cleaned_data["quantity"] or 0


class PoolForm(forms.Form):
    size = forms.IntegerField(label=_("How many the pool holds"), min_value=0, max_value=MAX_POOL)


class UnitForm(forms.Form):
    tag = _text(_("Asset tag"), 100, required=True)
    name = _text(_("Name"))
    model = _text(_("Model"), required=True)
    location = _text(_("Location"))
    serial = _text(_("Serial number"))

    def clean_model(self) -> EquipmentModel:
        return model_named(self.cleaned_data["model"])


class DowntimeForm(forms.Form):
    cause = forms.ChoiceField(label=_("Why"), choices=Downtime.Cause.choices)
    starts_at = forms.DateTimeField(
        label=_("From"), help_text=_("Empty means now."), required=False, widget=DateTimeInput
    )
    ends_at = forms.DateTimeField(
        label=_("Until"),
        help_text=_("Empty means until you put it back."),
        required=False,
        widget=DateTimeInput,
    )
    note = _text(_("Note"), MAX_REASON)


class KitForm(forms.Form):
    name = _text(_("Name"), required=True)
    description = _text(_("Description"), 5000, widget=forms.Textarea)
    items = Lines(
        label=_("Contents"),
        help_text=_("One model on each line. For several, put the number first: 2 x NTG2."),
        max_length=MAX_QUANTITY * 25,
    )

    def clean_items(self) -> list[dict[str, Any]]:
        items = []
        for line in self.cleaned_data["items"]:
            counted = re.fullmatch(r"([1-9]\d{0,5}) ?[x×*] (.+)", line, flags=re.IGNORECASE)
            quantity, name = counted.groups() if counted else (1, line)
            items.append({"model": model_named(name), "quantity": int(quantity)})
        return items


class CategoryForm(forms.Form):
    name = _text(_("Name"), required=True)
    longest_loan = Span(timedelta(days=1), min_value=0.01, label=_("Longest loan, in days"))
    allowed_roles = forms.MultipleChoiceField(
        label=_("Roles that may borrow"),
        help_text=_("With no role and no person named, everyone may."),
        choices=Role.choices,
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    allowed_people = Lines(
        label=_("Further people who may borrow"),
        help_text=_("One username or email on each line."),
        required=False,
        max_length=50_000,
    )

    def clean_allowed_people(self) -> list[Person]:
        return people_named(self.cleaned_data["allowed_people"])


def people_named(names: list[str]) -> list[Person]:
    """A username also finds someone deactivated, so that their entry does not block an edit."""
    known = Person.objects.in_bulk(names, field_name="username")
    return [known.get(name) or person_named(name) for name in names]


class ServiceForm(forms.Form):
    name = _text(_("Name"), required=True, help_text=_("Such as Delivery."))
    category = forms.ModelChoiceField(
        Category.objects.order_by("name"),
        label=_("Needed by"),
        empty_label=_("Every loan"),
        required=False,
    )
    destination = forms.ChoiceField(
        label=_("Arranged at"), choices=lambda: [(n, n) for n in equipment.service_destinations()]
    )
    alternatives = forms.MultipleChoiceField(
        label=_("If that fails, try"),
        choices=lambda: [(name, name) for name in equipment.service_destinations()],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    recovery = forms.ChoiceField(
        label=_("If nothing works"),
        choices=LinkedService.Recovery.choices,
        initial=LinkedService.Recovery.ASK,
        widget=forms.RadioSelect,
    )
