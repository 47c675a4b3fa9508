"""Reminding reviewers, and then going over their heads."""

from datetime import datetime, timedelta

from django.utils import timezone

from approvals.actions.case import Case
from approvals.actions.rerouting import conclude, refresh
from approvals.models import Status


def _has_passed(hours: int | None, since: datetime) -> bool:
    return hours is not None and since + timedelta(hours=hours) <= timezone.now()


def chase(case: Case) -> None:
    """Judged under the lock, so that two sweeps at once send one reminder."""
    review, policy = case.review, case.policy
    refresh(case)
    if review.status != Status.OPEN:
        return
    first_reviewers = review.waiting_on
    if not review.escalated_at and _has_passed(policy.escalate_after_hours, review.opened_at):
        review.escalated_at = timezone.now()
        case.log("proposal.escalated")
        case.follow(call="notice.escalated")
    elif not _has_passed(policy.remind_after_hours, review.reminded_at or review.opened_at):
        return
    review.reminded_at = timezone.now()
    case.ask(first_reviewers, "notice.reminder")
    conclude(case)
