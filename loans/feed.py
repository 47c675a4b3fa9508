"""A person's loans as a private iCalendar feed, and issuing or revoking its address."""

import hashlib
import secrets
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from loans.models import Loan, Person
from loans.models.feeds import CalendarFeed
from loans.queries.loans import own_loans, summary
from loans.states import BOOKED, State
from loans.status import status_of

HISTORY = timedelta(days=90)
MOST_EVENTS = 500


def issue(person: Person) -> str:
    """A new address, which is shown this once. The earlier one stops working."""
    secret = secrets.token_urlsafe(32)
    CalendarFeed.objects.update_or_create(
        person=person, defaults={"digest": _digest(secret), "created_at": timezone.now()}
    )
    return _public(reverse("loans:feed", args=[secret]))


def revoke(person: Person) -> None:
    CalendarFeed.objects.filter(person=person).delete()


def owner_of(secret: str) -> Person | None:
    feeds = CalendarFeed.objects.filter(digest=_digest(secret), person__is_active=True)
    return next((feed.person for feed in feeds.select_related("person")), None)


def calendar_of(person: Person) -> bytes:
    """Only a loan with a receipt is a confirmed event; the others are tentative, and say why."""
    from icalendar import Calendar

    calendar = Calendar()
    calendar.add("prodid", "-//Lendwright//Loans//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", _("Equipment loans"))
    now = timezone.now()
    setting = get_language(), timezone.get_current_timezone_name(), settings.PUBLIC_URL
    events = (
        _event(_Entry(loan, (loan.fingerprint, loan.ends_at <= now, *setting)))
        for loan in _loans(person, now - HISTORY)
    )
    *opening, closing = calendar.to_ical().splitlines(keepends=True)
    return b"".join([*opening, *events, closing])


def _loans(person: Person, since: datetime) -> QuerySet[Any]:
    return (
        own_loans(person)
        .filter(starts_at__isnull=False, ends_at__gte=since)
        .exclude(state__in=[State.REJECTED, State.EXPIRED, State.CANCELLED])
        .annotate(fingerprint=RawSQL("sha256(record_send(loans_loan))", []))
        .order_by("-pk")[:MOST_EVENTS]
    )


@dataclass(frozen=True)
class _Entry:
    loan: Loan = field(compare=False)
    # All that its event depends on: the loan's whole row, whether it has ended, and the reader.
    key: Hashable


@lru_cache(maxsize=4 * MOST_EVENTS)
def _event(entry: _Entry) -> bytes:
    """Calendar programs fetch the same events all day, and writing them is most of the work."""
    from icalendar import Event

    event = Event()
    for name, value in _properties(entry.loan).items():
        event.add(name, value)
    return event.to_ical()


def _properties(loan: Loan) -> dict[str, object]:
    status = status_of(loan)
    certain = loan.receipt_id and (loan.state in BOOKED or loan.state == State.RETURNED)
    return {
        "uid": f"{loan.reference}@lendwright",
        "dtstamp": loan.updated_at,
        "dtstart": loan.starts_at,
        "dtend": loan.ends_at,
        "summary": f"{summary(loan.items)} ({loan.get_state_display()})",
        "description": f"{loan.reference}\n{status.reason} {status.next_step}",
        "status": "CONFIRMED" if certain else "TENTATIVE",
        "transp": "TRANSPARENT",
        "url": _public(loan.get_absolute_url()),
    }


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _public(path: str) -> str:
    return settings.PUBLIC_URL.rstrip("/") + path
