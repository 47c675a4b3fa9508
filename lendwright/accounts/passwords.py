"""How allauth signs people in by password."""

import logging
import uuid
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.auth_backends import AuthenticationBackend
from allauth.account.forms import LoginForm, ResetPasswordForm
from asgiref.sync import async_to_sync
from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from loans.models import Person
from orchestration import smtp
from orchestration.prepared import prepared

logger = logging.getLogger(__name__)


class PasswordBackend(AuthenticationBackend):
    """allauth finds an address only if it is stored in lower case, and imported ones are not."""

    def _authenticate_by_email(self, email: str, password: str) -> Any:
        for person in Person.objects.filter(email__iexact=email):
            if self._check_password(person, password):
                return person
        # A username may look like an address.
        return self._authenticate_by_username(email, password)

    def get_user(self, user_id: Any) -> Person | None:
        return next(iter(_active(user_id)), None)


@prepared
def _active(person_id: int) -> QuerySet[Person]:
    return Person.objects.filter(pk=person_id, is_active=True)


class SignInForm(LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.provider = settings.CONFIG.oidc and settings.CONFIG.oidc.name
        self.is_demo = settings.HOME.is_demo
        self.fields["login"].label = _("Username or email")
        self.fields["password"].help_text = ""
        for field in self.fields.values():
            field.widget.attrs.pop("placeholder", None)


class ResetForm(ResetPasswordForm):
    can_mail = staticmethod(smtp.mail_is_configured)

    def clean_email(self) -> str:
        """Someone who only uses single sign-on gets no password, which would outlast it."""
        email = self.cleaned_data["email"]
        self.users = [
            person
            for person in Person.objects.filter(email__iexact=email, is_active=True)
            if has_password(person) or not person.last_login
        ]
        return email


def has_password(person: Person) -> bool:
    return bool(person.password) and person.has_usable_password()


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_reset_password_from_key_url(self, key: str) -> str:
        """From the settings, never from the Host header of whoever asked."""
        user, _, token = key.partition("-")
        path = reverse("account_reset_password_from_key", args=[user, token])
        return settings.PUBLIC_URL + path

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Not through a workflow, whose journal would keep the link."""
        language = getattr(context.get("user"), "language", "") or translation.get_language()
        with translation.override(language):
            message = self.render_mail(template_prefix, email, context)
        mail = smtp.Mail(to=email, subject=str(message.subject), body=str(message.body))
        try:
            async_to_sync(smtp.send_mail)(mail, str(uuid.uuid4()))
        except Exception as error:
            # The page must read the same either way, or it would tell who has an account.
            logger.error("A sign-in message could not be sent: %s", error)

    def add_message(
        self, request: HttpRequest, level: int, message_template: Any = None, *args: Any, **kw: Any
    ) -> None:
        """The page itself shows that signing in worked."""
        if message_template != "account/messages/logged_in.txt":
            super().add_message(request, level, message_template, *args, **kw)
