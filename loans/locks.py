"""Row locks, in the one order: loan, proposal, equipment models by id, operation, runs by id."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db.models import QuerySet
from django.http import Http404

from loans.models import EquipmentModel, Loan, LoanRequest
from orchestration.prepared import AnyOf, prepared

_held: ContextVar[Loan | None] = ContextVar("held", default=None)


@contextmanager
def sharing(loan: Loan) -> Iterator[None]:
    """Let hooks that lock the same loan work on this very object, so that it never goes stale."""
    token = _held.set(loan)
    try:
        yield
    finally:
        _held.reset(token)


def lock_loan(reference: str) -> Loan:
    """Guards the loan with its requests, bookings, claims and custody.

    Nothing is joined: after waiting for a lock, PostgreSQL rereads only the locked row.
    """
    if (held := _held.get()) and held.reference == reference:
        return held
    if "\0" not in reference:
        for loan in _locked(reference):
            (loan.request,) = _request(loan.request_id)
            return loan
    raise Http404


@prepared
def _locked(reference: str) -> QuerySet[Loan]:
    return Loan.objects.select_for_update(no_key=True).filter(reference=reference)


@prepared
def _request(request_id: int) -> QuerySet[LoanRequest]:
    return LoanRequest.objects.filter(pk=request_id)


def request_of(loan: Loan, request_id: int) -> LoanRequest:
    """The same object that the locked loan holds, so that both see each other's changes."""
    if request_id == loan.request_id:
        return loan.request
    if loan.change and request_id == loan.change_id:
        return loan.change
    return loan.requests.get(pk=request_id)


def lock_models(ids: Iterable[int]) -> list[EquipmentModel]:
    """Whoever claims a unit, hands it over or takes it out of service holds its model's lock."""
    return _locked_models(list(ids))


@prepared
def _locked_models(ids: list[int]) -> QuerySet[EquipmentModel]:
    models = EquipmentModel.objects.filter(AnyOf("pk", ids)).select_related("category")
    return models.select_for_update(no_key=True, of=["self"]).order_by("pk")
