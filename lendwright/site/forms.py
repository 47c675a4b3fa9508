from functools import cache
from typing import Any, cast
from zoneinfo import available_timezones

from django import forms
from django.conf import settings
from django.contrib.auth import password_validation
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from approvals.directory import directory
from approvals.portal.pickers import Options, PickField, PickOne
from lendwright.accounts import tokens
from lendwright.models import ApiToken
from loans.models import Person, Role

NEW_PASSWORD = forms.PasswordInput(attrs={"autocomplete": "new-password"})


def offer(form: forms.Form, name: str, choices: list[Any]) -> None:
    cast(forms.ChoiceField, form.fields[name]).choices = choices


def _reviewers() -> list[tuple[int, str]]:
    rows = directory().reviewers().order_by("name", "username")
    return [
        (pk, f"{name} ({username})" if name else username)
        for pk, name, username in rows.values_list("pk", "name", "username")
    ]


class NewPasswordForm(forms.Form):
    password1 = forms.CharField(
        label=_("Password"),
        help_text=_("At least 8 characters. A few unrelated words make a good one."),
        strip=False,
        max_length=1000,
        widget=NEW_PASSWORD,
    )
    password2 = forms.CharField(label=_("Password again"), strip=False, widget=NEW_PASSWORD)

    def __init__(self, data: Any, person: Person | None) -> None:
        super().__init__(data)
        self.person = person

    def clean_password1(self) -> str:
        person = self.person or Person(username=self.cleaned_data.get("username", ""))
        password_validation.validate_password(self.cleaned_data["password1"], person)
        return self.cleaned_data["password1"]

    def clean_password2(self) -> str:
        if self.cleaned_data["password2"] != self.data.get("password1"):
            raise ValidationError(_("The two passwords differ."))
        return self.cleaned_data["password2"]


class IdentityForm(forms.Form):
    username = forms.CharField(
        label=_("Username"),
        max_length=150,
        widget=forms.TextInput(attrs={"autocomplete": "username", "autocapitalize": "none"}),
    )
    name = forms.CharField(label=_("Name"), max_length=200, required=False)
    email = forms.EmailField(label=_("Email"), max_length=254, required=False)


class FirstAdministratorForm(NewPasswordForm, IdentityForm):
    pass


class PersonForm(IdentityForm):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)
    supervisor = forms.TypedChoiceField(
        label=_("Supervisor"),
        help_text=_("Reviews this person's requests."),
        coerce=lambda pk: Person.objects.get(pk=pk),
        empty_value=None,
        required=False,
    )

    def __init__(self, data: Any, person: Person) -> None:
        initial = {name: getattr(person, name) for name in ("username", "name", "email", "role")}
        super().__init__(data, initial={**initial, "supervisor": person.supervisor_id})
        choices = dict(_reviewers())
        choices.pop(person.pk, None)
        if person.supervisor:
            choices.setdefault(person.supervisor.pk, str(person.supervisor))
        offer(self, "supervisor", [("", _("Nobody")), *choices.items()])
        self.fields["username"].widget.attrs["autocomplete"] = "off"


class PeopleFilter(forms.Form):
    q = forms.CharField(label=_("Search"), required=False, widget=forms.SearchInput)
    role = forms.ChoiceField(
        label=_("Role"), choices=[("", _("Any role")), *Role.choices], required=False
    )
    show = forms.ChoiceField(
        label=_("Show"),
        choices=[
            ("", _("Active")),
            ("new", _("Not yet joined")),
            ("unreviewed", _("With no reviewer")),
            ("inactive", _("Deactivated")),
        ],
        required=False,
    )


@cache
def _zones() -> Options:
    names = sorted(name for name in available_timezones() if "/" in name or name == "UTC")
    return Options({name: name.replace("_", " ") for name in names})


class ZoneForm(forms.Form):
    time_zone = forms.ChoiceField(
        label=_("Time zone"), choices=lambda: _zones().labels, widget=PickOne
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["time_zone"].widget.options = _zones()


class FallbackForm(forms.Form):
    reviewers = PickField(label=_("Fallback reviewers"))

    def __init__(self, data: Any, chosen: list[str]) -> None:
        super().__init__(data, initial={"reviewers": chosen})
        self.fields["reviewers"].widget.options = Options.of_reviewers(chosen)


class LanguageForm(forms.Form):
    language = forms.ChoiceField(
        label=_("Language"),
        help_text=_("For pages, notices and mail."),
        choices=[("", _("As my browser asks")), *settings.LANGUAGES],
        required=False,
    )


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=100)
    scope = forms.ChoiceField(
        label=_("What it may do"),
        choices=ApiToken.Scope.choices,
        initial=ApiToken.Scope.REQUEST,
        widget=forms.RadioSelect,
    )
    days = forms.IntegerField(
        label=_("Days until it expires"),
        initial=tokens.USUAL_DAYS,
        min_value=1,
        max_value=tokens.MOST_DAYS,
    )

    def __init__(self, data: Any, person: Person) -> None:
        super().__init__(data)
        if not person.is_admin:
            scopes = [each for each in ApiToken.Scope.choices if each[0] != ApiToken.Scope.METRICS]
            offer(self, "scope", scopes)
