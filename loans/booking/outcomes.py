"""What each change of an operation's state means for its loan, in the same transaction."""

from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

import approvals
from loans import runs
from loans.booking.doubts import DOUBTS, show_doubt
from loans.booking.intents import Intent
from loans.claims import hold
from loans.locks import request_of
from loans.models import Booking, Loan, LoanRequest
from loans.progress import adopt, advance, ask_requester, governs, mark, move, note, tell
from loans.questions import problem
from loans.recovery.strays import strays_of
from loans.review.proposals import turn_down
from loans.states import IN_FLIGHT, WAITING, State
from orchestration.models.saving import together
from orchestration.prepared import prepared

if TYPE_CHECKING:
    from orchestration.models import Operation, OperationReceipt

Status = Booking.Status

_UNSETTLED = {
    "pending": (State.COMMITTING, "loan.will_retry"),
    "sending": (State.COMMITTING, ""),
    "stalled": (State.COMMITTING, "loan.stalled"),
    "unknown": (State.RECONCILING, ""),
    "needs_review": (State.RECONCILING, "loan.needs_person"),
}


def follow(operation: "Operation", receipt: "OperationReceipt | None", locked: Loan) -> str | None:
    """Returns a sentence if a receipt that was given up on clashes with what happened since."""
    from loans.booking.late import take_late_receipt

    loan, intent = locked, operation.intent
    (booking,) = _booking_for(operation.key)
    if operation.state in _UNSETTLED:
        if booking.status == Status.PENDING:
            _show_unsettled(loan, intent, booking, operation)
        return None
    if receipt and receipt.source == receipt.Source.FINDING and not booking.external_id:
        evidence = operation.findings.latest("pk").evidence
        _require_own(loan, booking, receipt.external_id, evidence)
    if loan.why in DOUBTS.values():
        move(loan, loan.state)
    if operation.state != "done":
        _give_up(loan, intent, booking, operation)
    elif booking.status == Status.PENDING:
        assert receipt
        settle(loan, intent, booking, receipt)
    elif booking.status == Status.FAILED:
        assert receipt
        return take_late_receipt(loan, intent, booking, receipt)
    return None


@prepared
def _booking_for(key: str) -> QuerySet[Booking]:
    return Booking.objects.filter(key=key)


def _require_own(loan: Loan, booking: Booking, external_id: str, evidence: str) -> None:
    """With another loan's id, cancelling this loan would release that one's booking.

    A service that has been replaced may use an id again, so the person can insist.
    """
    standing = Booking.objects.filter(status=Status.LIVE, ends_at__gt=timezone.now())
    same = standing.filter(destination=booking.destination, external_id=external_id)
    other = same.exclude(loan=loan).values_list("loan__reference", flat=True).first()
    if other and other not in evidence:
        message = _(
            "That is the booking of %(reference)s. If the destination has used the id again, "
            "name that loan in your evidence."
        )
        raise ValidationError({"receipt_id": message % {"reference": other}})


def carries_version(intent: Intent) -> bool:
    return intent["purpose"] == "book" and not intent["service"]


def _show_unsettled(loan: Loan, intent: Intent, booking: Booking, operation: "Operation") -> None:
    state, why = _UNSETTLED[operation.state]
    if loan.state == State.CANCELLING and intent["purpose"] == "cancel":
        if operation.state != "sending":
            unknown = state == State.RECONCILING and not why
            move(loan, loan.state, "loan.release_unknown" if unknown else why)
        return
    if loan.state == State.CANCELLING or not carries_version(intent):
        show_doubt(loan, operation.state)
    if not carries_version(intent):
        return
    request = request_of(loan, intent["request"])
    if request.state == State.APPROVED and governs(loan, request):
        loan.unit_ids = booking.unit_ids
        loan.save(update_fields=["unit_ids"])
    elif request.state == State.RECONCILING and operation.state == "sending":
        # A resend under the same key: the earlier attempt is as unknown as it was.
        return
    advance(loan, request, state, why)


def put_in_place(loan: Loan, booking: Booking, external_id: str) -> None:
    """The destination now holds these terms, instead of any that it held before."""
    cancels = booking.action == Booking.Action.CANCEL
    if booking.action != Booking.Action.BOOK:
        standing = loan.bookings.filter(destination=booking.destination, status=Status.LIVE)
        standing.update(status=Status.RELEASED if cancels else Status.REPLACED)
    booking.status = Status.RELEASED if cancels else Status.LIVE
    # A change or a release acts on an id that we know, whatever a person calls its receipt.
    booking.external_id = booking.external_id or external_id
    booking.save(update_fields=["status", "external_id"])


@together()
def settle(loan: Loan, intent: Intent, booking: Booking, receipt: "OperationReceipt") -> None:
    put_in_place(loan, booking, receipt.external_id)
    cancels = booking.action == Booking.Action.CANCEL
    if carries_version(intent):
        _confirm(loan, request_of(loan, intent["request"]), booking, receipt)
        return
    code = "loan.released" if cancels else "loan.arranged" if booking.service else "loan.adjusted"
    note(loan, code, service=booking.service, receipt=receipt.external_id)
    if not booking.service:
        hold(loan)
    if loan.state == State.CANCELLING:
        finish_cancelling(loan)
    else:
        loan.save(update_fields=["updated_at"])


def _confirm(
    loan: Loan, request: LoanRequest, booking: Booking, receipt: "OperationReceipt"
) -> None:
    first = governs(loan, request)
    # The desk may have swapped, handed over or taken back units while the reply was out.
    untouched = first and loan.unit_ids in ([], booking.unit_ids)
    if untouched or request.pk != loan.request_id:
        back = loan.custodies.filter(back_at__gte=booking.created_at)
        gone = set() if first else set(back.values_list("unit_id", flat=True))
        loan.unit_ids = [unit_id for unit_id in booking.unit_ids if unit_id not in gone]
    loan.receipt = receipt
    mark(request, State.CONFIRMED)
    saving = [*adopt(loan, request), "unit_ids", "receipt"]
    if first:
        move(loan, State.CONFIRMED, saving=saving)
    else:
        move(loan, loan.state, saving=saving)
        loan.custodies.filter(back_at=None).update(due_at=loan.ends_at)
    if not untouched:
        hold(loan)
    what = "confirmed" if booking.action == Booking.Action.BOOK else "changed"
    note(loan, f"loan.{what}", receipt=receipt.external_id)
    if loan.cancel_asked_at:
        move(loan, State.CANCELLING)
    else:
        tell(loan, f"loan.notice.{what}")


def finish_cancelling(loan: Loan) -> None:
    """Cancelled means that no destination holds, or may hold, anything for the loan."""
    held = loan.bookings.filter(status__in=[Status.LIVE, Status.PENDING])
    if not (held.exists() or strays_of(loan).exists()):
        loan.unit_ids = []
        move(loan, State.CANCELLED, saving=["unit_ids"])
        hold(loan)
        note(loan, "loan.cancelled")
        tell(loan, "loan.notice.cancelled")


def _give_up(loan: Loan, intent: Intent, booking: Booking, operation: "Operation") -> None:
    """The operation ended with proof that nothing happened."""
    booking.status = Status.FAILED
    booking.save(update_fields=["status"])
    if carries_version(intent) and operation.state == "failed":
        turn_back(loan, intent, operation.failure, operation.detail, operation.failure_data)
    hold(loan)


def turn_back(loan: Loan, intent: Intent, failure: str, detail: str, data: dict[str, Any]) -> None:
    """Answer a refusal of a version: a new review if it is stale, else a question."""
    request = request_of(loan, intent["request"])
    if str(request.proposal_id) != intent["proposal"]:
        return
    if request.state not in {State.APPROVED, *IN_FLIGHT}:
        return
    if governs(loan, request) and loan.unit_ids:
        loan.unit_ids = []
        loan.save(update_fields=["unit_ids"])
    if loan.cancel_asked_at or loan.returned_at or request.pk != loan.latest.pk:
        _make_way(loan, request)
    elif failure == "stale":
        approvals.lapse(intent["proposal"], data["why"])
        advance(loan, request, State.RECEIVED, "loan.review_again", cause=data["why"])
    else:
        why = data.get("why", "loan.refused")
        problems = data.get("problems", [problem("items", "loan.refused_because", detail=detail)])
        approvals.void(intent["proposal"], why)
        turn_down(loan, request, why, problems, data.get("data", {}))


def interrupt(loan: Loan, request: LoanRequest) -> None:
    """If provably nothing was sent, make way for what waits, or return it to its author."""
    if not runs.stop_sending(loan, request) or request.state not in WAITING | IN_FLIGHT:
        return
    if governs(loan, request):
        loan.unit_ids = []
        loan.save(update_fields=["unit_ids"])
    if loan.cancel_asked_at or request.pk != loan.latest.pk:
        _make_way(loan, request)
    else:
        runs.void_proposal(request, "loan.interrupted")
        ask_requester(loan, request, "loan.interrupted", [])
    hold(loan)


def _make_way(loan: Loan, request: LoanRequest) -> None:
    """Nothing was booked, so the revision or cancellation that waited for the outcome applies."""
    first = governs(loan, request)
    runs.retire(request, "loan.replaced")
    if not first:
        loan.save(update_fields=["updated_at"])
    elif loan.cancel_asked_at:
        move(loan, State.CANCELLING)
        finish_cancelling(loan)
    else:
        move(loan, State.RECEIVED, saving=adopt(loan, loan.latest))
