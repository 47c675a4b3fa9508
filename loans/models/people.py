from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    STAFF = "staff", _("Staff")
    SUPERVISOR = "supervisor", _("Supervisor")
    DESK = "desk", _("Desk")
    ADMIN = "admin", _("Administrator")


class PersonManager(BaseUserManager["Person"]):
    def get_by_natural_key(self, username: str | None) -> "Person":
        return self.alias(folded=Lower("username")).get(folded=Lower(models.Value(username)))


class Person(AbstractBaseUser):
    username = models.CharField(_("username"), max_length=150, unique=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    email = models.EmailField(_("email"), blank=True)
    role = models.TextField(_("role"), choices=Role, default=Role.STAFF)
    supervisor = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="reports"
    )
    is_active = models.BooleanField(_("active"), default=True)
    language = models.TextField(_("language"), blank=True)
    # Fields last set in the product, which a later import must leave alone.
    edited_fields = models.JSONField(default=list, blank=True)
    date_joined = models.DateTimeField(default=timezone.now)

    objects = PersonManager()

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    class Meta:
        verbose_name_plural = "people"
        constraints = [models.UniqueConstraint(Lower("username"), name="one_person_per_username")]

    def __str__(self) -> str:
        return self.name or self.username

    def get_full_name(self) -> str:
        return str(self)

    @property
    def is_admin(self) -> bool:
        return self.is_active and self.role == Role.ADMIN

    @property
    def works_the_desk(self) -> bool:
        return self.is_active and self.role in (Role.DESK, Role.ADMIN)

    # The Django admin asks these four.
    is_staff = is_superuser = is_admin

    def has_perm(self, perm: str, obj: Any = None) -> bool:
        return self.is_admin

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_admin
