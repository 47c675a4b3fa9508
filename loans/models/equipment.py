import pgtrigger
from django.contrib.postgres.fields import DateTimeRangeField
from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from loans.models.people import Person


class Category(models.Model):
    name = models.CharField(_("name"), max_length=200)
    # Who may borrow: with neither roles nor people named, everyone.
    allowed_roles = models.JSONField(default=list, blank=True)
    allowed_people = models.JSONField(default=list, blank=True)
    longest_loan = models.DurationField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "categories"
        constraints = [models.UniqueConstraint(Lower("name"), name="one_category_per_name")]

    def __str__(self) -> str:
        return self.name

    def is_open_to(self, person: Person) -> bool:
        restricted = self.allowed_roles or self.allowed_people
        return (
            not restricted or person.role in self.allowed_roles or person.pk in self.allowed_people
        )


class EquipmentModel(models.Model):
    """A kind of equipment. Approving a model covers any unit of it."""

    name = models.CharField(_("model"), max_length=200)
    title = models.CharField(_("title"), max_length=200, blank=True)
    manufacturer = models.CharField(_("manufacturer"), max_length=200, blank=True)
    category = models.ForeignKey(Category, models.PROTECT, related_name="models")
    description = models.TextField(_("description"), blank=True)
    photo = models.ImageField(_("photo"), upload_to="photos/", blank=True)
    # A pool's units carry no label, so people count them; their tags are internal.
    pooled = models.BooleanField(_("counted by quantity"), default=False)
    updated_at = models.DateTimeField(auto_now=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="one_model_per_name")]

    def __str__(self) -> str:
        return self.title or self.name


class Unit(models.Model):
    tag = models.CharField(_("asset tag"), max_length=100)
    name = models.CharField(_("name"), max_length=200, blank=True)
    model = models.ForeignKey(EquipmentModel, models.PROTECT, related_name="units", db_index=False)
    location = models.CharField(_("location"), max_length=200, blank=True)
    serial = models.CharField(_("serial number"), max_length=200, blank=True)
    # What the last import said, so that a re-import applies only what the file changed.
    imported = models.JSONField(default=dict, blank=True)

    class Meta:
        indexes = [models.Index(fields=["model", "id"], name="unit_by_model")]
        constraints = [models.UniqueConstraint(Lower("tag"), name="one_unit_per_tag")]
        triggers = [
            pgtrigger.Trigger(
                name="custodies_follow",
                when=pgtrigger.After,
                operation=pgtrigger.Update,
                condition=pgtrigger.Condition("NEW.model_id <> OLD.model_id"),
                func="""
                    UPDATE loans_custody SET model_id = NEW.model_id WHERE unit_id = NEW.id;
                    RETURN NULL;
                """,
            )
        ]

    def __str__(self) -> str:
        return self.tag


class Downtime(models.Model):
    """A period in which a unit is out of service. With no end, it lasts until someone ends it."""

    class Cause(models.TextChoices):
        MAINTENANCE = "maintenance", _("Maintenance")
        DAMAGED = "damaged", _("Damaged")
        LOST = "lost", _("Lost")
        UNBOOKABLE = "unbookable", _("Not for loan")
        RETIRED = "retired", _("Retired")

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="downtimes")
    period = DateTimeRangeField()
    cause = models.TextField(choices=Cause)
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.get_cause_display()


class Kit(models.Model):
    """A named list of models that is requested as one."""

    name = models.CharField(_("name"), max_length=200)
    description = models.TextField(_("description"), blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="one_kit_per_name")]

    def __str__(self) -> str:
        return self.name


class KitItem(models.Model):
    kit = models.ForeignKey(Kit, models.CASCADE, related_name="items")
    model = models.ForeignKey(EquipmentModel, models.PROTECT, related_name="+")
    quantity = models.PositiveIntegerField(_("quantity"), default=1)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kit", "model"], name="one_line_per_model")]

    def __str__(self) -> str:
        return f"{self.quantity} × {self.model}"
