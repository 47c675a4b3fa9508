"""What a reviewer is shown about a loan: its fields, how things stand now, and the result."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals import dates
from approvals.models import Proposal
from loans.availability import Period, free_counts, free_units
from loans.booking.intents import LEDGER, system_of_record
from loans.models import LinkedService, Loan, LoanRequest, Person
from loans.rules import current_rules
from loans.states import BOOKED, IN_FLIGHT, State
from loans.status import status_of
from loans.terms import quantities
from orchestration.wording import say

MOST_SHOWN = 10


def period_of(content: dict[str, Any]) -> Period:
    return datetime.fromisoformat(content["starts_at"]), datetime.fromisoformat(content["ends_at"])


def fields(content: dict[str, Any]) -> list[tuple[str, str]]:
    starts_at, ends_at = period_of(content)
    rows = [
        (_("Borrower"), str(Person.objects.get(pk=content["borrower"]))),
        (_("Equipment"), "\n".join(map(_line, content["items"]))),
        (_("From"), dates.when(starts_at)),
        (_("Until"), dates.when(ends_at)),
        (_("Reason"), content["reason"]),
        (_("In their own words"), content["words"]),
        (_("Linked services"), "\n".join(map(_service, content["services"]))),
        (_("Exception needed for"), ", ".join(content["exceptions"])),
    ]
    return [(label, text) for label, text in rows if text]


def _line(item: dict[str, Any]) -> str:
    if "tag" in item:
        return f"{item['title']} ({item['tag']})"
    return f"{item['quantity']} × {item['title']}"


def _service(service: dict[str, Any]) -> str:
    return _("%(name)s, through %(destinations)s. If that fails: %(recovery)s") % {
        "name": service["name"],
        "destinations": " / ".join([service["destination"], *service["alternatives"]]),
        "recovery": LinkedService.Recovery(service["recovery"]).label,
    }


def evidence(proposal: Proposal) -> dict[str, Any]:
    content, rules = proposal.content, current_rules()
    loan = Loan.objects.get(reference=proposal.reference)
    period, wanted = period_of(content), quantities(content["items"])
    free = free_counts(wanted, *period, for_loan=loan, rules=rules)
    tagged = [item["unit_id"] for item in content["items"] if "unit_id" in item]
    free_tagged = free_units(*period, for_loan=loan, rules=rules).filter(pk__in=tagged)
    free_ids = set(free_tagged.values_list("pk", flat=True))
    stock = [
        {
            "title": _line(item) if "tag" in item else item["title"],
            "wanted": item["quantity"],
            "free": int(item["unit_id"] in free_ids) if "tag" in item else free[item["model_id"]],
        }
        for item in content["items"]
    ]
    overdue = _overdue([loan.borrower_id])
    return {
        "stock": stock,
        "short": any(line["free"] < line["wanted"] for line in stock),
        "competing": _competing(loan, period, list(wanted)),
        "overdue": list(overdue.order_by("ends_at")[:MOST_SHOWN]),
        "in_ledger": system_of_record(loan.reference, str(proposal.pk))[0] == LEDGER,
        "content": content,
        "waiting": proposal.review.status == "open",
    }


def _overdue(borrower_ids: Sequence[int]) -> QuerySet[Loan]:
    out = Loan.objects.filter(borrower__in=borrower_ids, state=State.ON_LOAN)
    return out.filter(ends_at__lte=timezone.now())


def evidence_data(proposal: Proposal) -> dict[str, Any]:
    found = evidence(proposal)
    return {
        "stock": found["stock"],
        "competing": [request.loan.reference for request in found["competing"]],
        "overdue": [loan.reference for loan in found["overdue"]],
        "in_ledger": found["in_ledger"],
    }


def _competing(loan: Loan, period: Period, model_ids: Sequence[int]) -> list[LoanRequest]:
    """Other requests that wait for the same models at the same time. They hold nothing yet."""
    same_model = Q()
    for model_id in model_ids:
        same_model |= Q(items__contains=[{"model_id": model_id}])
    waiting = LoanRequest.objects.filter(
        same_model,
        state__in=[State.READY_FOR_REVIEW, State.APPROVED],
        ends_at__gt=period[0],
        starts_at__lt=period[1],
    )
    return list(
        waiting.exclude(loan=loan).select_related("loan__borrower").order_by("pk")[:MOST_SHOWN]
    )


def clashes(proposals: Sequence[Proposal]) -> list[str]:
    """Where approving all of these would ask for more than is free, and who is overdue."""
    rules, warnings = current_rules(), {}
    loans = {
        loan.reference: loan
        for loan in Loan.objects.filter(reference__in=[p.reference for p in proposals])
    }
    for proposal in proposals:
        start, end = period_of(proposal.content)
        # Demand peaks at the start of some request, so only starts need checking.
        together = [
            other
            for other in proposals
            if period_of(other.content)[0] <= start < period_of(other.content)[1] + rules.turnaround
        ]
        own = quantities(proposal.content["items"])
        free = free_counts(own, start, end, for_loan=loans[proposal.reference], rules=rules)
        for item in proposal.content["items"]:
            field = "unit_id" if "unit_id" in item else "model_id"
            wants = {
                other.reference: count
                for other in together
                if (count := _wanted(other, field, item[field]))
            }
            available = free[item["model_id"]]
            if field == "unit_id":
                units = free_units(start, end, for_loan=loans[proposal.reference], rules=rules)
                available = units.filter(pk=item["unit_id"]).count()
            if sum(wants.values()) > available:
                warnings[field, item[field], *sorted(wants)] = _(
                    "%(title)s: %(wanted)s wanted at once by %(loans)s, but only %(free)s free."
                ) % {
                    "title": item.get("tag", item["title"]),
                    "wanted": sum(wants.values()),
                    "loans": ", ".join(sorted(wants)),
                    "free": available,
                }
    late = Person.objects.filter(
        pk__in=_overdue([loan.borrower_id for loan in loans.values()]).values("borrower")
    )
    overdue = [_("%(name)s has an overdue loan.") % {"name": name} for name in late.order_by("pk")]
    return [*warnings.values(), *overdue]


def _wanted(proposal: Proposal, field: str, value: int) -> int:
    return sum(item["quantity"] for item in proposal.content["items"] if item.get(field) == value)


def result(proposal: Proposal) -> tuple[str, str, bool]:
    """What became of a decided version: a sentence, its tone, and whether that is final."""
    request = LoanRequest.objects.filter(proposal=proposal).select_related("loan").first()
    if request is None:
        later = Proposal.objects.filter(reference=proposal.reference, version__gt=proposal.version)
        if later.exclude(review__status="open").exists():
            return say("proposal.superseded", {}), "neutral", True
        return _("It needs a new review."), "warning", True
    stands = request.state == State.CONFIRMED and request.pk == request.loan.request_id
    status = status_of(request.loan if stands else request)
    state = request.loan.state if stands else request.state
    if stands and state in BOOKED and proposal.content["changes_booking"]:
        return say("loan.notice.changed", {"loan": proposal.reference}), "success", True
    settled = state not in {State.APPROVED, State.CANCELLING, *IN_FLIGHT}
    return f"{State(state).label}. {status.reason}", status.tone, settled
