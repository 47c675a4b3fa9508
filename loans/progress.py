"""Moving loans and requests through the state table, with the audit row and the notices."""

from collections.abc import Iterable, Sequence
from typing import Any

from approvals.notices import notify
from loans.models import Loan, LoanRequest, Person, Role
from loans.questions import Problem
from loans.states import IN_FLIGHT, WAITING, State, check_move
from orchestration import audit
from orchestration.models.saving import together

_STANDING = ["state", "why", "why_data"]


def move(loan: Loan, state: str, why: str = "", *, saving: Iterable[str] = (), **data: Any) -> None:
    """`saving` names further fields that the caller has set."""
    check_move(loan.state, state)
    loan.state, loan.why, loan.why_data = state, why, data
    loan.save(update_fields=[*_STANDING, "updated_at", *saving])


def governs(loan: Loan, request: LoanRequest) -> bool:
    """Whether the loan's state is this request's. A change has a state of its own."""
    return request.pk == loan.request_id and loan.state in WAITING | IN_FLIGHT


def mark(
    request: LoanRequest,
    state: str,
    why: str = "",
    *,
    questions: Sequence[Problem] = (),
    saving: Iterable[str] = (),
    **data: Any,
) -> None:
    """Move the request alone."""
    check_move(request.state, state)
    request.state, request.why, request.why_data = state, why, data
    request.questions = list(questions)
    request.save(update_fields=[*_STANDING, "questions", *saving])


def advance(
    loan: Loan,
    request: LoanRequest,
    state: str,
    why: str = "",
    *,
    questions: Sequence[Problem] = (),
    saving: Iterable[str] = (),
    **data: Any,
) -> None:
    """Move the request, and the loan with it if nothing is booked yet."""
    follows = governs(loan, request)
    with together():
        mark(request, state, why, questions=questions, saving=saving, **data)
        if follows:
            move(loan, state, why, **data)
        else:
            loan.save(update_fields=["updated_at"])


def ask_requester(
    loan: Loan,
    request: LoanRequest,
    why: str,
    questions: Sequence[Problem],
    *,
    saving: Iterable[str] = (),
    **data: Any,
) -> None:
    advance(loan, request, State.NEEDS_INFORMATION, why, questions=questions, saving=saving, **data)
    note(loan, why, **data)
    tell(loan, "loan.notice.needs_information", to=[request.author_id, loan.requester_id])


TERMS = ["items", "starts_at", "ends_at", "reason"]


def adopt(loan: Loan, request: LoanRequest) -> list[str]:
    """Make the request the one that the loan describes. Returns the fields to save."""
    loan.request = request
    if loan.change_id == request.pk:
        loan.change = None
    for name in TERMS:
        setattr(loan, name, getattr(request, name))
    return [*TERMS, "request", "change"]


def note(loan: Loan, code: str, actor: Person | None = None, **data: Any) -> None:
    """Add to the loan's timeline."""
    audit.record(code, reference=loan.reference, actor=actor, **data)


def tell(
    loan: Loan, code: str, *, to: Iterable[int] | None = None, once: str | None = None, **data: Any
) -> None:
    """Send a notice, by default to the borrower and the requester."""
    for person_id in sorted({loan.borrower_id, loan.requester_id} if to is None else set(to)):
        notify(
            person_id,
            code,
            reference=loan.reference,
            url=loan.get_absolute_url(),
            once=once and f"{once}:{person_id}",
            loan=loan.reference,
            **data,
        )


def desk_staff() -> list[int]:
    people = Person.objects.filter(is_active=True, role__in=[Role.DESK, Role.ADMIN])
    return list(people.values_list("pk", flat=True))
