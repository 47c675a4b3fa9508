"""What the passing of time does to loans. Each loan gets a transaction of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, TextField, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from loans import runs
from loans.booking.outcomes import interrupt
from loans.booking.upkeep import escalate
from loans.cancelling import begin_cancelling
from loans.claims import hold
from loans.locks import lock_loan, request_of
from loans.models import Loan, LoanRequest
from loans.progress import governs, move, note, tell
from loans.rules import current_rules
from loans.states import WAITING, State
from loans.threats import warn_desk
from orchestration import chore
from orchestration.models import Run


@contextmanager
def _locked(reference: str) -> Iterator[Loan]:
    with transaction.atomic():
        yield lock_loan(reference)


@chore(every=timedelta(minutes=1))
def expire_requests() -> None:
    """A request whose period has ended is never sent. An unknown outcome is settled first."""
    ended = LoanRequest.objects.filter(
        state__in=WAITING | {State.COMMITTING}, ends_at__lte=timezone.now()
    )
    # The workflow sees to those that it has yet to read or check.
    due = ended.exclude(state=State.RECEIVED).values_list("pk", "state", "loan__reference")
    for request_id, state, reference in due:
        with _locked(reference) as loan:
            request = request_of(loan, request_id)
            if request.state == state and request == loan.latest and not loan.cancel_asked_at:
                _expire(loan, request)


def _expire(loan: Loan, request: LoanRequest) -> None:
    first = governs(loan, request)
    if not runs.close(loan, request, "loan.period_ended", State.EXPIRED):
        return
    if first:
        loan.unit_ids = []
        move(loan, State.EXPIRED, "loan.period_ended", saving=["unit_ids"])
        hold(loan)
    else:
        loan.save(update_fields=["updated_at"])
    note(loan, "loan.period_ended")
    tell(loan, "loan.notice.expired")


@chore(every=timedelta(seconds=30))
def release_no_shows() -> None:
    """The grace runs from the start, or from the receipt if that came later."""
    grace = current_rules().no_show_grace
    if grace is None:
        return
    cutoff = timezone.now() - grace
    missed = Loan.objects.filter(
        state=State.CONFIRMED, starts_at__lte=cutoff, receipt__at__lte=cutoff
    )
    for reference in missed.values_list("reference", flat=True):
        with _locked(reference) as loan:
            if missed.filter(pk=loan.pk).exists():
                begin_cancelling(loan, "loan.no_show")


@chore(every=timedelta(minutes=1))
def remind_borrowers() -> None:
    """One notice before each due time, and one after it."""
    now = timezone.now()
    out = Loan.objects.filter(state=State.ON_LOAN)
    soon = out.filter(ends_at__gt=now, ends_at__lte=now + current_rules().reminder_lead)
    for code, loans in (("due_soon", soon), ("overdue", out.filter(ends_at__lte=now))):
        told = Concat(Value(code), Cast("request", TextField()))
        for reference in loans.exclude(reminded=told).values_list("reference", flat=True):
            with _locked(reference) as loan:
                if loans.filter(pk=loan.pk).exclude(reminded=told).update(reminded=told):
                    assert loan.ends_at
                    due_at = loan.ends_at.isoformat()
                    tell(loan, f"loan.notice.{code}", to=[loan.borrower_id], due_at=due_at)


@chore(every=timedelta(minutes=1))
def take_up_abandoned_work() -> None:
    """An administrator can cancel any run. Its loan must not be left waiting for nobody."""
    cancelled = Run.objects.filter(pk=OuterRef("run_id"), status=Run.Status.CANCELLED)
    under_way = (WAITING | {State.COMMITTING}) - {State.NEEDS_INFORMATION}
    orphans = LoanRequest.objects.filter(Exists(cancelled), state__in=under_way)
    for request_id, reference in orphans.values_list("pk", "loan__reference"):
        with _locked(reference) as loan:
            if orphans.filter(pk=request_id).exists():
                interrupt(loan, request_of(loan, request_id))

    unfinished = Run.objects.filter(reference=OuterRef("reference"), reference__gt="")
    unfinished = unfinished.exclude(status__in=[Run.Status.DONE, Run.Status.CANCELLED])
    stuck = Loan.objects.filter(~Exists(unfinished), state=State.CANCELLING)
    stuck = stuck.exclude(why="loan.release_failed").exclude(bookings__status="pending")
    for reference in stuck.values_list("reference", flat=True):
        with _locked(reference) as loan:
            if stuck.filter(pk=loan.pk).exists():
                escalate(loan, "loan.release_failed", "")


@chore(every=timedelta(seconds=30))
def withdraw_unwanted_sends() -> None:
    """A cancellation or an edit waits for the next attempt, which a stall or a stop puts off."""
    newer = LoanRequest.objects.filter(loan=OuterRef("loan"), pk__gt=OuterRef("pk"))
    overtaken = Q(loan__cancel_asked_at__isnull=False) | Exists(newer)
    unsent = LoanRequest.objects.filter(overtaken, state=State.COMMITTING)
    for request_id, reference in unsent.values_list("pk", "loan__reference"):
        with _locked(reference) as loan:
            request = request_of(loan, request_id)
            if loan.cancel_asked_at or request != loan.latest:
                interrupt(loan, request)


@chore(every=timedelta(minutes=5))
def warn_of_threats() -> None:
    warn_desk()
