import secrets

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from approvals.models import Proposal
from loans.models.people import Person
from loans.states import FINISHED, IN_FLIGHT, WAITING, State
from orchestration.models import OperationReceipt
from orchestration.models.labels import ListedOften
from orchestration.models.saving import SavedOften

# No vowels and no look-alikes, so a reference spells nothing and survives being read aloud.
ALPHABET = "23456789BCDFGHJKMNPQRSTVWXZ"

# Reasons for which a loan waits for the responsible person's choice.
NEEDS_RECOVERY = ["loan.adjust_failed", "loan.release_failed", "loan.service_failed"]


def new_reference() -> str:
    letters = "".join(secrets.choice(ALPHABET) for _ in range(10))
    return f"LN-{letters[:5]}-{letters[5:]}"


class Terms(ListedOften, SavedOften):
    """What is wanted, when and why. Dates are null until a request in words has been read."""

    # Each is {"model_id", "model", "title", "quantity"}, plus "tag" and "unit_id" for one unit.
    items = models.JSONField(default=list)
    starts_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True)

    state = models.TextField(choices=State, default=State.RECEIVED)
    # The reason for the state: a wording's code and its data.
    why = models.TextField(blank=True)
    why_data = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Loan(Terms):
    """Once booked, its state, terms and receipt describe the standing booking."""

    reference = models.TextField(default=new_reference)
    requester = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    borrower = models.ForeignKey(Person, models.PROTECT, related_name="loans", db_index=False)
    # The request that the loan's state describes, and a later one that would alter its booking.
    request = models.ForeignKey("LoanRequest", models.PROTECT, related_name="+", db_index=False)
    change = models.ForeignKey(
        "LoanRequest", models.PROTECT, null=True, related_name="+", db_index=False
    )
    # The units that are set aside for the borrower or out with them.
    unit_ids = ArrayField(models.BigIntegerField(), default=list)
    receipt = models.ForeignKey(
        OperationReceipt, models.PROTECT, null=True, related_name="+", db_index=False
    )
    cancel_asked_at = models.DateTimeField(null=True)
    cancel_why = models.JSONField(null=True)
    returned_at = models.DateTimeField(null=True)
    # The last reminder and the request whose due time it named, so that none is sent twice.
    reminded = models.TextField(blank=True)
    submission_key = models.TextField(null=True)
    submission_digest = models.TextField(blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        indexes = [
            models.Index(fields=["borrower", "-id"], name="loan_by_borrower"),
            models.Index(fields=["requester", "-id"], name="loan_by_requester"),
            models.Index(fields=["state", "starts_at"], name="loan_by_start"),
            models.Index(
                fields=["state", "ends_at"],
                condition=~Q(state__in=sorted(FINISHED)),
                name="loan_by_end",
            ),
            models.Index(
                fields=["id"], condition=Q(why__in=NEEDS_RECOVERY), name="loan_needs_recovery"
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["reference"], name="one_loan_per_reference"),
            # A submission that is delivered twice is one loan.
            models.UniqueConstraint(
                fields=["requester", "submission_key"],
                condition=Q(submission_key__isnull=False),
                name="one_loan_per_submission",
            ),
            models.CheckConstraint(
                condition=Q(starts_at__lt=F("ends_at")), name="loan_ends_after_it_starts"
            ),
        ]
        triggers = [
            # Confirmed is the destination's word about this very loan, never ours.
            pgtrigger.Trigger(
                name="confirmed_needs_receipt",
                when=pgtrigger.Before,
                operation=pgtrigger.Insert | pgtrigger.Update,
                condition=pgtrigger.Q(new__state=State.CONFIRMED.value),
                func="""
                    IF NOT EXISTS (
                        SELECT FROM orchestration_operationreceipt receipt
                        JOIN orchestration_operation operation
                          ON operation.id = receipt.operation_id
                        WHERE receipt.id = NEW.receipt_id AND operation.reference = NEW.reference
                    ) THEN
                        RAISE check_violation USING MESSAGE = 'A confirmed loan needs its receipt';
                    END IF;
                    RETURN NEW;
                """,
            )
        ]

    def __str__(self) -> str:
        return self.reference

    def get_absolute_url(self) -> str:
        return reverse("loans:loan", args=[self.reference])

    @property
    def latest(self) -> "LoanRequest":
        """The request that an edit or an answer builds on."""
        return self.open_change or self.request

    @property
    def open_change(self) -> "LoanRequest | None":
        return self.change if self.change and self.change.state not in FINISHED else None


class LoanRequest(Terms):
    """One wording of what the requester wants. Every edit or answer is a further row."""

    loan = models.ForeignKey(Loan, models.PROTECT, related_name="requests")
    author = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    # Words that still have to be read, everything typed so far, and what was made of it.
    text = models.TextField(blank=True)
    words = models.TextField(blank=True)
    reading = models.JSONField(null=True)
    walk_up = models.BooleanField(default=False)
    # Each is {"field", "code", "data"}; see loans.questions.
    questions = models.JSONField(default=list)
    proposal = models.OneToOneField(Proposal, models.PROTECT, null=True, related_name="+")
    run_id = models.UUIDField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["ends_at"],
                condition=Q(state__in=sorted(WAITING | IN_FLIGHT)),
                name="request_waiting",
            )
        ]

    def __str__(self) -> str:
        return f"Request {self.pk}"
