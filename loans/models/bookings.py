import pgtrigger
from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import (
    ArrayField,
    BigIntegerRangeField,
    DateTimeRangeField,
    RangeOperators,
)
from django.db import models
from django.db.models import Func, Q, Value
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from approvals.models import Proposal
from loans.models.equipment import EquipmentModel, Unit
from loans.models.loans import Loan
from loans.models.people import Person
from orchestration.models.saving import SavedOften


class Claim(models.Model):
    """A unit that no other loan may have for a period, turnaround time included."""

    loan = models.ForeignKey(Loan, models.PROTECT, related_name="claims")
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="claims")
    period = DateTimeRangeField()

    class Meta:
        constraints = [
            # The unit as a one-point range lets GiST compare it without any extension.
            ExclusionConstraint(
                name="claims_never_overlap",
                expressions=[
                    (
                        Func(
                            "unit",
                            "unit",
                            Value("[]"),
                            function="int8range",
                            output_field=BigIntegerRangeField(),
                        ),
                        RangeOperators.OVERLAPS,
                    ),
                    ("period", RangeOperators.OVERLAPS),
                ],
            )
        ]

    def __str__(self) -> str:
        return f"{self.unit_id} {self.period}"


class Booking(SavedOften):
    """What one operation asks a destination to hold for a loan, and how that turned out."""

    class Action(models.TextChoices):
        BOOK = "book", _("Book")
        CHANGE = "change", _("Change")
        ADJUST = "adjust", _("Adjust")
        CANCEL = "cancel", _("Cancel")

    class Status(models.TextChoices):
        PENDING = "pending", _("Not settled")
        LIVE = "live", _("Booked")
        REPLACED = "replaced", _("Replaced")
        RELEASED = "released", _("Released")
        FAILED = "failed", _("Not carried out")

    loan = models.ForeignKey(Loan, models.PROTECT, related_name="bookings")
    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="+", db_index=False)
    destination = models.TextField()
    # The linked service that this arranges; empty for the equipment itself.
    service = models.TextField(blank=True)
    action = models.TextField(choices=Action)
    key = models.TextField()
    status = models.TextField(choices=Status, default=Status.PENDING)
    unit_ids = ArrayField(models.BigIntegerField())
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    turnaround = models.DurationField()
    external_id = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key"], name="one_booking_per_operation"),
            models.UniqueConstraint(
                fields=["proposal", "destination"],
                condition=Q(action__in=["book", "change"]) & ~Q(status="failed"),
                name="version_carried_out_once",
            ),
            models.UniqueConstraint(
                fields=["loan", "destination"],
                condition=Q(status="live"),
                name="one_live_booking",
            ),
            models.UniqueConstraint(
                fields=["loan", "destination"],
                condition=Q(status="pending"),
                name="one_unsettled_booking",
            ),
        ]
        triggers = [
            pgtrigger.Trigger(
                name="booking_needs_approval",
                when=pgtrigger.Before,
                operation=pgtrigger.Insert,
                condition=pgtrigger.Condition("NEW.action IN ('book', 'change')"),
                func="""
                    IF NOT EXISTS (
                        SELECT FROM approvals_review review
                        JOIN approvals_proposal proposal ON proposal.id = review.proposal_id
                        JOIN loans_loan loan ON loan.reference = proposal.reference
                        WHERE proposal.id = NEW.proposal_id AND loan.id = NEW.loan_id
                          AND review.status = 'approved'
                    ) THEN
                        RAISE check_violation USING MESSAGE = 'A booking needs its loan approved';
                    END IF;
                    RETURN NEW;
                """,
            ),
            pgtrigger.ReadOnly(
                name="booking_keeps_its_terms",
                fields=["loan", "proposal", "destination", "action", "key", "unit_ids"],
            ),
            pgtrigger.Protect(name="booking_is_kept", operation=pgtrigger.Delete),
        ]

    def __str__(self) -> str:
        return self.key


class Custody(models.Model):
    """A unit in somebody's hands. Imported ones have a holder's name but no loan or due time."""

    class Condition(models.TextChoices):
        GOOD = "good", _("In order")
        DAMAGED = "damaged", _("Damaged")
        LOST = "lost", _("Lost")

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="custodies")
    # The unit's, which triggers keep, so that the report of use needs no join.
    model = models.ForeignKey(
        EquipmentModel,
        models.DO_NOTHING,
        null=True,
        related_name="+",
        db_index=False,
        db_constraint=False,
        editable=False,
    )
    loan = models.ForeignKey(Loan, models.PROTECT, null=True, related_name="custodies")
    holder = models.ForeignKey(Person, models.PROTECT, null=True, related_name="custodies")
    holder_name = models.TextField(blank=True)
    out_at = models.DateTimeField(default=timezone.now, db_index=True)
    due_at = models.DateTimeField(null=True)
    back_at = models.DateTimeField(null=True, db_index=True)
    condition = models.TextField(choices=Condition, blank=True)
    note = models.TextField(blank=True)
    # It came back in exchange for another unit, so the borrower still has one.
    exchanged = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "custodies"
        indexes = [
            models.Index(fields=["due_at"], condition=Q(back_at__isnull=True), name="custody_due"),
            # The report of use reads these alone, and not the table; the last is for long periods.
            models.Index(fields=["out_at"], condition=Q(loan__isnull=False), name="custody_lent"),
            models.Index(
                fields=["back_at"],
                include=["unit", "model", "out_at"],
                condition=Q(loan__isnull=False),
                name="custody_use",
            ),
            models.Index(
                fields=["model", "back_at"],
                include=["out_at"],
                condition=Q(loan__isnull=False),
                name="custody_use_by_model",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["unit"], condition=Q(back_at__isnull=True), name="one_holder_per_unit"
            )
        ]
        triggers = [
            pgtrigger.Trigger(
                name="of_its_units_model",
                when=pgtrigger.Before,
                operation=pgtrigger.Insert,
                func="""
                    SELECT model_id INTO NEW.model_id FROM loans_unit WHERE id = NEW.unit_id;
                    RETURN NEW;
                """,
            )
        ]

    def __str__(self) -> str:
        return f"{self.unit_id} from {self.out_at}"
