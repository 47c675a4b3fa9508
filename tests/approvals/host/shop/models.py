import uuid

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models


class Employee(AbstractBaseUser):
    """A UUID for a key, and no username, name or `is_active` column."""

    badge = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.EmailField(unique=True)
    boss = models.ForeignKey("self", models.SET_NULL, null=True)
    is_superuser = models.BooleanField(default=False)

    USERNAME_FIELD = "email"


class Refund(models.Model):
    order = models.TextField()
    amount = models.IntegerField()


def reviewers(user, draft):
    return [user.boss] if user.boss else []
