"""What the loan desk adds to the operations console."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from approvals.console.cases import Case, Group, NextStep, Queue
from approvals.console.hooks import Application, register
from loans import destinations
from loans.models import Loan, LoanRequest
from loans.models.loans import NEEDS_RECOVERY
from loans.queries.loans import summary
from loans.states import State
from loans.status import status_of
from orchestration.models import Operation


def _unanswered() -> QuerySet[LoanRequest]:
    """First requests and changes alike."""
    requests = LoanRequest.objects.filter(state=State.NEEDS_INFORMATION)
    return requests.select_related("loan__requester")


def _describe_unanswered(requests: Sequence[LoanRequest]) -> Iterator[Case]:
    for request in requests:
        loan = request.loan
        yield _case(
            loan,
            status_of(request).reason,
            str(loan.requester),
            request.created_at,
            NextStep.CORRECT,
        )


def _describe_refused(loans: Sequence[Loan]) -> Iterator[Case]:
    for loan in loans:
        status = status_of(loan)
        yield _case(loan, status.reason, status.owner, loan.updated_at, NextStep.RETRY)


def _case(loan: Loan, reason: str, owner: str, since: datetime, next_step: NextStep) -> Case:
    url = loan.get_absolute_url()
    return Case(loan.pk, loan.reference, summary(loan.items), reason, owner, since, next_step, url)


def _consequences(operation: Operation) -> dict[str, str]:
    if not operation.effect.startswith("loan."):
        return {}
    if operation.payload["action"] == "cancel":
        return {
            "happened": _(
                "The booking counts as released. If the destination still holds it, it stays"
                " there until someone removes it."
            ),
            "did_not_happen": _("The release is sent again. The units stay claimed meanwhile."),
        }
    if operation.payload["action"] == "change":
        return {
            "happened": _("The new terms count as booked, and what they drop is freed."),
            "did_not_happen": _(
                "The change is checked afresh and sent again. The old booking stands meanwhile."
            ),
        }
    return {
        "happened": _(
            "It counts as booked under the id you give, and later changes go to that id. Nothing is"
            " sent again. A cancellation or edit that was waiting then follows."
        ),
        "did_not_happen": _(
            "It is checked afresh and sent again, unless it has been cancelled or is no longer"
            " approved. If it was booked after all, it will be booked twice."
        ),
    }


register(
    Application(
        queues=[
            Queue(
                "loans-to-recover",
                gettext_lazy("Loans to recover"),
                Group.FAILED,
                partial(Loan.objects.filter, why__in=NEEDS_RECOVERY),
                "updated_at",
                _describe_refused,
                exceptional=True,
            ),
            Queue(
                "needs-information",
                gettext_lazy("Waiting for the requester"),
                Group.WAITING,
                _unanswered,
                "created_at",
                _describe_unanswered,
            ),
        ],
        destinations=destinations.names,
        consequences=_consequences,
    )
)
