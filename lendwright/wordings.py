from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

import loans.recovery.wordings  # noqa: F401
from loans.models import Person, Role
from orchestration.wording import register


def _with_role(sentence: Any) -> Any:
    def say(data: Mapping[str, Any]) -> str:
        labels = {field.name: str(field.verbose_name) for field in Person._meta.fields}
        fields = ", ".join(labels[name] for name in data["fields"])
        return sentence % {**data, "role": Role(data["role"]).label, "fields": fields}

    return say


def _with_names(sentence: Any) -> Any:
    return lambda data: sentence % {**data, "names": ", ".join(data["names"])}


register(
    {
        "account.added": _with_role(_("%(name)s was added, with the role %(role)s.")),
        "account.changed": _with_role(
            _("%(name)s was changed (%(fields)s) and has the role %(role)s.")
        ),
        "account.joined": _("%(name)s chose a password with a one-time link."),
        "account.links_made": _with_names(_("One-time links made: %(count)s, for %(names)s.")),
        "account.invited": _("Invitations queued for mailing: %(count)s."),
        "account.second_factor_removed": _("The second factor of %(name)s was removed."),
        "account.unlinked": _("%(name)s was detached from single sign-on."),
        "account.token_issued": _("The API token “%(name)s” was issued to %(person)s."),
        "account.token_revoked": _("The API token “%(name)s” of %(person)s was revoked."),
    }
)
