"""What happens at the counter: handing over, swapping a unit and taking back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.backends.postgresql.psycopg_any import DateTimeTZRange
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext as _

from loans import runs
from loans.access import require_desk
from loans.availability import free_units
from loans.booking.intents import LEDGER
from loans.claims import hold
from loans.locks import lock_loan, lock_models
from loans.models import Booking, Custody, DeskRules, Downtime, Loan, Person, Unit
from loans.progress import move, note
from loans.questions import refuse
from loans.rules import current_rules
from loans.states import BOOKED, FINISHED, IN_FLIGHT, State
from loans.terms import MAX_REASON, named_like, text_problems
from loans.threats import warn_desk
from orchestration import audit
from orchestration.refusals import Conflict

EARLY_PICK_UP = timedelta(hours=12)


@transaction.atomic
def hand_over(
    actor: Person, reference: str, tags: Sequence[str] | None = None, reason: str = ""
) -> Loan:
    """Hand over the named units, or all that are left. Doing it twice changes nothing."""
    require_desk(actor)
    refuse(text_problems("reason", reason, MAX_REASON))
    loan = _lock_holding(reference)
    own = _lock_units(loan)
    out = set(loan.custodies.filter(back_at=None).values_list("unit_id", flat=True))
    wanted = own if tags is None else _units(tags)
    wanted = [unit for unit in wanted if unit.pk not in out]
    if not wanted:
        return loan
    _check_hand_over(loan, reason)

    spare = [unit for unit in own if unit.pk not in out and unit not in wanted]
    usable = set(_usable(loan).filter(pk__in=[unit.pk for unit in wanted]))
    given = []
    for unit in wanted:
        if unit.pk not in loan.unit_ids:
            instead = next((s for s in spare if _interchangeable(loan, s, unit)), None)
            if instead is None:
                raise Conflict(_("%(tag)s is not part of this loan.") % {"tag": unit.tag})
            spare.remove(instead)
            _swap(actor, loan, instead, unit, now=True)
        elif unit not in usable:
            if not unit.model.pooled:
                raise Conflict(_why_unusable(unit))
            # Nobody can tell a pool's units apart, so any that is on the shelf will do.
            unit = _swap(actor, loan, unit, None, now=True)
        given.append(unit)
    if not {unit.pk for unit in given} <= _kept_by_change(loan):
        raise Conflict(_("A change to this loan is being booked. Wait for its outcome."))

    Custody.objects.bulk_create(
        Custody(unit=unit, loan=loan, holder_id=loan.borrower_id, due_at=loan.ends_at)
        for unit in given
    )
    unconfirmed = loan.receipt_id is None
    code = "loan.handed_over_unconfirmed" if unconfirmed else "loan.handed_over"
    note(loan, code, actor, manual=unconfirmed, reason=reason, units=_labels(given))
    move(loan, State.ON_LOAN, loan.why if loan.state in BOOKED else "", **loan.why_data)
    return loan


def _check_hand_over(loan: Loan, reason: str) -> None:
    assert loan.starts_at and loan.ends_at
    now = timezone.now()
    if not loan.borrower.is_active:
        raise Conflict(_("The borrower has been deactivated."))
    if now >= loan.ends_at:
        raise Conflict(_("This loan's period has ended."))
    if now < loan.starts_at - EARLY_PICK_UP:
        raise Conflict(_("It is too early to hand this loan over. Ask to change its start."))
    if loan.state in IN_FLIGHT:
        if loan.open_change:
            raise Conflict(_("This request was changed, so its approval no longer covers it."))
        if not reason.strip():
            message = _("The booking is not confirmed. Give a reason to hand it over all the same.")
            raise ValidationError({"reason": message})


@transaction.atomic
def swap(actor: Person, reference: str, old_tag: str, new_tag: str | None = None) -> Loan:
    """Set aside another unit of the same model. One that is out is exchanged at the counter."""
    require_desk(actor)
    loan = _lock_holding(reference)
    _lock_units(loan)
    (old,), new = _units([old_tag]), _units([new_tag])[0] if new_tag else None
    if old.pk not in loan.unit_ids:
        if new and new.pk in loan.unit_ids:
            return loan
        raise Conflict(_("%(tag)s is not part of this loan.") % {"tag": old.tag})
    if not _interchangeable(loan, old, new or old):
        raise Conflict(
            _("Only a unit of the same model can be swapped in, and not for one asked for by tag.")
        )
    was_out = loan.custodies.filter(unit=old, back_at=None).update(
        back_at=timezone.now(), exchanged=True
    )
    if not was_out and loan.ends_at and loan.ends_at <= timezone.now():
        raise Conflict(_("This loan's period has ended."))
    new = _swap(actor, loan, old, new, now=bool(was_out))
    if was_out:
        Custody.objects.create(unit=new, loan=loan, holder_id=loan.borrower_id, due_at=loan.ends_at)
    return loan


def _swap(actor: Person, loan: Loan, old: Unit, new: Unit | None, *, now: bool) -> Unit:
    """`now` says that the substitute is about to be handed over, so it must be on the shelf."""
    if _pending_change(loan):
        raise Conflict(_("A change to this loan is being booked. Wait for its outcome."))
    assert loan.starts_at and loan.ends_at
    # The substitute is claimed for as long as the booking's own units are.
    rules = current_rules()
    rules.turnaround = max(booking.turnaround for booking in loan.bookings.all())
    free = free_units(loan.starts_at, loan.ends_at, for_loan=loan, rules=rules)
    if now:
        free &= _usable(loan)
    free = free.filter(model=old.model_id).exclude(pk__in=loan.unit_ids).select_related("model")
    substitute = (free.filter(pk=new.pk) if new else free).order_by("pk").first()
    if substitute is None:
        if new:
            raise Conflict(_("%(tag)s is not free for this loan's period.") % {"tag": new.tag})
        raise Conflict(_("No other %(model)s is free for this period.") % {"model": old.model})
    loan.unit_ids = [substitute.pk if unit_id == old.pk else unit_id for unit_id in loan.unit_ids]
    loan.save(update_fields=["unit_ids", "updated_at"])
    _record_fewer_or_other_units(loan)
    if not old.model.pooled:
        note(loan, "loan.swapped", actor, old=old.tag, new=substitute.tag)
    return substitute


@transaction.atomic
def take_back(
    actor: Person, tags: Sequence[str], condition: str = "good", note: str = ""
) -> list[Custody]:
    """Units that are not out are passed over, so a second scan changes nothing."""
    require_desk(actor)
    refuse(text_problems("note", note, MAX_REASON))
    if condition not in Custody.Condition.values:
        raise ValidationError({"condition": _("Choose good, damaged or lost.")})
    units = _units(tags)
    out = Custody.objects.filter(unit__in=units, back_at=None)
    references = out.exclude(loan=None).order_by("loan").values_list("loan__reference", flat=True)
    loans = {loan.pk: loan for loan in map(lock_loan, dict.fromkeys(references))}
    lock_models(unit.model_id for unit in units)
    still_out = out.select_related("unit__model", "loan", "holder").order_by("pk")
    returned = [c for c in still_out if c.loan_id is None or c.loan_id in loans]

    now = timezone.now()
    by_loan = defaultdict(list)
    for custody in returned:
        custody.back_at, custody.condition, custody.note = now, condition, note
        by_loan[custody.loan_id].append(custody.unit)
    Custody.objects.filter(pk__in=[custody.pk for custody in returned]).update(
        back_at=now, condition=condition, note=note
    )
    for loan_id, back in by_loan.items():
        loan = loans.get(loan_id or 0)
        audit.record(
            f"loan.taken_back_{condition}",
            reference=loan.reference if loan else "",
            actor=actor,
            units=_labels(back),
        )
        if loan:
            _let_go(loan, back)
    if returned and condition != Custody.Condition.GOOD:
        Downtime.objects.bulk_create(
            Downtime(unit=c.unit, period=DateTimeTZRange(now, None), cause=condition, note=note)
            for c in returned
        )
        warn_desk()
    return returned


def _let_go(loan: Loan, units: Sequence[Unit]) -> None:
    """The loan ends with the last unit that was out; what was never collected is freed too."""
    back = {unit.pk for unit in units}
    loan.unit_ids = [pk for pk in loan.unit_ids if pk not in back]
    if loan.custodies.filter(back_at=None).exists():
        loan.save(update_fields=["unit_ids", "updated_at"])
    else:
        for request in filter(None, [loan.open_change, loan.request]):
            if request.state not in FINISHED | BOOKED:
                runs.close(loan, request, "loan.returned")
        loan.unit_ids, loan.returned_at = [], timezone.now().replace(microsecond=0)
        move(loan, State.RETURNED, saving=["unit_ids", "returned_at"])
        note(loan, "loan.returned")
    _record_fewer_or_other_units(loan)


def _record_fewer_or_other_units(loan: Loan) -> None:
    """An outside record keeps its hold on a unit until it has confirmed letting go."""
    hold(loan)
    outside = loan.bookings.filter(status__in=[Booking.Status.LIVE, Booking.Status.PENDING])
    if outside.exclude(destination=LEDGER).filter(ends_at__gt=timezone.now()).exists():
        runs.start_upkeep(loan)


def _lock_holding(reference: str) -> Loan:
    loan = lock_loan(reference)
    if loan.state not in BOOKED | IN_FLIGHT or loan.cancel_asked_at:
        raise Conflict(
            _("This loan holds no equipment: it is “%(state)s”.")
            % {
                "state": State.CANCELLING.label
                if loan.state in IN_FLIGHT
                else State(loan.state).label
            }
        )
    return loan


def _lock_units(loan: Loan) -> list[Unit]:
    units = list(Unit.objects.filter(pk__in=loan.unit_ids).select_related("model").order_by("pk"))
    lock_models(unit.model_id for unit in units)
    return units


def _units(tags: Sequence[str]) -> list[Unit]:
    """A pool's tags come exactly as stored, and take one query however many they are."""
    refuse([problem for tag in tags for problem in text_problems("tags", tag, 200)][:1])
    stock = Unit.objects.select_related("model").defer("imported")
    alike = stock.alias(folded=Lower("tag")).filter(folded__in=[tag.lower() for tag in tags])
    exact = {unit.tag: unit for unit in alike}
    units = []
    for tag in tags:
        unit = exact.get(tag) or named_like(stock, "tag", tag)
        if unit is None:
            raise ValidationError({"tags": _("No unit has the tag %(tag)s.") % {"tag": tag}})
        units.append(unit)
    return list(dict.fromkeys(units))


def _usable(loan: Loan) -> QuerySet[Unit]:
    """On the shelf now, and wanted by nobody else before this loan ends."""
    assert loan.ends_at
    now = timezone.now()
    # An overdue loan has no end to judge by, so it yields to whoever may already collect.
    until = loan.ends_at if loan.ends_at > now else now + EARLY_PICK_UP
    free = free_units(now, until, for_loan=loan, rules=DeskRules())
    return free.exclude(pk__in=Custody.objects.filter(back_at=None).values("unit"))


def _why_unusable(unit: Unit) -> str:
    if unit.custodies.filter(back_at=None).exists():
        message = _("%(tag)s is still out with someone else. Take it back or swap it first.")
    else:
        message = _("%(tag)s is out of service or booked by someone else. Swap it first.")
    return message % {"tag": unit.tag}


def _interchangeable(loan: Loan, old: Unit, new: Unit) -> bool:
    """An approval covers any unit of a model, but only that unit where it names a tag."""
    by_tag = any(item.get("unit_id") == old.pk for item in loan.items)
    return old.model_id == new.model_id and not by_tag


def _pending_change(loan: Loan) -> Booking | None:
    pending = loan.bookings.filter(status=Booking.Status.PENDING, action=Booking.Action.CHANGE)
    return pending.filter(service="").first()


def _kept_by_change(loan: Loan) -> set[int]:
    change = _pending_change(loan)
    if change and change.starts_at != loan.starts_at:
        return set()
    return set(change.unit_ids if change else loan.unit_ids)


def _labels(units: Sequence[Unit]) -> list[str]:
    pools = Counter(str(unit.model) for unit in units if unit.model.pooled)
    tagged = [unit.tag for unit in units if not unit.model.pooled]
    return [*tagged, *(f"{count} × {title}" for title, count in pools.items())]
