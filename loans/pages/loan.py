"""A loan's own page, kept live by polling."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from approvals import conditions
from approvals.queries import may_see, reviewers_of
from loans.access import may_edit
from loans.actions.recovery import choices_for
from loans.models import Loan, Person
from loans.pages import showing
from loans.pages.forms import RecoveryForm, ReplyForm
from loans.pages.questions import questions_context
from loans.queries import loans as queries
from loans.states import BOOKED, FINISHED, State
from loans.status import status_of

# States that the workers leave within moments. The others wait for a person.
MOVING = {State.RECEIVED, State.APPROVED, State.COMMITTING, State.RECONCILING, State.CANCELLING}


@require_safe
@never_cache
def loan_page(request: Any, reference: str) -> HttpResponse:
    return page(request, reference)


@require_safe
@never_cache
def live(request: Any, reference: str) -> HttpResponse:
    """Reached only once something has changed: see `polling`."""
    return render(request, "loans/loan/live.html", _context(request.user, reference))


def page(request: Any, reference: str, status: int = 200, **refused_forms: Any) -> HttpResponse:
    context = _context(request.user, reference) | refused_forms
    if refused_forms:
        # A refresh would replace the refused form, and what was typed in it.
        context["poll_url"] = ""
    return render(request, "loans/loan/page.html", context, status=status)


def _context(person: Person, reference: str) -> dict[str, Any]:
    # The stamp comes first: a change made during the reads below is then fetched again.
    seen = urlencode({"seen": queries.stamp(reference)})
    loan = queries.loan_in_full(person, reference)
    latest, proposal = loan.latest, loan.request.proposal
    editable = may_edit(person, loan) and loan.state not in FINISHED and not loan.cancel_asked_at
    asking = latest.state == State.NEEDS_INFORMATION
    return {
        "loan": loan,
        "title": queries.summary(loan.items),
        "status": status_of(loan),
        "rows": showing.terms_rows(loan),
        "units": sorted(queries.labelled_units([loan]).values()),
        "conditions": conditions.describe(proposal.review.conditions) if proposal else [],
        "reviewers": _reviewers(loan),
        "services": queries.linked_services(loan),
        "events": showing.events_of(loan),
        "change": _change(loan),
        "asked": questions_context(latest) if asking else None,
        "reply": ReplyForm(initial={"seen": latest.pk}),
        "recovery": RecoveryForm(),
        "recovery_choices": choices_for(loan) if person.works_the_desk else [],
        "editable": editable,
        "extendable": editable and loan.state in BOOKED,
        "cancellable": editable and loan.state != State.ON_LOAN,
        "review_url": _review_url(person, loan),
        "poll_url": loan.state not in FINISHED
        and f"{reverse('loans:live', args=[loan.reference])}?{seen}",
        "poll_seconds": 1 if {loan.state, latest.state} & MOVING else 2,
    }


def _reviewers(loan: Loan) -> list[Person]:
    latest = loan.latest
    waiting = latest.state == State.READY_FOR_REVIEW and latest.proposal
    return reviewers_of(waiting) if waiting else []


def _change(loan: Loan) -> dict[str, Any] | None:
    """A change that was turned down stays in view; one that its author dropped does not."""
    change = loan.change
    if change is None or change.state == State.CANCELLED or loan.state in FINISHED:
        return None
    return {"request": change, "status": status_of(change), "rows": showing.compared(loan, change)}


def _review_url(person: Person, loan: Loan) -> str:
    proposal = loan.latest.proposal or loan.request.proposal
    if proposal and (person.is_admin or may_see(person, loan.reference)):
        return proposal.get_absolute_url()
    return ""
