"""Shutting the gate after a restore, comparing records, and opening it again."""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from asgiref.sync import async_to_sync
from django.core.exceptions import ValidationError
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.directory import directory
from approvals.notices import notify
from loans import destinations
from loans.access import require_admin
from loans.booking.intents import LEDGER
from loans.booking.outcomes import finish_cancelling
from loans.destinations.contract import Record
from loans.locks import lock_loan
from loans.models import Booking, Loan, Person, Unit
from loans.progress import note, tell
from loans.recovery import comparison
from loans.recovery.models import Gap, Stray
from loans.recovery.queries import open_gap
from loans.states import FINISHED, State
from orchestration import Failure, audit, stops
from orchestration.models import Stop
from orchestration.refusals import Conflict

PAGE = "/backups/"

logger = logging.getLogger(__name__)


@transaction.atomic
def begin(since: datetime, destinations_then: Iterable[str], has_other_workflows: bool) -> Gap:
    """The ledger was restored with everything else, so a desk with only that goes straight on."""
    if earlier := open_gap():
        since = min(since, earlier.since)
        destinations_then = [*destinations_then, *earlier.listed]
        has_other_workflows |= earlier.has_other_workflows
    used = Booking.objects.filter(ends_at__gt=since).values_list("destination", flat=True)
    names = {*destinations_then, *destinations.names(), *used.distinct()} - {LEDGER}
    gap = Gap.objects.create(
        since=since,
        listed=dict.fromkeys(sorted(names), False),
        has_other_workflows=has_other_workflows,
    )
    times: dict[str, Any] = {"since": gap.since.isoformat(), "until": gap.until.isoformat()}
    audit.record("recovery.restored", manual=True, **times)
    for loan in Loan.objects.exclude(state__in=FINISHED).iterator():
        note(loan, "recovery.check_loan", **times)
        tell(loan, "recovery.check_loan", **times)
    if names or has_other_workflows:
        stops.stop(Stop.Kind.RESTORE, "", f"Restored from a backup. The gap is {gap}.", None)
        for administrator in directory().administrators():
            notify(administrator.pk, "recovery.gate_shut", url=PAGE, **times)
    return gap


def compare_by_listing() -> None:
    """Ask each destination that has not answered yet. If all agree with us, the gate opens."""
    gap = open_gap()
    for name in gap.unlisted if gap else []:
        assert gap
        if (records := _listing(name, gap)) is not None:
            _take_listing(name, records)


def _listing(name: str, gap: Gap) -> list[Record] | None:
    if name not in destinations.names():
        return None
    adapter = destinations.adapter(name)
    # What the old desk sent last may still be on its way.
    if timezone.now() < gap.until + timedelta(seconds=adapter.config.settles_within or 0):
        return None
    try:
        listed = async_to_sync(adapter.listing)(gap.since)
    except Failure as error:
        logger.warning("Cannot list the bookings of %s: %s", name, error)
        return None
    return None if listed is None else [Record.model_validate(each) for each in listed]


@transaction.atomic
def _take_listing(name: str, records: list[Record]) -> None:
    gap = open_gap(lock=True)
    if gap is None or gap.listed[name]:
        return
    for kind, reference in comparison.compare(name, records, gap.since):
        gap.differences.append({"kind": kind, "destination": name, "reference": reference})
    gap.listed[name] = True
    gap.save()
    if not (gap.unlisted or gap.differences or gap.has_other_workflows):
        stops.resume(Stop.Kind.RESTORE, "", "Every destination's records agree with ours.", None)


@transaction.atomic
def report_booking(actor: Person, destination: str, record: Record) -> None:
    """An administrator's finding, for a destination that cannot be listed."""
    require_admin(actor)
    gap = _locked_gap()
    known = Unit.objects.filter(tag__in=record.units).values_list("tag", flat=True)
    if unknown := sorted({*record.units} - {*known}):
        raise ValidationError({"units": _("No unit has the tag %(tag)s.") % {"tag": unknown[0]}})
    reference = record.reference
    if Loan.objects.filter(reference=reference).exists():
        kind = comparison.compare_loan(destination, lock_loan(reference), [record])
    else:
        kind = comparison.compare_unknown(destination, [record])
    if kind:
        gap.differences.append({"kind": kind, "destination": destination, "reference": reference})
        gap.save()
    audit.record("recovery.reported", reference=reference, actor=actor, manual=True, id=record.id)


@transaction.atomic
def open_gate(actor: Person, evidence: str) -> None:
    require_admin(actor)
    _locked_gap()
    evidence = stops.required_text("evidence", evidence, _("Say what you compared."))
    stops.resume(Stop.Kind.RESTORE, "", evidence, actor)


@transaction.atomic
def release(actor: Person, stray_id: int) -> None:
    """The administrator has cancelled it at the destination, so its units are free."""
    require_admin(actor)
    stray = get_object_or_404(Stray, pk=stray_id)
    known = Loan.objects.filter(reference=stray.reference).exists()
    loan = lock_loan(stray.reference) if known else None
    stray.delete()
    if loan and loan.state == State.CANCELLING:
        finish_cancelling(loan)
    audit.record("recovery.released", reference=stray.reference, actor=actor, manual=True)


def _locked_gap() -> Gap:
    if gap := open_gap(lock=True):
        return gap
    raise Conflict(_("Sending has been resumed already."))
