"""Deactivating a person."""

from django.db import transaction
from django.utils.translation import gettext as _

from approvals.actions import reroute
from loans.access import require_admin
from loans.actions.accounts import lock_administrators
from loans.cancelling import begin_cancelling
from loans.locks import lock_loan
from loans.models import Custody, Loan, Person
from loans.signals import people_deactivated
from loans.states import IN_FLIGHT, WAITING, State
from orchestration import audit
from orchestration.refusals import Conflict

UNCOLLECTED = {*WAITING, *IN_FLIGHT, State.CONFIRMED}


@transaction.atomic
def deactivate(actor: Person, person: Person) -> list[Custody]:
    """End their access, call off what they have not collected, and list what they still hold."""
    require_admin(actor)
    if lock_administrators() == [person]:
        raise Conflict(_("The desk needs an administrator. Appoint another one first."))
    if person.is_active:
        person.is_active = False
        person.edited_fields = sorted({*person.edited_fields, "is_active"})
        person.save(update_fields=["is_active", "edited_fields"])
        audit.record("loan.person_deactivated", actor=actor, manual=True, name=str(person))
        wind_up(actor, [person.pk])
    return list(person.custodies.filter(back_at=None).select_related("unit__model", "loan"))


def wind_up(actor: Person | None, person_ids: list[int]) -> None:
    """For people who have just become inactive, in the caller's transaction."""
    theirs = Loan.objects.filter(borrower__in=person_ids, state__in=UNCOLLECTED).order_by("pk")
    for loan in [lock_loan(reference) for reference in theirs.values_list("reference", flat=True)]:
        if loan.state in UNCOLLECTED and not loan.cancel_asked_at:
            begin_cancelling(loan, "loan.borrower_left", actor)
    reroute(person_ids)
    people_deactivated.send(Person, person_ids=person_ids)
