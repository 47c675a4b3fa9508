from typing import Any

from django.db import models


class ListedOften(models.Model):
    """`get_FOO_display` translates one label. Django's translates them all, for every row."""

    class Meta:
        abstract = True

    def _get_FIELD_display(self, field: Any) -> str:
        value = getattr(self, field.attname)
        return str(next((label for choice, label in field.choices if choice == value), value))
