"""The policy as a form, and in words."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from approvals.directory import directory
from approvals.policy import MAX_HOURS, Policy
from approvals.portal.pickers import Options, PickField


def _hours(label: Any, help_text: Any = "", required: bool = False) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, help_text=help_text, required=required, min_value=1, max_value=MAX_HOURS
    )


def options_for(policies: Iterable[Policy]) -> dict[str, Options]:
    """By the last word of the name of each field that picks from them."""
    facets = directory().facet_choices()
    return {
        "reviewers": Options.of_reviewers({pk for policy in policies for pk in policy.people()}),
        "categories": Options.of_names(facets["categories"]),
        "locations": Options.of_names(facets["locations"]),
    }


def _options_of(name: str, options: Mapping[str, Options]) -> Options | None:
    return options.get(name.rpartition("_")[2])


class PickingForm(forms.Form):
    def __init__(self, *args: Any, options: Mapping[str, Options], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if picked := _options_of(name, options):
                field.widget.options = picked


class GroupForm(PickingForm):
    categories = PickField(label=_("Categories"))
    locations = PickField(label=_("Locations"))
    reviewers = PickField(label=_("Reviewers"), required=True)

    def clean(self) -> None:
        if not (self.cleaned_data.get("categories") or self.cleaned_data.get("locations")):
            self.add_error("categories", _("Give each group a category or a location."))


MOST_GROUPS = 100
GroupForms = forms.formset_factory(
    GroupForm,
    can_delete=True,
    can_delete_extra=False,
    max_num=MOST_GROUPS,
    absolute_max=MOST_GROUPS + 1,
    validate_max=True,
)


class PolicyForm(PickingForm):
    fallback_reviewers = PickField(
        label=_("Fallback reviewers"),
        help_text=_("For anyone with no eligible reviewer. If there are none, administrators."),
    )
    exception_reviewers = PickField(
        label=_("Reviewers of exceptions"),
        help_text=_("For requesters who lack permission. If there are none, fallback reviewers."),
    )
    walk_up = forms.BooleanField(
        label=_("Desk staff may approve requests made at the counter"),
        help_text=_("In the supervisor's place only. Groups and second approvers still apply."),
        required=False,
    )
    second_categories = PickField(label=_("Categories that need a second approver"))
    second_over_hours = _hours(
        _("A second approver for anything longer than (hours)"), _("Leave empty for no limit.")
    )
    second_reviewers = PickField(
        label=_("Second approvers"), help_text=_("If there are none, fallback reviewers.")
    )
    approval_lasts_hours = _hours(
        _("An unused approval lasts (hours)"), _("After that it is reviewed again."), required=True
    )
    remind_after_hours = _hours(_("Remind reviewers every (hours)"), _("Leave empty for never."))
    escalate_after_hours = _hours(_("Escalate after (hours)"), _("Leave empty for never."))
    escalation_reviewers = PickField(
        label=_("Escalate to"),
        help_text=_("They join the first reviewers. If there are none, fallback reviewers."),
    )
    automatic_categories = PickField(
        label=_("Low-risk categories"),
        help_text=_("A request for these alone is approved with no review."),
    )
    automatic_up_to_hours = _hours(
        _("Low-risk requests last at most (hours)"), _("Leave empty for no limit.")
    )
    automatic_narrowing = forms.BooleanField(
        label=_("Approve changes that only narrow what was approved"), required=False
    )
    note = forms.CharField(label=_("Why you are changing it"), required=False, max_length=500)
    seen = forms.IntegerField(widget=forms.HiddenInput)


def in_words(policy: Policy, options: Mapping[str, Options]) -> list[tuple[str, str]]:
    def text(name: str, value: Any) -> str:
        if isinstance(value, bool):
            return gettext("Yes") if value else gettext("No")
        if picked := _options_of(name, options):
            return ", ".join(map(picked.label, value))
        return str(value or "")

    rules = policy.model_dump()
    groups = [
        (
            gettext("Group for %(names)s") % {"names": ", ".join(each.categories + each.locations)},
            text("reviewers", each.reviewers),
        )
        for each in policy.groups
    ]
    fields = PolicyForm.base_fields
    return groups + [(str(fields[n].label), text(n, rules[n])) for n in fields if n in rules]
