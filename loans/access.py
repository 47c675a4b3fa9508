"""Who may see and do what with a loan."""

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from approvals.queries import may_see as reviews
from loans.models import Loan, Person


def visible_loans(person: Person) -> QuerySet[Loan]:
    """For lists. A reviewer reaches other people's loans from the review inbox."""
    if person.works_the_desk:
        return Loan.objects.all()
    return Loan.objects.filter(Q(borrower=person) | Q(requester=person))


def visible_loan(person: Person, reference: str) -> Loan:
    if "\0" in reference:
        raise Http404
    try:
        loan = Loan.objects.get(reference=reference)
    except Loan.DoesNotExist:
        raise Http404 from None
    require_sight(person, loan)
    return loan


def may_edit(person: Person, loan: Loan) -> bool:
    own = person.pk in (loan.requester_id, loan.borrower_id)
    return person.is_active and (own or person.works_the_desk)


def require_sight(person: Person, loan: Loan) -> None:
    if not (may_edit(person, loan) or reviews(person, loan.reference)):
        raise Http404


def require_edit(person: Person, loan: Loan) -> None:
    if not may_edit(person, loan):
        require_sight(person, loan)
        raise PermissionDenied(_("Only the requester, the borrower or the desk can change a loan."))


def require_desk(person: Person) -> None:
    if not person.works_the_desk:
        raise PermissionDenied(_("Only desk staff can do this."))


def require_admin(person: Person) -> None:
    if not person.is_admin:
        raise PermissionDenied(_("Only an administrator can do this."))
