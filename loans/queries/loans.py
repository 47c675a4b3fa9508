"""Loans as their pages and the API show them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db.models import ExpressionWrapper, Q, QuerySet, TextField
from django.db.models.expressions import RawSQL
from django.http import Http404
from django.utils.translation import gettext, ngettext

from loans.access import require_sight
from loans.models import Booking, Loan, Person, Unit
from orchestration.fetching import fetch
from orchestration.models import AuditEntry
from orchestration.prepared import AnyOf, prepared

# An item's text values are its model, title and tag.
ITEM_NAMES = '$[*].* ? (@.type() == "string")'


def _in_full(loans: QuerySet[Loan]) -> QuerySet[Loan]:
    return loans.select_related(
        "borrower", "requester", "receipt", "request__proposal", "change__proposal"
    )


def in_brief(loans: QuerySet[Loan]) -> QuerySet[Loan]:
    """What the API shows. Decoding the rest, mostly JSON, would take longer than the query."""
    return _in_full(loans).only(
        *(field.name for field in Loan._meta.concrete_fields),
        "borrower__username",
        "requester__username",
        "receipt__external_id",
        *(f"request__{name}" for name in ("words", "reading", "questions")),
        *(f"request__proposal__{name}" for name in ("version", "digest")),
    )


def loan_in_full(person: Person, reference: str) -> Loan:
    return _seen_by(person, reference, brief=False)


def loan_in_brief(person: Person, reference: str) -> Loan:
    return _seen_by(person, reference, brief=True)


def _seen_by(person: Person, reference: str, *, brief: bool) -> Loan:
    """Someone else's loan is a 404, exactly as if it did not exist."""
    for loan in _by_reference(reference.replace("\0", "?"), brief=brief):
        require_sight(person, loan)
        return loan
    raise Http404


@prepared
def _by_reference(reference: str, *, brief: bool) -> QuerySet[Loan]:
    return (in_brief if brief else _in_full)(Loan.objects.filter(reference=reference))


@prepared
def newest_in_brief(ids: list[int]) -> QuerySet[Loan]:
    """Apart from choosing them, since planning these joins takes longer than running them."""
    return in_brief(Loan.objects.filter(AnyOf("pk", ids))).order_by("-pk")


def own_loans(person: Person) -> QuerySet[Loan]:
    return Loan.objects.filter(Q(borrower=person) | Q(requester=person))


def matching(loans: QuerySet[Loan], text: str) -> QuerySet[Loan]:
    if not text:
        return loans
    names = RawSQL("jsonb_path_query_array(loans_loan.items, %s::jsonpath)::text", [ITEM_NAMES])
    return loans.alias(names=ExpressionWrapper(names, TextField())).filter(
        Q(reference__icontains=text) | Q(reason__icontains=text) | Q(names__icontains=text)
    )


def line_of(item: Mapping[str, Any]) -> str:
    if "tag" in item:
        return f"{item['title']} ({item['tag']})"
    return item["title"] if item["quantity"] == 1 else f"{item['quantity']} × {item['title']}"


def summary(items: Sequence[Mapping[str, Any]]) -> str:
    """A loan's name: its first item, and how many more there are."""
    if not items:
        return gettext("Request in plain words")
    if len(items) == 1:
        return line_of(items[0])
    more = len(items) - 1
    sentence = ngettext(
        "%(item)s and %(count)d more item", "%(item)s and %(count)d more items", more
    )
    return sentence % {"item": line_of(items[0]), "count": more}


def labelled_units(loans: Iterable[Loan]) -> dict[int, str]:
    """Tags by unit id. A pool's tags are internal, so they are left out."""
    ids = [unit_id for loan in loans for unit_id in loan.unit_ids]
    return dict(_tags(ids)) if ids else {}


@prepared
def _tags(ids: list[int]) -> QuerySet[Unit, tuple[int, str]]:
    return Unit.objects.filter(AnyOf("pk", ids), model__pooled=False).values_list("pk", "tag")


def timeline(reference: str) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.filter(reference=reference).select_related("actor")


def linked_services(loan: Loan) -> list[tuple[str, Booking | None]]:
    """Each service that the proposal names, with the latest attempt to arrange or release it."""
    proposal = loan.request.proposal
    named = [service["name"] for service in proposal.content["services"]] if proposal else []
    found: dict[str, Any] = dict.fromkeys(named)
    if named:
        bookings = loan.bookings.exclude(service="").order_by("pk")
        # A live booking outranks a later change or release that has not replaced it.
        for booking in sorted(bookings, key=lambda row: row.status == Booking.Status.LIVE):
            found[booking.service] = booking
    return list(found.items())


def stamp(reference: str) -> str | None:
    """Differs whenever the loan's page would. Every open page asks, so it bypasses the ORM."""
    rows = fetch(
        """SELECT md5(concat_ws(' ', extract(epoch FROM updated_at), ends_at <= now(), (
            SELECT count(*) FROM orchestration_auditentry WHERE reference = loan.reference)))
        FROM loans_loan loan WHERE reference = %s""",
        [reference],
    )
    return rows[0][0] if rows else None
