"""Everyone's loans, past and to come."""

from django.db.models import Q, QuerySet

from loans.models import Custody, Loan, Person, Unit
from loans.terms import named_like


def loans_matching(text: str) -> QuerySet[Loan]:
    """By reference, by the tag of a unit that they hold or held, or by their borrower."""
    loans = Loan.objects.select_related("borrower", "change")
    if not text:
        return loans
    if (exact := loans.filter(reference=text.upper())).exists():
        return exact
    if unit := named_like(Unit.objects.all(), "tag", text):
        lent = Custody.objects.filter(unit=unit).values("loan")
        return loans.filter(pk__in=lent.union(unit.claims.values("loan")))
    named = Q(username__istartswith=text) | Q(name__icontains=text) | Q(email__iexact=text)
    return loans.filter(borrower__in=Person.objects.filter(named))
