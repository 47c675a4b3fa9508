from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from loans.models.equipment import EquipmentModel


class Alias(models.Model):
    """What people at this desk call a model. One phrase may stand for several models."""

    phrase = models.CharField(_("phrase"), max_length=100)
    model = models.ForeignKey(EquipmentModel, models.CASCADE, related_name="aliases")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name_plural = "aliases"
        constraints = [
            models.UniqueConstraint(Lower("phrase"), "model", name="one_alias_per_phrase_and_model")
        ]

    def __str__(self) -> str:
        return self.phrase
