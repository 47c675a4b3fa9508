"""Short ways to bring a loan to a state. Each runs the engine until nothing is due."""

from datetime import timedelta

from django.utils import timezone

from approvals.actions import decide
from loans.actions.requests import submit
from loans.models import Loan
from loans.terms import Ask
from orchestration.effects.actions import resolve
from orchestration.models.operations import DestinationState, Operation
from orchestration.testing import drain
from tests.support import waiting


def at(days=0, hour=10, minute=0):
    """A time of day in UTC, some days from today."""
    today = timezone.now().replace(hour=hour, minute=minute, second=0, microsecond=0)
    return today + timedelta(days=days)


def lines(*items):
    """A string is one unit of that model."""
    return [{"model": item, "quantity": 1} if isinstance(item, str) else item for item in items]


def settled(loan):
    """The loan as it stands once the engine has nothing more to do."""
    drain()
    return Loan.objects.get(pk=loan.pk)


def ask(person, *items, start=None, end=None, reason="Open day", **options):
    start = start or at(2)
    wanted = Ask(lines(*items or ["EOS 90D"]), start, end or start + timedelta(days=1), reason)
    return settled(submit(person, wanted, **options))


def give(loan, verdict, by=None, **options):
    """Decide on the loan's latest proposal, without running the engine."""
    proposal = Loan.objects.get(pk=loan.pk).latest.proposal
    reviewer = by or loan.borrower.supervisor
    return decide(reviewer, proposal.pk, verdict=verdict, digest=proposal.digest, **options)


def approve(loan, by=None, **options):
    give(loan, "approve", by, **options)
    return settled(loan)


def approve_meeting(fault, service, loan):
    """Approve, and send at once into this fault, whatever backoff an earlier one has left."""
    DestinationState.objects.all().delete()
    service.fail_next(fault)
    return approve(loan)


def booked(person, *items, **options):
    loan = approve(ask(person, *items, **options))
    assert loan.state == "confirmed", (loan.state, loan.why)
    return loan


def booked_from_now(person, *items, hours=4):
    """Ready to be handed over."""
    now = timezone.now().replace(microsecond=0)
    return booked(person, *items, start=now, end=now + timedelta(hours=hours))


def find(cast, finding, receipt_id=""):
    """As the administrator, settle the one operation that waits for a person."""
    operation = Operation.objects.get(state="needs_review")
    resolve(operation.pk, cast.admin, finding, receipt_id, "Asked the service's owner")


def eventually(loan, state, until=bool, **fields):
    """Keep running the engine, through its timers, until the loan has this state and fields."""
    wanted = {"state": state, **fields}

    def arrived():
        now = settled(loan)
        return wanted.items() <= vars(now).items() and until(now) and now

    standing = Loan.objects.filter(pk=loan.pk).values("state", "why")
    return waiting.eventually(arrived, every=0.3, explain=standing.get)
